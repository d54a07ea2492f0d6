"""A saved model as MLflow loads it. MLflow keeps this file, and not a pickle."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext

import er_core


class SavedMatcher(PythonModel):
    """`predict` links `{"left": table, "right": table}`, deduplicates one table, or resolves several by name."""

    # MLflow warns of an input with no annotation, and enforces a schema on any but a frame, so the dict goes unsaid.
    def predict(self, context: PythonModelContext, model_input: pd.DataFrame, params: Any = None) -> Any:
        options = json.loads(Path(context.artifacts["options"]).read_bytes()) | {"model": context.artifacts["model"]}
        if isinstance(model_input, dict) and (len(options["tables"]) > 2 or options.get("task") == "dedupe"):
            resolve = er_core.dedupe if options["task"] == "dedupe" else er_core.link
            options["tables"] = {name: file for name, file in options["tables"].items() if name in model_input}
            return resolve(model_input, **options).entities
        if isinstance(model_input, dict):
            return er_core.link(model_input["left"], model_input["right"], **options).links
        return er_core.dedupe(model_input, **options).clusters


set_model(SavedMatcher())

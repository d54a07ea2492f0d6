"""MLflow for a folder of measurements, such as the benchmark's or the papers', which `er ui` opens like a project."""

import os
from typing import Any

from er_core.project.folder import Project
from er_core.project.registry import local_uri
from er_core.project.tracking.experiments import experiment_of


def open_experiment(folder: Project) -> tuple[Any, str]:
    """A client of the folder's own store, or of the one that `MLFLOW_TRACKING_URI` names, and the experiment's id."""
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    from mlflow import MlflowClient

    folder["tracking"].mkdir(exist_ok=True)
    client = MlflowClient(uri := os.environ.get("MLFLOW_TRACKING_URI") or local_uri(folder))
    return client, experiment_of(client, folder, own=uri == local_uri(folder))

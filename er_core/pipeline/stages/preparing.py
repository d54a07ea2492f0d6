"""The `validate` stage: from the user's tables to typed, aligned records."""

from er_core.core.records import Records
from er_core.pipeline.stage_call import StageInputs
from er_core.prepare import ColumnOptions, prepare


def validate(inputs: StageInputs) -> Records:
    """A saved model brings its own alignment and types."""
    model = inputs["model"]
    options = ColumnOptions(**inputs.setting("columns").model_dump())
    return prepare(inputs["tables"], options, model.schema if model else None)

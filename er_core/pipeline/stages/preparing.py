"""The `validate` stage: from the user's tables to typed, aligned records."""

import logging
from dataclasses import replace

from er_core.core.records import Goal, Records
from er_core.pipeline.stage_call import StageInputs
from er_core.prepare import ColumnOptions, prepare

log = logging.getLogger(__name__)


def validate(inputs: StageInputs) -> Records:
    """A saved model brings its own columns, types and synonyms."""
    model, synonyms = inputs["model"], inputs["synonyms"] or ()
    if model and synonyms and synonyms != model.schema.synonyms:
        log.warning("The saved model was made with other synonyms, and keeps those. To use these, leave the model out.")
    options = ColumnOptions(**inputs.setting("columns").model_dump())
    records = prepare(inputs["tables"], options, model.schema if model else None, synonyms)
    if not records.schema.names:
        return records
    goal: Goal = inputs.setting("task") or "link"
    stated = tuple(inputs.setting("duplicate_free"))
    return replace(records, schema=replace(records.schema, goal=goal, duplicate_free=stated))

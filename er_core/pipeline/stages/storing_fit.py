"""The part of the `publish` stage that stores the fit, for lookups."""

from pathlib import Path

from er_core.lookup.stored_fit import Decided, save_fit
from er_core.pipeline.stage_call import StageInputs
from er_core.prepare.originals import Originals
from er_core.publish.entities import Entities
from er_core.publish.golden.golden_table import Golden


def store_fit(
    inputs: StageInputs, originals: Originals, entities: Entities, golden: Golden | None, folder: Path
) -> None:
    decision, table = inputs["resolve"], golden.table if golden else None
    decided = Decided(inputs["block"], inputs["rank"], decision.rules, decision.threshold, entities.ids, table)
    types, neighbours = inputs.setting("columns.types"), inputs.setting("block.neighbours")
    save_fit(originals, list(inputs.params.tables), types, neighbours, decided, folder)

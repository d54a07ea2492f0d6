import pytest

from er_core.params import Params, TableFile
from er_core.pipeline.stage_call import StageInputs
from er_core.pipeline.table import HISTORY, INPUTS, PRIOR, STAGES


def test_each_stage_follows_what_it_needs():
    known = {*INPUTS, HISTORY, PRIOR}
    for stage in STAGES.values():
        assert set(stage.needs) <= known
        known.add(stage.name)


def test_a_stage_gets_only_what_it_declared():
    given = StageInputs(STAGES["block"], Params(tables={"table": TableFile(path="t")}), str.upper)
    assert (given["validate"], given.setting("block.neighbours")) == ("VALIDATE", 10)
    with pytest.raises(LookupError):
        given["truth"]
    with pytest.raises(LookupError):
        given.setting("seed")

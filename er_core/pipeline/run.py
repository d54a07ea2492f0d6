"""`Run`, the interface that every driver offers, and scoring extra pairs with a run's model."""

from dataclasses import replace
from typing import Any, Protocol

from er_core.block import LARGE
from er_core.compare import completed
from er_core.core.arrays import Floats
from er_core.core.pairs import Pairs
from er_core.params import Params
from er_core.pipeline.stage_call import StageInputs, function_of
from er_core.pipeline.table import STAGES


class Run(Protocol):
    params: Params

    def fetch(self, name: str) -> Any:
        """An input, or a stage's output."""


def score(run: Run, wanted: Pairs) -> Floats:
    """The log odds that the run's model gives any pairs of records, scored as if they were candidates too."""
    return score_with(run, run.fetch("rank").model, wanted)


def score_one(run: Run, pair: Pairs) -> Floats:
    """As `score`, of one pair that was no candidate. In a large table, the others keep their scores."""
    from er_core.match.similarity import Model
    from er_core.match.similarity.new_pairs import score_afterwards

    if len(run.fetch("validate")) < LARGE or not isinstance((scored := run.fetch("rank")).model, Model):
        return score(run, pair)
    return score_afterwards(run.fetch("validate"), run.fetch("block"), scored, pair)


def score_with(run: Run, model: Any, wanted: Pairs) -> Floats:
    """Like `score`, with another model."""
    pairs = Pairs.union(run.fetch("block").keys, wanted.keys)
    candidates = completed(run.fetch("validate"), pairs, run.fetch("compare"), run.fetch("block").find(pairs))
    made = {"block": pairs, "compare": candidates, "model": model}
    inputs = StageInputs(STAGES["pretrain"], run.params, lambda name: made[name] if name in made else run.fetch(name))
    made["learn"] = replace(run.fetch("learn"), scored=function_of(inputs.stage)(inputs))
    return function_of(STAGES["rank"])(replace(inputs, stage=STAGES["rank"])).logit[pairs.find(wanted)]

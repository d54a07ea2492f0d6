"""The `similarity` matcher, as the stages call it."""

from er_core.core.arrays import Bools
from er_core.core.pairs import Pairs
from er_core.match import similarity
from er_core.match.interface import Inputs
from er_core.match.similarity import Model, Scored, SimilarityLearner, model_check
from er_core.match.similarity.blanking import parts_by_blanking

_FEW_RECORDS = 200


def pretrain(inputs: Inputs) -> Scored:
    records, candidates = inputs["validate"], inputs["compare"]
    start = similarity.pretrain(records, candidates, inputs["prior"])
    if not inputs["sources"]:
        return start
    from er_core.match.similarity.source_corrections import with_sources  # slow to import

    return with_sources(records, candidates, start, inputs["sources"])


def learner(inputs: Inputs, askable: Bools | None) -> SimilarityLearner:
    return SimilarityLearner(inputs["validate"], inputs["compare"], inputs["pretrain"], inputs.setting("seed"), askable)


def check(model: Model) -> None:
    model_check.check(model)


def apply(inputs: Inputs, model: Model) -> Scored:
    return similarity.apply(inputs["validate"], inputs["compare"], model)


def contributions(inputs: Inputs, scored: Scored, pair: Pairs) -> dict[str, float]:
    """A small task has too few matches to say what each way of agreeing is worth, and is cheap to score again."""
    if len(inputs["validate"]) < _FEW_RECORDS:
        return parts_by_blanking(inputs["validate"], inputs["block"], scored.model, pair)
    return similarity.explain(inputs["validate"], inputs["compare"], scored.logit, pair)

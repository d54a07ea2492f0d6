"""The ranking feature of Nguyen and Ichise, on top of either matcher."""

from dataclasses import replace
from typing import Any

from er_core.core.arrays import Floats, Ints
from er_core.core.labels import usable
from er_core.core.pairs import Answers
from er_core.match.rank import RANKERS, fit_ranking
from er_core.match.rank.ranked_model import RankedModel
from er_core.pipeline.stage_call import StageInputs
from er_core.prepare.as_written import as_written


def with_ranking(inputs: StageInputs, scored: Any, answers: Answers) -> Any:
    """A matcher's scores with the feature added: by the saved model's ranking, or by one fitted to the answers."""
    model, name = inputs["model"], inputs.setting("rank.feature")
    if not (isinstance(model, RankedModel) if model else name in RANKERS) or not len(inputs["block"]):
        return scored
    features, block = similarity_features(inputs), inputs["block"].left
    if model:
        ranking = model.ranking
    else:
        labels = answered(inputs, answers)
        ranking = fit_ranking(scored.logit, features, block, *labels, RANKERS[name], inputs.setting("seed"))
    if ranking is None:
        return scored
    return replace(scored, logit=ranking(scored.logit, features, block), model=RankedModel(scored.model, ranking))


def similarity_features(inputs: StageInputs) -> Floats:
    from er_core.match.baselines.string_measures import similarities

    return similarities(as_written(inputs["validate"], inputs["tables"]), inputs["block"])


def answered(inputs: StageInputs, answers: Answers) -> tuple[Ints, Ints]:
    """The candidates that have a sure answer, and those answers."""
    found, which = usable(inputs["validate"], inputs["block"], answers)
    return which, answers.label[found]

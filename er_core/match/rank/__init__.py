"""The ranking feature (Nguyen and Ichise 2016): a pair's score relative to its left record's other candidates."""

from er_core.match.rank.joint import fit_joint
from er_core.match.rank.lambdamart import fit_lambdamart
from er_core.match.rank.pairwise import fit_logistic_ranker
from er_core.match.rank.ranking_feature import FitRanker, Ranker, above_block_mean, folds_by_block, with_ranking_feature
from er_core.match.rank.refit import Ranking, fit_ranking

RANKERS: dict[str, FitRanker] = {"logistic": fit_logistic_ranker, "lambdamart": fit_lambdamart}

__all__ = [
    "RANKERS",
    "FitRanker",
    "Ranker",
    "Ranking",
    "above_block_mean",
    "fit_joint",
    "fit_ranking",
    "folds_by_block",
    "with_ranking_feature",
]

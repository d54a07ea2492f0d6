"""The ranking feature for a classifier that is already trained, such as a matcher: a term added to its logit."""

from dataclasses import dataclass

import numpy as np

from er_core.core.arrays import Floats, Ints
from er_core.match.rank.lambdamart import TreeRanker
from er_core.match.rank.pairwise import LogisticRanker
from er_core.match.rank.ranking_feature import FitRanker, above_block_mean

_PRIOR_DEVIATION = 4.0  # of the feature's weight, in logits


@dataclass(frozen=True)
class Ranking:
    """A ranker and its weight. Features are standardised by `centre` and `scale`, with 0 for a blank."""

    centre: Floats
    scale: Floats
    ranker: LogisticRanker | TreeRanker
    weight: float

    def __call__(self, logit: Floats, features: Floats, block: Ints) -> Floats:
        feature = above_block_mean(self.ranker(np.nan_to_num((features - self.centre) / self.scale)), block)
        return (logit + self.weight * feature).astype(logit.dtype)


def fit_ranking(
    logit: Floats, features: Floats, block: Ints, answered: Ints, label: Ints, fit: FitRanker, seed: int
) -> Ranking | None:
    """Fit a ranking to the labels of the `answered` candidates. Return None if none of them is a match.

    Few blocks have two labels, so the ranker trains on whole blocks that have a labelled match, with the classifier's
    predictions as labels for their other pairs. The feature's weight is fitted to the real labels alone.
    """
    from scipy.optimize import minimize_scalar

    if not label.any():
        return None
    known = np.ma.masked_invalid(features)
    centre, scale = known.mean(axis=0).filled(0), known.std(axis=0).filled(1).clip(1e-6)
    standard = np.nan_to_num((features - centre) / scale)
    believed = (logit > 0).astype(np.int8)
    believed[answered] = label
    whole = np.isin(block, block[answered[label == 1]])
    ranker = fit(standard[whole], believed[whole], block[whole], seed)
    feature, sign = above_block_mean(ranker(standard), block)[answered], 1.0 - 2 * label

    def loss(weight: float) -> float:
        return np.logaddexp(0, sign * (logit[answered] + weight * feature)).sum() + (weight / _PRIOR_DEVIATION) ** 2 / 2

    return Ranking(centre, scale, ranker, float(minimize_scalar(loss).x))  # type: ignore[arg-type]

"""Fit a correction to labels: Bayesian logistic regression, whose prior keeps a few labels from wrecking the scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.match.similarity.correction import Design
from er_core.match.similarity.model import Correction
from er_core.match.similarity.prior import MATCH_WEIGHT
from er_core.runtime.kernels import one_blas_thread

# The standard deviation of each kind of weight before any label. The first labels mostly move the threshold.
_DEVIATIONS = {"intercept": 6.0, "trusted_logit": 0.3, "excess_logit": 0.1}
_OF_FIELDS, _OF_OTHERS = {"reading": 3.0, "lead": 2.0}, 1.5
_LEAN = np.log(MATCH_WEIGHT)  # so that corrected scores lean towards a match as far as the prior's do
_WRONG = 0.02  # the share of labels that are taken to be mistakes


@dataclass(frozen=True)
class WeightPrior:
    """Independent normal weights for the dense features, which are measured from `centre`."""

    mean: Floats
    deviation: Floats
    centre: Floats

    @classmethod
    def around(cls, doubtful: Design) -> "WeightPrior":
        """For a task in which these pairs are the doubtful ones."""

        def deviation(name: str) -> float:
            if name.startswith("field_"):
                return _OF_FIELDS.get(name.rpartition("_")[2], 1.0)
            return _DEVIATIONS.get(name, _OF_OTHERS)

        mean = np.array([-(name == "excess_logit") for name in doubtful.features], np.float32)
        centre = doubtful.dense.sum(0) / max(len(doubtful), 1)
        centre[0] = 0
        return cls(mean, np.array(list(map(deviation, doubtful.features)), np.float32), centre)


@one_blas_thread()
def fit(prior: WeightPrior, design: Design, label: Ints, weight: Floats | float = 1) -> Correction:
    """The most probable correction, allowing that a few labels are wrong. The sparse weights are standard normal."""
    slots, column = np.unique(design.sparse.indices, return_inverse=True)
    sparse = csr_array((design.sparse.data, column, design.sparse.indptr), (len(label), len(slots)), dtype=np.float64)
    dense = ((design.dense - prior.centre) * prior.deviation).astype(np.float64)
    offset, across, sign = design.logit + design.dense @ prior.mean - _LEAN, sparse.T.tocsr(), 2.0 * label - 1
    size = dense.shape[1]

    def loss(weights: Floats, wrong: float) -> tuple[float, Floats]:
        right = sigmoid(sign * (offset + dense @ weights[:size] + sparse @ weights[size:]))
        likelihood = wrong + (1 - 2 * wrong) * right
        slope = -weight * sign * (1 - 2 * wrong) * right * (1 - right) / likelihood
        return weights @ weights / 2 - (weight * np.log(likelihood)).sum(), weights + np.append(
            slope @ dense, across @ slope
        )

    def minimum(start: Floats, wrong: float) -> Any:
        return minimize(loss, start, (wrong,), "L-BFGS-B", jac=True, options={"ftol": 1e-5})

    # Allowing for mistakes gives the loss several minima. Start both from trusting every label, and from trusting none.
    start = np.zeros(size + len(slots))
    weights = min(minimum(minimum(start, 1e-9).x, _WRONG), minimum(start, _WRONG), key=lambda found: found.fun).x
    change = prior.deviation * weights[:size]
    change[0] -= prior.centre @ change
    return Correction(
        design.features,
        (prior.mean + change).astype(np.float32),
        slots,
        weights[size:].astype(np.float32),
    )

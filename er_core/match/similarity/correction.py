"""What labels teach: a regularised logistic correction to the prior's log odds, which a few labels cannot wreck."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from er_core.compare import Candidates
from er_core.compare.features import ALL_FEATURES, SHARED_FEATURES, OfField
from er_core.compare.token_differences import TOKEN_SLOTS, differences
from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.core.records import Records
from er_core.match.similarity.match_weights import LEVELS, MatchWeights
from er_core.match.similarity.model import Correction, Scored, Update
from er_core.match.similarity.passes import Target, View, inputs_of
from er_core.match.similarity.perceptron import by_name
from er_core.prepare.corpus import corpus_of
from er_core.runtime.kernels import one_blas_thread
from er_core.runtime.parallel import in_batches

# The standard deviation of each kind of weight before any label.
_GENERAL, _MEASURE, _AGREEMENT, _LEVEL, _TOKEN = np.array([0.8, 1.2, 0.15, 0.5, 1.3], np.float32)
_WRONG = 0.02  # the share of labels that are taken to be mistakes
_HOPELESS = -11.0  # log odds that no correction is applied to
_OF_PAIRS = [at for at, name in enumerate(ALL_FEATURES) if name not in SHARED_FEATURES]


def dense_features(fields: int) -> tuple[str, ...]:
    """The names of the dense features, for a schema with this many shared fields."""
    return (
        "intercept",
        *(ALL_FEATURES[at] for at in _OF_PAIRS),
        *(f"field_{field}_{name}" for field in range(fields) for name in OfField._fields),
        *(f"field_{field}_weight" for field in range(fields)),
    )


@dataclass(frozen=True)
class Design:
    """The features of some pairs, scaled so that every weight has unit variance before any label.

    In both parts, the features that mean the same for any schema come before those of the fields.
    """

    features: tuple[str, ...]  # the names of the dense ones
    dense: Floats
    sparse: csr_array

    def __getitem__(self, which: Ints) -> "Design":
        return Design(self.features, self.dense[which], self.sparse[which])

    def __matmul__(self, correction: Correction) -> Floats:
        weights = np.zeros(self.sparse.shape[1], np.float32)
        weights[correction.slots] = correction.sparse
        return self.dense @ by_name(correction.dense, correction.features, self.features) + self.sparse @ weights


class Corrector:
    """Builds the features that a correction to some scores draws on, and applies one."""

    def __init__(self, records: Records, candidates: Candidates, start: Scored, weights: MatchWeights | None = None):
        self._corpus, self._candidates, self._start = corpus_of(records), candidates, start
        self._view = View.after(Target.of(records, candidates), start.logit, start.logit, weights)

    def design(self, which: Ints, *, of_fields: bool = True) -> Design:
        """The features of the chosen candidates; without `of_fields`, only those that suit any schema."""
        general = inputs_of(self._view, which)[:, _OF_PAIRS]
        dense = [np.ones((len(which), 1), np.float32), _GENERAL * (general - 0.3)]
        start, slots = differences(self._corpus, self._candidates.pairs[which])
        size = np.diff(start)
        values = np.repeat(_TOKEN / np.sqrt(1 + size / 10, dtype=np.float32), size)
        sparse = [csr_array((values, slots, start), (len(which), TOKEN_SLOTS))]
        levels, measures = self._view.target.levels[which], self._candidates.of_fields[which]
        if of_fields and levels.size:
            fields, measures = np.arange(levels.shape[1]), measures.reshape(len(which), -1)
            dense.append(_MEASURE / 255 * (measures - np.float32(128)) * (measures > 0))
            dense.append(_AGREEMENT * self._view.weights.weight[fields, levels])
            slots, start = (fields * LEVELS + levels).ravel(), np.arange(len(which) + 1) * len(fields)
            sparse.append(csr_array((np.full(len(slots), _LEVEL), slots, start), (len(which), len(fields) * LEVELS)))
        return Design(dense_features(levels.shape[1] * (len(dense) > 2)), np.hstack(dense), hstack(sparse, "csr"))

    @one_blas_thread()
    def taught(self, correction: Correction) -> Scored:
        """The scores of all candidates with this correction, and the model with it as its last update."""
        logit, model = self._start.logit.copy(), self._start.model
        which = np.flatnonzero(logit > _HOPELESS)

        def work(batch: slice) -> None:
            logit[which[batch]] += self.design(which[batch]) @ correction

        if len(which):
            in_batches(work, len(which), 8192)
        return Scored(logit, replace(model, updates=(*model.updates, Update(self._view.weights, correction))))


@one_blas_thread()
def fit(design: Design, offset: Floats, label: Ints) -> Correction:
    """The most probable correction to the log odds in `offset`, allowing that a few labels are wrong."""
    slots, column = np.unique(design.sparse.indices, return_inverse=True)
    sparse = csr_array((design.sparse.data, column, design.sparse.indptr), (len(label), len(slots)), dtype=np.float64)
    dense, across, sign = design.dense.astype(np.float64), sparse.T.tocsr(), 2.0 * label - 1
    size = dense.shape[1]

    def loss(weights: Floats) -> tuple[float, Floats]:
        right = sigmoid(sign * (offset + dense @ weights[:size] + sparse @ weights[size:]))
        likelihood = _WRONG + (1 - 2 * _WRONG) * right
        slope = -sign * (1 - 2 * _WRONG) * right * (1 - right) / likelihood
        return weights @ weights / 2 - np.log(likelihood).sum(), weights + np.append(slope @ dense, across @ slope)

    weights = minimize(loss, np.zeros(size + len(slots)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    return Correction(design.features, weights[:size].astype(np.float32), slots, weights[size:].astype(np.float32))

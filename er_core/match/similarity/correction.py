"""The features on which labels correct the prior's log odds."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from er_core.compare import Candidates, compare
from er_core.compare.features import ALL_FEATURES, FIELD, SHARED_FEATURES, OfField
from er_core.compare.token_differences import TOKEN_SLOTS, differences
from er_core.core.arrays import Bools, Bytes, Floats, Ints, signed
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.match.active.sampling import most_uncertain
from er_core.match.similarity.context import StoredContext
from er_core.match.similarity.match_weights import LEVELS, MatchWeights
from er_core.match.similarity.model import Correction, Scored, Update
from er_core.match.similarity.passes import Target, View, inputs_of, score
from er_core.match.similarity.perceptron import by_name
from er_core.prepare.corpus import Corpus, corpus_of
from er_core.runtime.kernels import kernel, one_blas_thread
from er_core.runtime.parallel import in_batches

TRUSTED = 4.0  # the prior's log odds count only this far, so that labels can reach every pair
_GENERAL, _MEASURE, _WEIGHT, _LEVEL, _TOKEN = np.array(
    [0.8, 1.2, 0.15, 0.5, 1.3], np.float32
)  # saved models need these
_OF_PAIRS = [at for at, name in enumerate(ALL_FEATURES) if name not in SHARED_FEATURES]


def dense_features(fields: int) -> tuple[str, ...]:
    """The names of the dense features, for a schema with this many shared fields.

    A field's *reading* is the pair's similarity in that field alone, and its *lead* is how far that is above the best
    rival's.
    """
    return (
        "intercept",
        "trusted_logit",
        "excess_logit",
        *(ALL_FEATURES[at] for at in _OF_PAIRS),
        *(f"field_{field}_{name}" for field in range(fields) for name in OfField._fields),
        *(f"field_{field}_{name}" for name in ("weight", "reading", "lead") for field in range(fields)),
    )


@dataclass(frozen=True)
class Design:
    """Some pairs' log odds before the correction, and their features.

    The sparse ones are the tokens that only one record has, and the fields' comparison levels.
    """

    features: tuple[str, ...]  # the names of the dense ones
    logit: Floats
    dense: Floats
    sparse: csr_array

    def __len__(self) -> int:
        return len(self.logit)

    def __getitem__(self, which: Ints) -> "Design":
        return Design(self.features, self.logit[which], self.dense[which], self.sparse[which])

    def __add__(self, other: "Design") -> "Design":
        logit, dense = np.append(self.logit, other.logit), np.vstack([self.dense, other.dense])
        return Design(self.features, logit, dense, vstack([self.sparse, other.sparse], "csr"))

    def corrected(self, correction: Correction | None) -> Floats:
        if correction is None:
            return self.logit
        weights = np.zeros(self.sparse.shape[1], np.float32)
        weights[correction.slots] = correction.sparse
        dense = by_name(correction.dense, correction.features, self.features)
        return self.logit + self.dense @ dense + self.sparse @ weights


class Corrector:
    """Builds the features that a correction to some scores draws on, and applies one."""

    def __init__(self, records: Records, candidates: Candidates, start: Scored, weights: MatchWeights | None = None):
        self._records, self._candidates, self._start = records, candidates, start
        target = Target.of(records, candidates)
        self._view = View.after(target, start.logit, start.logit, weights)
        self._best = np.zeros((len(records), len(target.is_text), 2), np.uint8)
        best_readings(candidates.pairs.left, candidates.pairs.right, candidates.of_fields, target.is_text, self._best)

    def design(self, which: Ints, *, of_fields: bool = True) -> Design:
        """Of the chosen candidates. Without `of_fields`, it has only the features that suit any schema."""
        return self._design(self._view, self._candidates, which, of_fields)

    def doubtful(self, *, of_fields: bool = True) -> Design:
        """Of the candidates that are nearest the threshold."""
        return self.design(
            most_uncertain(self._start.logit, min(500, 1 + len(self._records) // 4)), of_fields=of_fields
        )

    def design_of_others(self, pairs: Pairs) -> Design:
        """Of pairs that are no candidates. They are scored among the candidates' rivals, and are rivals to none."""
        candidates, networks = compare(self._records, pairs), self._start.model.prior.networks
        target = Target.of(self._records, candidates)
        logit = score(self._view.beside(target, score(target, networks[0])), networks[-1])
        return self._design(self._view.beside(target, logit), candidates, np.arange(len(pairs)), True)

    @one_blas_thread()
    def taught(self, correction: Correction) -> Scored:
        """The scores of all candidates with this correction, and the model with it as its last update."""

        def work(batch: slice) -> Floats:
            return self.design(np.arange(batch.start, batch.stop)).corrected(correction)

        logit, model = np.concatenate(in_batches(work, len(self._candidates), 4096, "Correcting")), self._start.model
        contexts = (*self._start.contexts, StoredContext.of(self._view.scores, self._view.context, self._best))
        return Scored(logit, replace(model, updates=(*model.updates, Update(self._view.weights, correction))), contexts)

    def _design(self, view: View, candidates: Candidates, which: Ints, of_fields: bool) -> Design:
        return design_of(corpus_of(self._records), self._best, view, candidates, which, of_fields)


def design_of(corpus: Corpus, best: Bytes, view: View, candidates: Candidates, which: Ints, of_fields: bool) -> Design:
    """Of the chosen candidates, given each record's two `best` readings of each field."""
    pairs, logit = candidates.pairs[which], view.logit[which]
    trusted = TRUSTED * np.arcsinh(logit / TRUSTED)
    dense = [np.column_stack([np.ones_like(logit), trusted, logit - trusted])]
    dense.append(_GENERAL * (inputs_of(view, which)[:, _OF_PAIRS] - 0.3))
    start, slots = differences(corpus, pairs)
    size = np.diff(start)
    values = np.repeat(_TOKEN / np.sqrt(1 + size / 10, dtype=np.float32), size)
    sparse = [csr_array((values, slots, start), (len(which), TOKEN_SLOTS))]
    levels, measures = view.target.levels[which], candidates.of_fields[which]
    fields = np.arange(levels.shape[1] * of_fields)
    if len(fields):
        readings = np.empty((len(which), 2, len(fields)), np.float32)
        _readings(pairs.left, pairs.right, measures, view.target.is_text, best, readings)
        measures = measures.reshape(len(which), len(fields) * len(FIELD))
        dense.append(_MEASURE / 255 * (measures - np.float32(128)) * (measures > 0))
        dense += [_WEIGHT * view.weights.weight[fields, levels], readings[:, 0], readings[:, 1]]
        slots, start = (fields * LEVELS + levels).ravel(), np.arange(len(which) + 1) * len(fields)
        sparse.append(csr_array((np.full(len(slots), _LEVEL), slots, start), (len(which), len(fields) * LEVELS)))
    return Design(dense_features(len(fields)), logit, np.hstack(dense), hstack(sparse, "csr"))


@kernel
def _reading(measures: Bytes, is_text: bool) -> int:
    """From 1 to 255, or 0 for a blank."""
    if is_text or not measures[FIELD.gap]:
        return (signed(measures[FIELD.edit]) + measures[FIELD.less_found] + measures[FIELD.more_found]) // 3
    return 255 - 2 * abs(signed(measures[FIELD.gap]) - 128)


@kernel
def best_readings(left: Ints, right: Ints, of_fields: Bytes, is_text: Bools, best: Bytes) -> None:
    for pair in range(len(left)):
        for field in range(len(is_text)):
            reading = _reading(of_fields[pair, field], is_text[field])
            for record in (left[pair], right[pair]):
                own = best[record, field]
                own[0], own[1] = max(own[0], reading), max(own[1], min(own[0], reading))


@kernel
def _readings(left: Ints, right: Ints, of_fields: Bytes, is_text: Bools, best: Bytes, out: Floats) -> None:
    for pair in range(len(left)):
        for field in range(len(is_text)):
            reading, rival = _reading(of_fields[pair, field], is_text[field]), 0
            for record in (left[pair], right[pair]):
                rival = max(rival, best[record, field, int(reading >= best[record, field, 0])])
            rarity = 0.4 + of_fields[pair, field, FIELD.idf] / 425 if is_text[field] else 0.7
            out[pair, 0, field] = (reading > 0) * (rarity * (reading / 255) ** 2 - 0.3)
            out[pair, 1, field] = (reading > 0) * (reading - rival) / (abs(reading - rival) + 40)

"""A cheap score that settles most neighbours in a large table, fitted to what a costly scorer says of a sample."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from er_core.block.neighbours import BY_GRAMS, BY_KEYS, BY_NUMBERS
from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.logistic import fit_logistic, sigmoid
from er_core.core.pairs import Pairs
from er_core.prepare.corpus import Corpus
from er_core.runtime.kernels import kernel, prefetch

Scorer = Callable[[Pairs], Floats]
"""The log odds of any pairs of records."""

_FEWEST = 0.3  # matches for each record that the loss is reckoned on: where they are rare, they are also the nearest
_OF_PAIR, _OF_FIELD = 9, 3


class PreFilter(NamedTuple):
    """It passes a record's `always` nearest, and the others whose features add up to more than zero."""

    cell: Ints  # by record and field
    term_idf: Floats
    weights: Floats
    always: int

    def passes(self, records: Ints, found: Ints, parts: Floats) -> Bools:
        passed = _features(self, records, found, parts) @ self.weights > 0
        passed[:, : self.always] = True
        return passed & (found >= 0)


def fit_prefilter(
    corpus: Corpus, scorer: Scorer, lost: float, always: int, records: Ints, found: Ints, parts: Floats
) -> PreFilter:
    """From some records' neighbours, as `nearest` gives them. It stops the share `lost` of their expected matches."""
    fields = len(corpus.holds)
    prefilter = PreFilter(
        corpus.cell.reshape(-1, fields), corpus.term_idf, np.zeros(_OF_PAIR + _OF_FIELD * fields), always
    )
    row, column = np.nonzero(found >= 0)
    features = _features(prefilter, records, found, parts)[row, column]
    chance = sigmoid(scorer(Pairs.of(records[row], found[row, column])))
    weights = fit_logistic(features, chance, penalty=0.1, steps=8).astype(np.float32)
    score, at_risk = (features @ weights)[column >= always], chance[column >= always]
    order = np.argsort(score, kind="stable")
    settled = int(np.searchsorted(at_risk[order].cumsum(), lost * max(chance.sum(), _FEWEST * len(records))))
    settled = min(settled, int(0.95 * len(order)))  # a sample with next to no matches cannot say what they look like
    weights[0] -= score[order[settled]] if len(order) else -np.inf
    return prefilter._replace(weights=weights)


def _features(prefilter: PreFilter, records: Ints, found: Ints, parts: Floats) -> Floats:
    features = np.zeros((*found.shape, len(prefilter.weights)), np.float32)
    _fill_features(prefilter.cell, prefilter.term_idf, records, found, parts, features)
    return features


@kernel
def _fill_features(cell: Ints, term_idf: Floats, records: Ints, found: Ints, parts: Floats, features: Floats) -> None:
    """How near the two are, also beside the record's nearest, and which of their fields are equal or differ."""
    for row in range(len(records)):
        own, best = cell[records[row]], parts[row, 0]
        for column in range(found.shape[1]):
            prefetch(cell, found[min(row + 1, len(records) - 1), column])
            other, near, out = cell[found[row, column]], parts[row, column], features[row, column]
            out[0], out[1], out[2], out[3] = 1, near[BY_KEYS], near[BY_GRAMS], near[BY_NUMBERS]
            out[4], out[5], out[6] = np.sqrt(near[BY_KEYS]), near[BY_GRAMS] ** 2, 1 / (1 + column)
            out[7], out[8] = best[BY_KEYS], best[BY_GRAMS]
            for field in range(len(own)):
                filled, at = (own[field] > 0) & (other[field] > 0), _OF_PAIR + _OF_FIELD * field
                equal = filled & (own[field] == other[field])
                out[at], out[at + 1], out[at + 2] = filled, equal, equal * term_idf[own[field]]

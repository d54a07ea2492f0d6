"""From new rows to their likely entities: block, compare, score and decide, with the kernels that a run uses."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.compare import shared_fields
from er_core.compare.aggregates import Roles
from er_core.compare.candidates import compare_in
from er_core.core.arrays import Bytes, Floats, Ints
from er_core.core.logistic import log_odds, sigmoid
from er_core.core.pairs import Pairs
from er_core.lookup.exact_values import ByHash, NewRows
from er_core.lookup.stored_fit import Fit
from er_core.match.similarity.new_pairs import NewPairs, NewPairScorer
from er_core.resolve.clusters import needed_to_join
from er_core.runtime.kernels import kernel

_EARLY = 2.5  # log odds from which a pair is so sure that a run joins it before the rest of the entity has a say
BY_SCORE, IDENTICAL = -2, -1
"""Why a row is in an entity, if not by the `same_if` rule of that number."""


@dataclass(frozen=True)
class Compared:
    """Pairs of a new row and a known record, with their log odds, and each shared field's measures and part."""

    new: Ints
    record: Ints
    logit: Floats
    of_fields: Bytes
    parts: Floats


@dataclass(frozen=True)
class Found:
    """The entities that each `new` row may be in, the likeliest first.

    Each has its `row` that says most for it, `why`, and that row's place in `compared`, or -1.
    """

    new: Ints
    entity: Ints
    probability: Floats
    row: Ints
    why: Ints
    pair: Ints
    compared: Compared


class Finder:
    """It changes nothing once it is made, so threads may share it."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.shared = fit, shared_fields(fit.model.schema)
        self._scorer, self._roles = NewPairScorer(fit.model, fit.contexts), Roles(*fit.roles)
        self._linking = fit.index.split < fit.vocabulary.records
        self.find({min(fit.exact.used): pl.Series(["a"])})  # so that no caller waits for the kernels to load

    def find(self, cells: Mapping[str, pl.Series]) -> Found:
        rows = self.fit.exact.read(cells)
        return self._decide(rows, self._compare(rows))

    def _compare(self, rows: NewRows) -> Compared:
        """With two tables, each new row is tried twice: as a row of either table, against the other."""
        fit, count = self.fit, len(rows.numbers)
        alone, terms = fit.vocabulary.corpus(rows.lines, rows.numbers, np.arange(count))
        found = [np.sort(own, axis=1) for own in fit.index.nearest(alone, terms, fit.vocabulary)]
        new = np.concatenate([side * count + np.nonzero(own >= 0)[0] for side, own in enumerate(found)])
        known = np.concatenate([own[own >= 0] for own in found])
        tries = count * len(found)

        text = np.concatenate([*[rows.lines] * len(found), fit.lines.joined(known)])
        numbers = np.concatenate([*[rows.numbers] * len(found), fit.numbers[known]])
        corpus, _ = fit.vocabulary.corpus(text, numbers, np.append(np.arange(tries), new))
        new, other = new.astype(np.int32), np.arange(tries, tries + len(known), dtype=np.int32)
        if self._linking:
            second = known >= fit.index.split
            table = np.concatenate([np.arange(tries) < count, second]).view(np.uint8)
            pairs, between, places = Pairs(np.where(second, new, other), np.where(second, other, new)), None, new[:0]
        else:
            table, pairs = np.zeros(corpus.records, np.uint8), Pairs(new, other)
            out = np.empty((3, len(known) * found[0].shape[1] // 2), np.int32)
            one, two, places = out[:, : _candidates_among(new, known, fit.partner_start, fit.partner, out)]
            between = Pairs(one + tries, two + tries)
        candidates = compare_in(corpus, self.shared, self._roles, pairs)
        logit, parts = self._scorer(NewPairs(corpus, candidates, known, table, between, places))
        return Compared(new % count, known, logit, candidates.of_fields, parts)

    def _decide(self, rows: NewRows, compared: Compared) -> Found:
        """In a run's order of authority: the rules, identical rows, and then the score."""
        entities, exact = self.fit.entities, self.fit.exact
        pair, row = entities.heads_of(compared.record)
        same, record = exact.records.find(rows.content)
        which, same_row = entities.heads_of(record)
        certain = [(same[which], same_row), *map(ByHash.find, exact.sharing, rows.keys.T)]
        new = np.concatenate([compared.new[pair], *(own for own, _ in certain)])
        row = np.concatenate([row, *(own for _, own in certain)])
        why = np.repeat(np.arange(BY_SCORE, len(exact.sharing)), [len(pair), *(len(own) for own, _ in certain)])
        logit, pair = (
            np.append(a, np.full(len(new) - len(pair), b)) for a, b in ((compared.logit[pair], np.inf), (pair, -1))
        )
        entity = entities.of_row[row]

        order = np.lexsort((-why, -logit, entity, new))
        if exact.rules.apart:
            order = order[exact.allow(rows.codes[new[order]], entity[order])]
        starts = np.flatnonzero(np.diff(new[order] << 32 | entity[order], prepend=-1))
        best, seen = order[starts], np.diff(starts, append=len(order))
        probability = sigmoid(logit[best])
        if not self._linking:
            mean = log_odds(np.add.reduceat(sigmoid(logit[order]), starts) / seen)
            by_all = mean - needed_to_join(1, entities.size[entity[best]], seen)
            probability = sigmoid(np.clip(by_all, logit[best] - _EARLY, logit[best]))
        ranked = np.lexsort((-logit[best], -why[best], -probability, new[best]))
        best = best[ranked]
        return Found(new[best], entity[best], probability[ranked], row[best], why[best], pair[best], compared)


@kernel
def _candidates_among(new: Ints, known: Ints, start: Ints, partner: Ints, out: Ints) -> int:
    """The run's candidates among each new row's `known` records, which are sorted: their two places, and its own."""
    size = 0
    for one in range(len(known)):
        at, two = start[known[one]], one + 1
        while at < start[known[one] + 1] and two < len(known) and new[two] == new[one]:
            if partner[at] == known[two]:
                out[0, size], out[1, size], out[2, size] = one, two, at
                size += 1
            at, two = at + (partner[at] <= known[two]), two + (partner[at] >= known[two])
    return size

"""Examples for the report: the least certain links and clusters, with their records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from er_core.core.logistic import sigmoid
from er_core.prepare.originals import Line, Originals
from er_core.resolve.outcome import Outcome, Weighted

SHOWN = 8
LONGEST = 300  # characters that are shown of a value
_MOST_RECORDS, _MOST_LINES = 5, 12


@dataclass(frozen=True)
class Exhibit:
    """One example in the report: a pair, or the first few records of a cluster that has `size` in all."""

    ids: tuple[str, ...]
    lines: tuple[Line, ...]
    probability: float
    size: int


def first_pairs(originals: Originals, pairs: Weighted) -> tuple[Exhibit, ...]:
    """The first few of these pairs, as examples."""
    left, right = originals.records.ends(pairs.pairs[:SHOWN])
    chances = sigmoid(pairs.logit[:SHOWN])
    return tuple(_exhibit(originals, [int(a), int(b)], p) for a, b, p in zip(left, right, chances, strict=True))


def doubtful_links(outcome: Outcome, originals: Originals) -> tuple[Exhibit, ...]:
    matched = outcome.matched[np.isfinite(outcome.matched.logit)]
    return first_pairs(originals, matched[np.argsort(matched.logit, kind="stable")])


def doubtful_clusters(outcome: Outcome, originals: Originals) -> tuple[Exhibit, ...]:
    """The clusters whose candidate pairs have the lowest mean probability. Each lists its weakest pair first."""
    records, pairs, (start, members) = outcome.records, outcome.pairs, outcome.members
    of_record = outcome.group[records.row_start[:-1]]
    within = np.flatnonzero(of_record[pairs.left] == of_record[pairs.right])
    within = np.setdiff1d(within, pairs.find(records.records_of(outcome.said(1))), assume_unique=True)
    within = within[~outcome.rules.join(records.rows_of(pairs[within]))]
    group, chance = of_record[pairs.left[within]], sigmoid(outcome.logit[within])
    scored = np.flatnonzero(count := np.bincount(group))
    mean = np.bincount(group, chance) / count.clip(min=1)
    exhibits = []
    for number in scored[np.argsort(mean[scored], kind="stable")[:SHOWN]]:
        own = np.flatnonzero(group == number)
        weakest = records.rows_of(pairs[within[own[np.argmin(chance[own], keepdims=True)]]])
        rows = np.concatenate([weakest.left, weakest.right, members[start[number] : start[number + 1]]])
        exhibits.append(_exhibit(originals, list(dict.fromkeys(rows.tolist())), mean[number]))
    return tuple(exhibits)


def _exhibit(originals: Originals, rows: Sequence[int], chance: float) -> Exhibit:
    shown = rows[:_MOST_RECORDS]
    lines = [line for line in originals.lines(shown) if line.field][:_MOST_LINES]
    return Exhibit(tuple(originals.ids(shown)), tuple(lines), float(chance), len(rows))

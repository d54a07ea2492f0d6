"""Links between two tables, under a limit on how many each record may have."""

import numpy as np

from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.cardinality import Cardinality, one_link_each
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.runtime.kernels import kernel

_MOST_COPIES = 10_000  # links between two groups of identical rows; past it, each row gets one
_STRAY_SHARE = 0.08  # of confident links that may be a record's second before that counts as the tables' nature


def between_rows(records: Records, pairs: Pairs) -> tuple[Pairs, Ints]:
    """The pairs of rows that pairs of records stand for, and which pair each came from."""
    first, copies = records.rows_of(pairs), np.diff(records.row_start).astype(np.int64)
    left, right = copies[pairs.left], copies[pairs.right]
    count = np.where(left * right > _MOST_COPIES, np.maximum(left, right), left * right)
    source = np.repeat(np.arange(len(pairs)), count)
    nth = np.arange(len(source)) - (np.cumsum(count) - count)[source]
    left, right = left[source], right[source]
    step, lap = nth % np.maximum(left, right), nth // np.maximum(left, right)
    return Pairs.of(
        first.left[source] + (step + lap * (left < right)) % left,
        first.right[source] + (step + lap * (left >= right)) % right,
    ), source


def found_cardinality(left: Ints, right: Ints) -> Cardinality:
    """The limit that these confident links of records all but keep already."""
    left_once, right_once = (len(end) - len(np.unique(end)) <= _STRAY_SHARE * len(end) for end in (left, right))
    if left_once:
        return "one-to-one" if right_once else "many-to-one"
    return "one-to-many" if right_once else "many-to-many"


def within_limit(left: Ints, right: Ints, logit: Floats, exempt: Bools, cardinality: Cardinality) -> Bools:
    """Which links to keep, taking the surest first. One that is `exempt` is kept whatever the limit."""
    order = np.argsort(-logit, kind="stable")
    taken = np.zeros(max(left.max(initial=0), right.max(initial=0)) + 1, np.bool_)
    keep = exempt.copy()
    _take(order, left, right, *one_link_each(cardinality), taken, keep)
    return keep


@kernel
def _take(order: Ints, left: Ints, right: Ints, left_once: bool, right_once: bool, taken: Bools, keep: Bools) -> None:
    for at in order:
        if keep[at] or not ((left_once and taken[left[at]]) or (right_once and taken[right[at]])):
            keep[at] = taken[left[at]] = taken[right[at]] = True

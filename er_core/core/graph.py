"""Pairs as the edges of a graph."""

import numpy as np

from er_core.core.arrays import Ints
from er_core.core.pairs import Pairs
from er_core.runtime.kernels import kernel

Graph = tuple[Ints, Ints, Ints]


def adjacency(count: int, pairs: Pairs) -> Graph:
    """Where each of `count` nodes starts in the other two arrays, its neighbours, and the pairs that join them."""
    start = np.zeros(count + 1, np.int64)
    np.cumsum(np.bincount(pairs.left, minlength=count) + np.bincount(pairs.right, minlength=count), out=start[1:])
    other, pair = np.empty(2 * len(pairs), np.int32), np.empty(2 * len(pairs), np.int32)
    _fill(pairs.left, pairs.right, start.copy(), other, pair)
    return start, other, pair


def components(count: int, pairs: Pairs) -> Ints:
    """The connected component of each of `count` nodes, numbered from 0 in the order of their lowest nodes."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = coo_array((np.ones(len(pairs), np.bool_), (pairs.left, pairs.right)), shape=(count, count))
    return connected_components(edges, directed=False)[1]


@kernel
def _fill(left: Ints, right: Ints, free: Ints, other: Ints, pair: Ints) -> None:
    for at in range(len(left)):
        for one, two in ((left[at], right[at]), (right[at], left[at])):
            other[free[one]], pair[free[one]] = two, at
            free[one] += 1

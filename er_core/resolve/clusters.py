"""Clusters by average linkage on the graph of candidates, so that a chain of weak links joins nothing."""

from typing import Any

import numpy as np

from er_core.core.arrays import Bools, Bytes, Floats, Ints, signed
from er_core.core.graph import adjacency
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.core.rules import ANY, NO_RULES, NONE, Rules
from er_core.runtime.kernels import kernel

MUST, NEVER = np.inf, -np.inf
FINALLY = np.finfo(np.float32).max
"""As `MUST`, but after every other edge, so that it joins whole clusters."""
_EXPECTED = 10.0  # candidates that a record has in another part of its own entity
_ENOUGH = 6.0  # log odds that join two clusters however few edges there are
_LENIENCE = 0.8  # by which many edges may fall short: each was scored without knowing of the others
_LARGE, _REMEMBERED = 32, 65521  # nodes of a cluster whose refused merges are remembered, and how many of those


def cluster(
    size: Ints,
    edges: Pairs,
    logit: Floats,
    rules: Rules = NO_RULES,
    labelled: int = 0,
    by_table: tuple[Ints, Floats] | None = None,
) -> Ints:
    """The lowest node of each node's cluster. `size` is each node's part in a cluster's size.

    Edges are tried from the surest down, equal ones in the order given. One joins two clusters when the mean
    probability of the edges between them is over a half (down to a third for many edges), or when it is `MUST`, but
    never across a `NEVER`.
    Where those edges are fewer than the clusters' sizes would lead one to expect, they must be surer.
    Nor may any two of their nodes break a rule, unless the edge is a `MUST` among the first `labelled`.
    `by_table` has each node's table and each table's cost: two clusters need more log odds for each that both have.
    """
    start, other, edge = adjacency(len(size), edges)
    chance = np.where(logit == NEVER, -1, sigmoid(logit)).astype(np.float32)
    likely = np.flatnonzero(logit > 0)
    order = likely[np.argsort(np.where(logit[likely] == FINALLY, 0, -logit[likely]), kind="stable")]
    nodes = np.arange(len(size), dtype=np.int32)
    owner = nodes.copy()
    sizes = np.stack([np.ones(len(size)), size])
    _merge(
        edges.left[order],
        edges.right[order],
        logit[order] >= FINALLY,
        (order < labelled) & (logit[order] == MUST),
        start,
        other,
        chance[edge],
        owner,
        nodes.copy(),
        sizes,
        rules.codes.copy(),
        np.zeros(_REMEMBERED, np.int64),
        *(_bits_and_costs(*by_table) if by_table else (np.zeros((len(size), 0), np.uint8), np.zeros(0))),
    )
    lowest = nodes.copy()
    np.minimum.at(lowest, owner, nodes)
    return lowest[owner]


def _bits_and_costs(table: Ints, costs: Floats) -> tuple[Bytes, Floats]:
    return np.packbits(np.eye(len(costs), dtype=np.bool_), axis=1, bitorder="little")[table], costs


def needed_to_join(smaller: Any, larger: Any, seen: Any) -> Any:
    """The log odds that the mean of the `seen` edges between two clusters of these sizes must exceed."""
    expected = smaller * np.minimum(larger, _EXPECTED)
    return np.minimum(np.log(np.maximum(expected / seen, 1)), _ENOUGH) - _LENIENCE * (1 - 1 / seen)


_needed_to_join = kernel(needed_to_join)


@kernel
def _merge(
    left: Ints, right: Ints, must: Bools, labelled: Bools, start: Ints, other: Ints, chance: Floats,
    owner: Ints, following: Ints, sizes: Floats, codes: Ints, refused: Ints, tables: Bytes, costs: Floats,
) -> None:  # fmt: skip
    """`following` leads round each cluster's members in a ring. `sizes` holds its count of nodes, then its size.

    A cluster's `codes` are those of its members, or `NONE` where labels have joined different values. `tables`
    has a bit for each table that it has a node of.
    """
    for edge in range(len(left)):
        small, large = owner[left[edge]], owner[right[edge]]
        if small == large or (not labelled[edge] and _break_a_rule(codes, small, large)):
            continue
        if sizes[0, small] > sizes[0, large]:
            small, large = large, small
        if sizes[0, small] >= _LARGE and not must[edge]:
            # Two large clusters have many edges between them. Weigh them again only once they have grown by 3%.
            state = (signed(small) << 26 | large) << 10 | int(32 * np.log(sizes[0, small] + sizes[0, large]))
            if refused[state % len(refused)] == state:
                continue
            refused[state % len(refused)] = state
        total, seen, barred, node = 0.0, 0, False, small
        for _ in range(int(sizes[0, small])):
            for at in range(start[node], start[node + 1]):
                if owner[other[at]] == large:
                    total, seen, barred = total + chance[at], seen + 1, barred or chance[at] < 0
            node = following[node]
        needed = _needed_to_join(min(sizes[1, small], sizes[1, large]), max(sizes[1, small], sizes[1, large]), seen)
        for at in range(len(costs)):
            if (tables[small, at >> 3] & tables[large, at >> 3]) >> (at & 7) & 1:
                needed += costs[at]
        if not barred and (must[edge] or (needed < np.inf and total > (seen - total) * np.exp(needed))):
            for at in range(tables.shape[1]):
                tables[large, at] |= tables[small, at]
            for _ in range(int(sizes[0, small])):
                owner[node], node = large, following[node]
            following[small], following[large] = following[large], following[small]
            sizes[0, large] += sizes[0, small]
            sizes[1, large] += sizes[1, small]
            for rule in range(codes.shape[1]):
                if codes[small, rule] != ANY and codes[small, rule] != codes[large, rule]:
                    codes[large, rule] = codes[small, rule] if codes[large, rule] == ANY else NONE


@kernel
def _break_a_rule(codes: Ints, one: int, other: int) -> bool:
    for rule in range(codes.shape[1]):
        ours, theirs = codes[one, rule], codes[other, rule]
        if ours != ANY and theirs != ANY and (ours != theirs or ours == NONE):
            return True
    return False

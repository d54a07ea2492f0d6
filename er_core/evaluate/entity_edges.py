"""What holds one entity together: the scores, labels, rules and identical rows that join its records."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.core.pairs import DECIDED, Pairs
from er_core.resolve.outcome import Outcome
from er_core.resolve.same_if import ties

KINDS = ("scored", "identical", "by a rule", "labelled", "decided")
"""In rising order of authority."""
_STEP = 0.02  # a fixed cost for each edge, so that the shortest of equally likely paths wins


@dataclass(frozen=True)
class Edges:
    """Sorted pairs of positions in `rows`, each with its probability and its place in `KINDS`."""

    rows: Ints
    pairs: Pairs
    chance: Floats
    kind: Ints

    def between(self, one: int, other: int) -> tuple[float, str]:
        """The probability and kind of the edge between two positions."""
        [at] = self.pairs.find(Pairs.of(np.array([one]), np.array([other])))
        return float(self.chance[at]), KINDS[self.kind[at]]

    def path(self, start: int, end: int) -> list[int]:
        """The positions along the most probable chain between two."""
        from scipy.sparse.csgraph import dijkstra

        onward, path = dijkstra(self._costs(), directed=False, indices=end, return_predecessors=True)[1], [start]
        while onward[path[-1]] >= 0:
            path.append(int(onward[path[-1]]))
        return path

    def tree(self, root: int) -> tuple[Ints, Ints]:
        """The most probable spanning tree: the positions, depth first, and each position's parent, or under 0."""
        from scipy.sparse.csgraph import depth_first_order, minimum_spanning_tree

        order, parent = depth_first_order(minimum_spanning_tree(self._costs()), root, directed=False)
        return np.append(order, np.setdiff1d(np.arange(len(self.rows)), order)), parent

    def _costs(self) -> object:
        from scipy.sparse import csr_array

        cost = _STEP * (1 - self.kind / 100) - np.log(self.chance.clip(min=1e-9))
        return csr_array((cost, (self.pairs.left, self.pairs.right)), shape=(len(self.rows),) * 2)


def edges_within(outcome: Outcome, rows: Ints) -> Edges:
    """`rows` are those of one entity, sorted."""
    records, answers, rules = outcome.records, outcome.answers, outcome.rules
    place = np.full(len(records.rows), -1, np.int32)
    place[rows] = np.arange(len(rows))
    given = [outcome.links] if records.linking else [*_by_score(outcome, rows), outcome.said(1)]
    given += [] if records.linking else [ties(records, rules, outcome.said(0))]
    pairs = Pairs.union(*(each[(place[each.left] >= 0) & (place[each.right] >= 0)].keys for each in given))
    ends = records.records_of(pairs)
    same = records.content.gather(ends.left) == records.content.gather(ends.right)
    yes = answers[answers.label == 1]
    reasons = (
        pl.Series(same).fill_null(False).to_numpy(),
        rules.join(pairs),
        np.isin(pairs.keys, yes.pairs.keys),
        np.isin(pairs.keys, yes.pairs.keys[yes.round == DECIDED]),
    )
    kind = np.select(reasons[::-1], range(len(reasons), 0, -1))
    # A link with no score comes from a label on a copy of one of its rows.
    chance = np.where(kind > 0, 1, np.nan_to_num(sigmoid(outcome.logit_of(pairs)), nan=1))
    return Edges(rows, Pairs(place[pairs.left], place[pairs.right]), chance, kind)


def _by_score(outcome: Outcome, rows: Ints) -> tuple[Pairs, Pairs]:
    """The candidates among these rows, each between the first rows that its records have here, and the copies."""
    record, candidates = outcome.records.record_of_row[rows], outcome.pairs
    first = np.full(len(outcome.records), -1, np.int32)
    first[record[::-1]] = rows[::-1]
    near = candidates[first[candidates.left] >= 0]
    near = near[first[near.right] >= 0]
    # Identical rows of different tables are different records, and need not be candidates.
    alike = pl.DataFrame({"row": rows, "content": outcome.records.content.gather(record)}).drop_nulls()
    copies = Pairs.of(
        alike.select(pl.col("row").first().over("content")).to_series().to_numpy(), alike["row"].to_numpy()
    )
    return Pairs.of(first[near.left], first[near.right]), copies[copies.left != copies.right]

"""A result as entities: each one's records, and lists of those that deserve a look."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from er_core.core.arrays import Floats, Ints
from er_core.evaluate.entity_edges import edges_within
from er_core.evaluate.named_rows import names_of
from er_core.prepare.originals import Originals
from er_core.resolve.confidence import record_confidence
from er_core.resolve.outcome import Outcome

_DOUBTFUL = 0.99  # the confidence below which a record is listed
_REASONS = {
    "identical": "identical to {}",
    "by a rule": "joined to {} by a rule",
    "labelled": "labelled the same as {}",
    "decided": "joined to {} by a decision",
}


@dataclass(frozen=True, eq=False)
class EntityIndex:
    """`entity` has the entity of each of `Records.rows`. A list of entities is an array with one row of each."""

    outcome: Outcome
    originals: Originals
    entity: Ints

    @cached_property
    def confidence(self) -> Floats:
        return record_confidence(self.outcome, self.entity)

    @cached_property
    def size(self) -> Ints:
        """For each row, how many its entity has."""
        return np.bincount(self.entity)[self.entity]

    def members(self, *rows: int) -> Ints:
        """The sorted rows of these rows' entities."""
        return np.flatnonzero(np.isin(self.entity, self.entity[list(rows)]))

    def one_of_each(self, rows: Ints) -> Ints:
        """The first of these rows in each entity, in the order given."""
        return rows[np.sort(np.unique(self.entity[rows], return_index=True)[1])]

    @cached_property
    def largest(self) -> Ints:
        """The entities with several records."""
        first = np.full(self.entity.max() + 1, len(self.entity))
        np.minimum.at(first, self.entity, np.arange(len(self.entity)))
        rows = np.flatnonzero((first[self.entity] == np.arange(len(self.entity))) & (self.size > 1))
        return rows[np.argsort(-self.size[rows], kind="stable")]

    @cached_property
    def doubtful(self) -> Ints:
        """The entities with several records, each by its least sure, and the least sure of those first."""
        rows = np.flatnonzero((self.size > 1) & (self.confidence < _DOUBTFUL))
        return self.one_of_each(rows[np.argsort(self.confidence[rows], kind="stable")])

    def reasons(self, row: int) -> dict[int, str]:
        """The rows of this row's entity, its own first and alike ones together, each with what joins it to the rest."""
        if self.size[row] == 1:
            return {row: ""}
        edges = edges_within(self.outcome, rows := self.members(row))
        (order, parent), names = edges.tree(int(np.searchsorted(rows, row))), names_of(self.originals, rows)
        if parent[order[1]] >= 0:
            parent[order[0]] = order[1]

        def reason(at: int) -> str:
            if parent[at] < 0:
                return ""
            chance, kind = edges.between(at, parent[at])
            return _REASONS.get(kind, f"{percent(chance)} match with {{}}").format(names[parent[at]])

        return {int(rows[at]): reason(at) for at in order}


def percent(chance: float) -> str:
    """Only what is certain is shown as 100%."""
    return f"{chance:.0%}" if chance < 0.99 or chance >= 1 else "99%"

"""The rows of each entity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from er_core.core.arrays import Ints
from er_core.prepare.originals import Originals


@dataclass(frozen=True, eq=False)
class Members:
    """`number` has the entity of each row of `Records.rows`, counted from 0 with no gaps."""

    originals: Originals
    number: Ints

    @cached_property
    def size(self) -> Ints:
        return np.bincount(self.number)

    @cached_property
    def some_row(self) -> Ints:
        """One row of each entity."""
        rows = np.empty(len(self.size), np.int64)
        rows[self.number] = np.arange(len(self.number))
        return rows

    @cached_property
    def rivals(self) -> Ints:
        """The rows of the entities that have several: by entity, and then in an order that their content decides."""
        rows = np.flatnonzero(self.size[self.number] > 1)
        order = self.number[rows].astype(np.uint64) << 32 | self.originals.content[rows]
        return rows[np.argsort(order, kind="stable")]

    @cached_property
    def entity(self) -> Ints:
        """That of each of the `rivals`."""
        return self.number[self.rivals]

    @cached_property
    def table(self) -> Ints:
        """That of each of the `rivals`."""
        return self.originals.table_of[self.rivals]

"""Compare rows of a table's earlier version with rows of the present one, column by column."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints
from er_core.identity.edits import Texts
from er_core.identity.rows import BLANK, Rows, hash_of_each_row

RARE = 10  # a value that more rows share does not suggest which of them a record is
SAMPLE = 1000
_CELLS = 5_000_000  # compared at one time
_MOST_EDITS = 100_000  # beyond this many changed cells, only rows with one or two are compared as text


@dataclass(frozen=True, eq=False)
class Comparison:
    """`old` and `new` are the places of the compared columns in each version. `name` is the one that names a record.

    Pairs are two rows of positions: in `before`, and in `now`.
    """

    before: Rows
    now: Rows
    old: Ints
    new: Ints
    name: int | None
    texts: Texts | None

    @classmethod
    def of(cls, before: Rows, now: Rows, name: int | None, texts: Texts | None) -> "Comparison":
        """On the columns that both have. A renamed column is known by its values."""
        place_of = {column: place for place, column in enumerate(now.columns)}
        places = {old: place_of[column] for old, column in enumerate(before.columns) if column in place_of}
        spare = set(place_of.values()) - set(places.values())
        for old in sorted(set(range(len(before.columns))) - set(places)):
            values = np.setdiff1d(before.cells[before.sample(SAMPLE), old], BLANK)
            shared = {new: np.count_nonzero(now.count(new, values)) for new in sorted(spare)}
            if shared and 2 * max(shared.values()) > len(values):
                places[old] = max(shared, key=shared.__getitem__)
                spare.remove(places[old])
        return cls(
            before, now, np.array(list(places), np.int64), np.array(list(places.values()), np.int64), name, texts
        )

    def __len__(self) -> int:
        return len(self.new)

    @cached_property
    def columns(self) -> Ints:
        """The compared columns, by their present names."""
        return np.array(self.now.columns, np.int64)[self.new]

    def without(self, columns: Collection[int]) -> "Comparison":
        kept = ~np.isin(self.columns, list(columns))
        return replace(self, old=self.old[kept], new=self.new[kept])

    def cells(self, pairs: Ints) -> tuple[Ints, Ints]:
        return self.before.cells[pairs[0]][:, self.old], self.now.cells[pairs[1]][:, self.new]

    def information(self, cells: Ints) -> Floats:
        return self.now.information(self.new, cells)

    def signatures(self, lost: Bools, free: Bools) -> tuple[Ints, Ints]:
        """For each version, a hash of the compared cells of those rows. It is 0 for other rows, and for blank ones."""
        signatures = []
        for rows, places, wanted in ((self.before, self.old, lost), (self.now, self.new, free)):
            cells, signature = rows.cells[wanted][:, places], np.zeros(len(rows), np.uint64)
            signature[wanted] = hash_of_each_row(cells) * (cells != BLANK).any(axis=1)
            signatures.append(signature)
        return signatures[0], signatures[1]

    def mostly_changed(self, pairs: Ints) -> set[int]:
        changes = np.not_equal(*self.cells(pairs)).sum(axis=0)
        return set(self.columns[(2 * changes > pairs.shape[1]) & (changes > 2)].tolist())

    def sharing_a_rare_value(self, lost: Ints, free: Ints, least: float) -> Ints:
        """Such pairs of a lost and a free row, where all that they share has at least `least` nats of information."""
        before, now = self.before.cells[lost][:, self.old], self.now.cells[free][:, self.new]
        worth = self.information(now) if len(free) <= RARE * len(lost) else None
        found = [np.zeros(0, np.int64)]
        for column in range(len(self)):
            sides = [
                pl.DataFrame({"value": cells[:, column], side: np.arange(len(cells))}).filter(pl.col("value") != BLANK)
                for side, cells in (("old", before), ("new", now))
            ]
            small, large = sorted(sides, key=len)
            large = large.filter(pl.col("value").is_in(small["value"].implode()))
            small, large = (side.filter(pl.len().over("value") <= RARE) for side in (small, large))
            for batch in small.join(large, on="value").iter_slices(_CELLS // len(self) + 1):
                old, new = batch["old"].to_numpy(), batch["new"].to_numpy()
                shared = (self.information(now[new]) if worth is None else worth[new]) * (before[old] == now[new])
                enough = shared.sum(axis=1) >= least
                found.append(lost[old[enough]] << 32 | free[new[enough]])
        pairs = np.unique(np.concatenate(found))
        return np.array([pairs >> 32, pairs & 0xFFFFFFFF])

    def slightly_edited(self, pairs: Ints, wanted: Bools) -> Bools:
        """Which of the `wanted` cells of these pairs differ only slightly. Without the text, none is known to."""
        slight = np.zeros_like(wanted)
        if self.texts is None or not wanted.any():
            return slight
        if np.count_nonzero(wanted) > _MOST_EDITS:
            wanted = wanted & (wanted.sum(axis=1, keepdims=True) <= 2)
        sample = self.now.sample(SAMPLE)
        for column in np.flatnonzero(wanted.any(axis=0)).tolist():
            at = wanted[:, column]
            slight[at, column] = self.texts.slight(self._names_of(column), pairs[0, at], pairs[1, at], sample)
        return slight

    def renamed(self, pairs: Ints) -> Bools:
        """Whether each pair's name became another's. Without the text, any change from one name to another counts."""
        renamed = np.zeros(pairs.shape[1], np.bool_)
        for column in np.flatnonzero(self.columns == self.name).tolist():
            old, new = self.before.cells[pairs[0], self.old[column]], self.now.cells[pairs[1], self.new[column]]
            renamed = (old != new) & (old != BLANK) & (new != BLANK)
            if self.texts and len(at := np.flatnonzero(renamed)):
                renamed[at] = self.texts.renamed(self._names_of(column), pairs[0, at], pairs[1, at])
        return renamed

    def _names_of(self, column: int) -> tuple[int, int]:
        return self.before.columns[self.old[column]], self.now.columns[self.new[column]]

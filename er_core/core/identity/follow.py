"""Find remembered rows in a table whose rows were since added, edited, removed, reordered or renumbered."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.identity.rows import Rows

_RARE = 10  # a value that more rows share does not suggest which of them a record is
_ALIKE = 0.5  # the share of a record's information that another id must hold to be that record
_FAINTLY_ALIKE = 0.15  # the same for its own id, where ids have proved to be stable
_STABLE = 0.9  # the share of recognised rows that must have kept their ids for that
_ENOUGH_TO_TELL = 4  # rows in which a field must have changed before it is taken to change by itself


@dataclass(frozen=True)
class Followed:
    """Where each remembered row is now, or -1, and whether it still says the same."""

    at: Ints
    same: Bools


def follow(before: Rows, now: Rows, *, exclusive: bool) -> Followed:
    """`exclusive` says that `before` is one table, so no two of its rows are the same row now."""
    search = _Search(before, now, exclusive)
    search.by_key(before.hashes, now.hashes)
    if not (search.at < 0).any():
        return Followed(search.at, search.at >= 0)
    old, new = _comparable(before, now)
    if not old.width:
        return Followed(search.at, search.at >= 0)
    search.by_key(_signature(old), _signature(new))
    same = search.at >= 0
    search.by_likeness(old, new)
    found = np.flatnonzero(search.at >= 0)
    differs = {name: old[name].gather(found).ne_missing(new[name].gather(search.at[found])) for name in old.columns}
    # A field that has changed in most records, such as each row's time of export, says nothing of any one of them.
    steady = [rows.to_numpy() for rows in differs.values() if rows.sum() < max(_ENOUGH_TO_TELL, (len(found) + 1) / 2)]
    if 2 * len(steady) >= old.width:
        same[found] |= ~np.any(steady, axis=0)
    return Followed(search.at, same)


def _comparable(before: Rows, now: Rows) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The fields that both have, a renamed one being known by its values. There are none unless most are there."""
    telling = now.cells.drop(now.stamps)
    old = {name: before.cells[name] for name in telling.columns if name in before.cells.columns}
    for values in before.cells:
        if values.name not in now.cells.columns:
            free = (name for name in telling.columns if name not in old)
            shared = {name: values.is_in(telling[name].implode()).sum() for name in free}
            if shared and 2 * max(shared.values()) > values.count():
                old[max(shared, key=shared.__getitem__)] = values
    if 2 * len(old) < min(before.cells.width, telling.width):
        old = {}
    return pl.DataFrame(old), telling.select(old.keys())


def _signature(cells: pl.DataFrame) -> pl.Series:
    return cells.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(pl.struct(pl.all()).hash())).to_series()


class _Search:
    """`at` fills up, from the surest evidence to the weakest."""

    def __init__(self, before: Rows, now: Rows, exclusive: bool) -> None:
        self.at = np.full(len(before), -1, np.int64)
        self._old, self._new = (
            pl.DataFrame({side: np.arange(len(rows)), "id": rows.ids}) for side, rows in (("old", before), ("new", now))
        )
        self._exclusive = exclusive

    def by_key(self, old_keys: pl.Series, new_keys: pl.Series) -> None:
        """Rows with one key are copies. Each takes its own id if that is among them, and otherwise the next in turn."""
        old, new = self._open(old_keys, new_keys)
        self._take(old.join(new, on=["key", "id"]))
        old, new = self._open(old_keys, new_keys)
        turn = pl.int_range(pl.len()).over("key").alias("turn")
        old, new = old.with_columns(turn), new.with_columns(turn)
        if not self._exclusive:
            old = old.join(new.group_by("key").len(), on="key").with_columns(pl.col("turn") % pl.col("len"))
        self._take(old.join(new, on=["key", "turn"]))

    def by_likeness(self, old_cells: pl.DataFrame, new_cells: pl.DataFrame) -> None:
        """Edited rows, among those that share an id or a rare value."""
        suggested = [self._old.filter(self.at < 0).join(self._free(self._new), on="id").select("old", "new")]
        for name in old_cells.columns:
            old, new = self._open(old_cells[name], new_cells[name])
            suggested.append(old.join(new.filter(pl.len().over("key") <= _RARE), on="key").select("old", "new"))
        pairs = pl.concat(suggested).unique()
        likeness = _likeness(old_cells[pairs["old"]], new_cells[pairs["new"]], new_cells)
        own_id = (self._old["id"].gather(pairs["old"]) == self._new["id"].gather(pairs["new"])).to_numpy()
        alike = likeness >= _ALIKE
        if self._ids_are_stable():
            alike |= own_id & ((likeness >= _FAINTLY_ALIKE) | (old_cells.width <= 2) | (not self._exclusive))
            likeness = likeness + own_id
        pairs = pairs.with_columns(score=likeness, own_id=own_id).filter(alike)
        pairs = pairs.sort("score", "own_id", "old", "new", descending=[True, True, False, False])
        best = pl.col("old").is_first_distinct()
        self._take(pairs.filter(best).filter(pl.col("new").is_first_distinct() | (not self._exclusive)))

    def _ids_are_stable(self) -> bool:
        found = self.at >= 0
        kept = self._old["id"].filter(found) == self._new["id"].gather(self.at[found])
        return bool(found.any() and kept.sum() >= _STABLE * len(kept))

    def _open(self, old_keys: pl.Series, new_keys: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rows that are still looked for, and the free rows that have one of their keys."""
        old = self._old.with_columns(key=old_keys).filter(self.at < 0).drop_nulls("key")
        return old, self._free(self._new.with_columns(key=new_keys)).filter(pl.col("key").is_in(old["key"].implode()))

    def _free(self, new: pl.DataFrame) -> pl.DataFrame:
        if not self._exclusive:
            return new
        free = np.ones(len(new), np.bool_)
        free[self.at[self.at >= 0]] = False
        return new.filter(free)

    def _take(self, pairs: pl.DataFrame) -> None:
        self.at[pairs["old"].to_numpy()] = pairs["new"].to_numpy()


def _likeness(old: pl.DataFrame, new: pl.DataFrame, table: pl.DataFrame) -> Floats:
    """The share of each old row's information that the new row beside it holds. A rarer value weighs more."""
    agreed, total = np.zeros(len(old)), np.full(len(old), 1e-9)
    for values in old:
        counts = table[values.name].filter(table[values.name].is_in(values.implode())).value_counts(name="rows")
        rows = values.to_frame().join(counts, on=values.name, how="left", maintain_order="left")["rows"].fill_null(1)
        weight = np.log((len(table) + 1) / rows.to_numpy()) * values.is_not_null().to_numpy()
        agreed += weight * values.eq_missing(new[values.name]).to_numpy()
        total += weight
    return (agreed / total).round(6)

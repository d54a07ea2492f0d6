"""The ledger of a table: a permanent key for each record, carried from each version of the table to the next.

Labels and entity ids refer to these keys. A ledger holds hashes, and no cell's value.
"""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Ints
from er_core.core.records import Table
from er_core.identity.column_roles import name_column, unused_columns
from er_core.identity.comparison import SAMPLE
from er_core.identity.edits import Texts
from er_core.identity.follow import Present, Search
from er_core.identity.rows import BLANK, Rows, column_hash, mixed

_FEW_TABLES = 5  # of more, only those that have changed are compared with one another's ledgers
_MOST_GONE = 1_000_000  # records that have left are remembered up to this many, or three times the largest table


@dataclass(frozen=True)
class Gone:
    """Rows that have left the table, or were edited, and that had the same columns. The latest come first."""

    rows: Rows
    keys: Ints


@dataclass(frozen=True, eq=False)
class Ledger:
    """`origin` is the table's name when the ledger began. `version` names the table's present content.

    `secrets` has, for each version there has been, a hash of that whole table. It is the key to that version's marks.
    `name` is the column that names a record. The `unused` columns number the rows or describe the export, and the
    `volatile` ones changed in most rows since the last version. `aliases` maps the keys of another copy of the project
    to those of this one. `short_name` is the table's, if it is one of several.
    """

    origin: str
    version: str
    rows: Rows
    keys: Ints
    name: int | None = None
    unused: tuple[int, ...] = ()
    volatile: tuple[int, ...] = ()
    gone: tuple[Gone, ...] = ()
    secrets: dict[str, str] = field(default_factory=dict)
    aliases: dict[int, int] = field(default_factory=dict)
    largest: int = 0
    short_name: str = ""

    def present(self, ignored: Collection[str]) -> Present:
        return Present(self.rows, self.name, {*self.unused, *map(column_hash, ignored)})

    def find(self, keys: Ints) -> Ints:
        """The row of each key, or -1."""
        order, ordered = self._ordered
        at = np.searchsorted(ordered, keys).clip(max=len(order) - 1)
        return np.where(ordered[at] == keys, order[at], -1)

    @cached_property
    def gone_keys(self) -> Ints:
        return np.concatenate([self.keys[:0], *(gone.keys for gone in self.gone)])

    @cached_property
    def _ordered(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.keys)
        return order, self.keys[order]


def version_of(secret: bytes) -> str:
    """The letter keeps a spreadsheet from reading it as a number."""
    return "v" + hashlib.sha256(secret).hexdigest()[:12]


def advance(
    ledgers: Mapping[str, Ledger],
    tables: Mapping[str, Table],
    ignored: Collection[str] = (),
    earlier: Mapping[str, Table] = {},
    hashes: Mapping[str, Ints] = {},
) -> dict[str, Ledger]:
    """The ledgers of these tables, by name. Each continues the ledger that has most in common with its table.

    `earlier` has the tables that the ledgers were made from, where they are still to hand: their text tells a slight
    edit from a new value. `hashes` has the rows' hashes, where they are known already.
    """
    new = {name: _begun(name, table, hashes.get(name)) for name, table in tables.items()}
    continued = _assigned(ledgers, new)
    for name, old in continued.items():
        texts = Texts.of(earlier[old].values, tables[name].values) if old in earlier else None
        new[name] = _continued(ledgers[old], new[name], ignored, texts)
    # Keys are unique among the tables because their origins differ.
    for name in new.keys() - continued.keys():
        while new[name].origin in {other.origin for each, other in new.items() if each != name}:
            origin = new[name].origin + "'"
            new[name] = replace(new[name], origin=origin, keys=new[name].rows.first_keys(origin))
    return new


def _begun(name: str, table: Table, hashes: Ints | None) -> Ledger:
    rows = Rows.of(table, hashes)
    secret = hashlib.sha256(rows.hashes.astype("<u8").tobytes() + table.ids.str.join("\x1f").cast(pl.Binary).item())
    version, sample = version_of(secret.digest()), table.values[rows.sample(SAMPLE)]
    return Ledger(
        origin=name,
        version=version,
        rows=rows,
        keys=_distinct(rows.first_keys(name)),
        name=name_column(sample),
        unused=unused_columns(table.values, sample),
        secrets={version: secret.hexdigest()},
        largest=len(rows),
        short_name=table.short_name,
    )


def _assigned(ledgers: Mapping[str, Ledger], new: Mapping[str, Ledger]) -> dict[str, str]:
    """For each table, the name of the ledger that it continues. That is its own, unless tables were swapped."""
    if not ledgers or (len(new) == 1 and ledgers.keys() == new.keys()):
        return {name: name for name in ledgers}
    kept = {name: name for name in new if name in ledgers and _is_like(ledgers[name], new[name])}
    if len(kept) < len(new) <= _FEW_TABLES:  # a table that looks unchanged may have been given twice
        kept = {}
    ledgers, new = ({name: each[name] for name in each if name not in kept} for each in (ledgers, new))
    if not ledgers or not new:
        return kept
    from scipy.optimize import linear_sum_assignment

    def score(name: str, old: str) -> float:
        known = [ledgers[old].rows, *(gone.rows for gone in ledgers[old].gone)]
        return max(_overlap(rows, new[name].rows) for rows in known) + 0.1 * (old == name)

    scores = np.array([[score(name, old) for old in ledgers] for name in new])
    pairs = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
    return kept | {list(new)[name]: list(ledgers)[old] for name, old in pairs}


def _is_like(old: Ledger, new: Ledger) -> bool:
    return old.version == new.version or bool(_among(new.rows.hashes, old.rows.hashes).mean() > 0.9)


def _overlap(old: Rows, new: Rows) -> float:
    """The share of a sample of the new rows that the old ones had, plus the same share of their values."""
    sample, places = new[new.sample(SAMPLE)], {column: place for place, column in enumerate(old.columns)}
    values = {column: np.setdiff1d(cells, BLANK) for column, cells in zip(new.columns, sample.cells.T, strict=True)}
    known = sum(np.count_nonzero(old.count(places[column], values[column])) for column in values.keys() & places)
    return float(np.isin(sample.hashes, old.hashes).mean() + known / max(1, sum(map(len, values.values()))))


def _continued(old: Ledger, new: Ledger, ignored: Collection[str], texts: Texts | None) -> Ledger:
    if old.version == new.version:
        return old if old.short_name == new.short_name else replace(old, short_name=new.short_name)
    present, free = new.present(ignored), np.ones(len(new.rows), np.bool_)
    earlier = [Gone(old.rows, old.keys), *old.gone]
    searches = [Search(each.rows, present, free, None if n else texts) for n, each in enumerate(earlier)]
    keys = (new.keys if old.origin == new.origin else new.rows.first_keys(old.origin)).copy()
    turns = list(zip(earlier, searches, strict=True))
    for step in (Search.find_identical, Search.find_edited):
        # The rows that have most come back have the first claim on the edited ones.
        for each, search in sorted(turns, key=lambda turn: -np.count_nonzero(turn[1].at >= 0)):
            if free.any():
                search.skip(_among(each.keys, keys[~free]) if old.gone else np.zeros(len(each.keys), np.bool_))
                step(search)
                keys[search.at[search.at >= 0]] = each.keys[search.at >= 0]
    # A new row that is exactly what a record first was has that record's key, and keeps it if the record has left.
    order = np.argsort(free, kind="stable")
    keys[order] = _distinct(keys[order])
    # A row that was followed by its likeness alone is remembered as it was too, in case this is the wrong file.
    left = [(search.at < 0) | search.doubtful for search in searches]
    gone = [Gone(each.rows[lost], each.keys[lost]) for each, lost in zip(earlier, left, strict=True)]
    largest = max(old.largest, new.largest)
    return replace(
        new,
        origin=old.origin,
        keys=keys,
        # Format 1 had no version, and stored dates and numbers in another form, so those only seem to have changed.
        volatile=tuple(sorted(searches[0].volatile_columns())) if old.version else (),
        gone=_remembered(gone, max(_MOST_GONE, 3 * largest)),
        secrets=old.secrets | new.secrets,
        aliases=old.aliases,
        largest=largest,
    )


def _among(keys: Ints, others: Ints) -> Bools:
    return pl.Series(keys).is_in(pl.Series(others).implode()).to_numpy()


def _distinct(keys: Ints) -> Ints:
    """The keys, with each repeat replaced by another."""
    while not (first := pl.Series(keys).is_first_distinct().to_numpy()).all():
        keys = np.where(first, keys, mixed(keys ^ np.arange(len(keys), dtype=np.uint64)))
    return keys


def _remembered(gone: list[Gone], most: int) -> tuple[Gone, ...]:
    """The first `most` of these records, grouped by their columns."""
    groups: dict[tuple[int, ...], Gone] = {}
    for each in gone:
        if len(kept := np.arange(min(most, len(each.keys)))):
            rows, keys, most = each.rows[kept], each.keys[kept], most - len(kept)
            if known := groups.get(rows.columns):
                rows, keys = known.rows.followed_by(rows), np.append(known.keys, keys)
            groups[rows.columns] = Gone(rows, keys)
    return tuple(groups.values())

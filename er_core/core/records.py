"""The tables as the matching code sees them: distinct records, in an order that only their content decides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.core.record_names import record_ids

Kind = Literal["text", "number", "date", "position"]
Goal = Literal["link", "dedupe"]
Synonyms = tuple[tuple[str, ...], ...]  # groups of words or phrases that mean the same, as the user wrote them


@dataclass(frozen=True)
class Table:
    """A table as the user has it. Every value is text, and an empty cell is null.

    `values` keeps the user's order of columns, less the ids. `id_column` is the name of the column that held those,
    and `id_position` its place; there is no name where the ids were made from content.

    Among several tables, each has a `short_name`, which starts the ids of its records, and a `number` in their order.
    One table to deduplicate, and two to link, have neither.
    """

    name: str
    ids: pl.Series
    values: pl.DataFrame
    id_column: str | None = None
    id_position: int = 0
    short_name: str = ""
    number: int = 0

    @property
    def record_ids(self) -> pl.Series:
        """The ids as `Records.rows` has them."""
        return record_ids(self.short_name, self.ids)


@dataclass(frozen=True)
class Field:
    """One thing that records say, with the columns that hold it in each of the user's tables.

    Several columns are joined by a space. A table that does not have the field has no columns for it.
    `style` says more of how the values are written: `phone` for text, `dmy` or `mdy` for dates, and `point` or
    `comma` for the decimal mark of numbers.
    """

    name: str
    kind: Kind
    columns: tuple[tuple[str, ...], ...]
    style: str = ""

    @property
    def shared(self) -> bool:
        """Whether two records can be compared in it: at least two tables have it, or there is only one."""
        return is_shared(self.columns)


def is_shared(columns: Sequence[Sequence[str]]) -> bool:
    return sum(map(bool, columns)) >= min(2, len(columns))


@dataclass(frozen=True)
class Schema:
    """How the columns were aligned and typed. `swapped` says that the second table's records come first.

    `keys` holds, for each table, the columns that only number its rows and so are no evidence.

    Several tables have `names`, and a `goal`: to `link` them expects few duplicates within each. `duplicate_free` names
    those that the user says have none. `left_out` holds each table's other columns that are no evidence: those that
    are rare, or that only say where a row came from.
    """

    fields: tuple[Field, ...]
    swapped: bool = False
    keys: tuple[tuple[str, ...], ...] = ()
    synonyms: Synonyms = ()
    names: tuple[str, ...] = ()
    goal: Goal = "dedupe"
    duplicate_free: tuple[str, ...] = ()
    left_out: tuple[tuple[str, ...], ...] = ()

    def compared(self) -> list[bool]:
        """Which fields are compared: the shared ones and, among several tables, all those of one that shares few."""
        shared = [field for field in self.fields if field.shared]
        alone = [table for table in range(len(self.names)) if sum(bool(f.columns[table]) for f in shared) < 2]
        return [field.shared or any(field.columns[table] for table in alone) for field in self.fields]


@dataclass(frozen=True, eq=False)
class Records:
    """Rows of one table that are identical count as one *record*, and records are numbered by content.

    `rows` has a row for each of the user's rows, sorted by record and then id: `table` (from 0, in the user's order),
    `id` (`NAME:ID` among several tables), `hash` (of the row's content, the same in every release) and `record`.

    `text` has a row for each record and a column for each field: normalised tokens joined by single spaces, or null
    for a blank. `numbers` has the same shape and holds numbers, and dates as days; all else is NaN.

    When two tables are linked, records below `split` are one table's and the rest the other's. In any other task, any
    two records may match, the tables' records are mixed, and `split` is their count.
    `content` is equal for two records of different tables when the rows are identical.
    """

    schema: Schema
    rows: pl.DataFrame
    text: pl.DataFrame
    numbers: Floats
    content: pl.Series
    split: int

    def __len__(self) -> int:
        return self.text.height

    @property
    def linking(self) -> bool:
        """Whether there are two tables to link, and not records to cluster."""
        return self.split < len(self)

    @cached_property
    def record_of_row(self) -> Ints:
        return self.rows["record"].to_numpy().astype(np.int32)

    @cached_property
    def table_of_record(self) -> Ints:
        return self.rows["table"].to_numpy()[self.row_start[:-1]]

    @cached_property
    def row_start(self) -> Ints:
        """Where each record's rows start and, last, how many rows there are."""
        return np.flatnonzero(np.diff(self.record_of_row, prepend=-1, append=-1)).astype(np.int32)

    def copies(self) -> Pairs:
        """Each further row of a record that is not blank, paired with the record's first row."""
        record = self.record_of_row
        first = self.row_start[record]
        copy = np.flatnonzero((np.arange(len(record)) != first) & self.content.is_not_null().to_numpy()[record])
        return Pairs.of(first[copy], copy)

    def blanked(self, fields: Ints, records: Ints | None = None) -> "Records":
        """A copy in which these fields are blank, in those records or in all."""
        numbers, columns = self.numbers.copy(), [self.text.to_series(at) for at in fields.tolist()]
        numbers[np.s_[:, fields] if records is None else np.ix_(records, fields)] = np.nan
        blank = (each.clear(len(self)) if records is None else each.clone().scatter(records, None) for each in columns)
        return replace(self, text=self.text.with_columns(blank), numbers=numbers)

    def ends(self, pairs: Pairs) -> tuple[Ints, Ints]:
        """The two ends of each pair of records or rows, that of the user's first table first."""
        return (pairs.right, pairs.left) if self.schema.swapped else (pairs.left, pairs.right)

    def rows_of(self, pairs: Pairs) -> Pairs:
        """The first rows of these pairs of records."""
        return Pairs(self.row_start[pairs.left], self.row_start[pairs.right])

    def records_of(self, rows: Pairs) -> Pairs:
        """The records of these pairs of rows."""
        return Pairs(self.record_of_row[rows.left], self.record_of_row[rows.right])

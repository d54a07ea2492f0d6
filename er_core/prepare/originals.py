"""From the rows that the matching code numbers, back to what the user wrote."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import PureWindowsPath

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.records import Records, Table
from er_core.errors import UserError
from er_core.prepare.columns import joined

_BRIEF = 200
_SAMPLE = 10_000

Sources = tuple[tuple[str, ...], ...]
"""For each table, the columns that hold a value. Several are joined by a space, and a table may have none."""


@dataclass(frozen=True)
class Heading:
    """What is shown on one line: a field, or a column that is no evidence to the matcher but may be to a person."""

    name: str
    columns: Sources
    field: str | None


@dataclass(frozen=True)
class Line:
    """What some records say under one heading. `agree` is whether that is all the same once it is normalised."""

    name: str
    values: tuple[str, ...]
    agree: bool
    field: str | None


@dataclass(frozen=True, eq=False)
class Originals:
    """The user's tables, reached by position in `records.rows`."""

    records: Records
    tables: Sequence[Table]

    @property
    def names(self) -> tuple[str, ...]:
        """The tables' short names, or else their files without the folders."""
        return tuple(table.short_name or PureWindowsPath(table.name).name for table in self.tables)

    @cached_property
    def table_of(self) -> Ints:
        return self.records.rows["table"].to_numpy()

    @cached_property
    def place(self) -> Ints:
        """Where each row stands in its own table."""
        place = np.empty(len(self.table_of), np.int64)
        for number, table in enumerate(self.tables):
            own = pl.DataFrame({"id": table.record_ids}).with_row_index("place")
            ids = self.ids(rows := self._rows[number]).to_frame()
            place[rows] = ids.join(own, on="id", maintain_order="left")["place"].to_numpy()
        return place

    @cached_property
    def headings(self) -> list[Heading]:
        """In the order of the user's columns, with the fields first."""
        fields = self.records.schema.fields
        headings = [Heading(" + ".join(next(filter(None, f.columns))), f.columns, f.name) for f in fields]
        headings.sort(key=lambda heading: self.first_place(heading.columns))
        used = {(n, name) for heading in headings for n, names in enumerate(heading.columns) for name in names}
        spare = dict.fromkeys(column for column in self._column_places if column not in used)
        for name in dict.fromkeys(name for _, name in spare):
            columns = tuple((name,) if (n, name) in spare else () for n in range(len(self.tables)))
            headings.append(Heading(name, columns, None))
        return headings

    @cached_property
    def content(self) -> Ints:
        """A hash of each row's values, in 32 bits. It draws samples and breaks ties, whatever the order of the rows."""
        return self.records.rows["hash"].str.head(8).str.to_integer(base=16, dtype=pl.UInt32).to_numpy()

    @cached_property
    def _column_places(self) -> dict[tuple[int, str], int]:
        columns = [(number, name) for number, table in enumerate(self.tables) for name in table.values.columns]
        return {column: place for place, column in enumerate(columns)}

    @cached_property
    def _rows(self) -> list[Ints]:
        """Each table's rows."""
        ends = np.cumsum([len(table.ids) for table in self.tables])
        return np.split(np.argsort(self.table_of, kind="stable"), ends[:-1])

    @cached_property
    def _stacked_place(self) -> pl.Series:
        starts = np.cumsum([0, *(len(table.ids) for table in self.tables)])
        return pl.Series(starts[self.table_of] + self.place, dtype=pl.UInt32)

    @cached_property
    def samples(self) -> list[Ints]:
        """Up to ten thousand rows of each table, in an order that their content decides."""
        return [rows[lowest(self.content[rows], _SAMPLE)] for rows in self._rows]

    def first_place(self, columns: Sources) -> int:
        """Where the first of these columns of each table stands, among all the tables' columns."""
        return min(self._column_places[number, name] for number, names in enumerate(columns) for name in names)

    def by_row(self, columns: Sequence[pl.Series]) -> pl.Series:
        """A column of each table in the user's order, as one column in the order of `records.rows`."""
        return pl.concat([column.alias("") for column in columns], rechunk=True).gather(self._stacked_place)

    def rows_in_order(self, table: int) -> Ints:
        """A table's rows, as the user has them."""
        rows = np.empty_like(self._rows[table])
        rows[self.place[self._rows[table]]] = self._rows[table]
        return rows

    def row_of(self, table: int, record_id: str) -> int:
        """Among several tables the id is `NAME:ID`, and `table` plays no part."""
        names, named = self.records.schema.names, (self.records.rows["id"] == record_id).to_numpy()
        found = np.flatnonzero(named if names else named & (self.table_of == table))
        if names and not len(found):
            raise UserError(f"There is no record {record_id!r}. Write it as NAME:ID, with one of: {', '.join(names)}.")
        if not len(found):
            raise UserError(f"{self.tables[table].name} has no record with the id {record_id!r}. Check it.")
        return int(found[0])

    def ids(self, rows: Ints | Sequence[int]) -> pl.Series:
        return self.records.rows["id"].gather(np.asarray(rows))

    def as_given(self, row: int) -> dict[str, str | None]:
        """A row by column, with its id."""
        table, place = self.tables[self.table_of[row]], int(self.place[row])
        own = dict(zip(table.values.columns, table.values.row(place), strict=True))
        return ({table.id_column: table.ids[place]} if table.id_column else {}) | own

    def in_brief(self, row: int) -> str:
        """The start of a row's values, on one line."""
        values = self.tables[self.table_of[row]].values.row(int(self.place[row]))
        return " · ".join(filter(None, values))[:_BRIEF].rstrip(" ·")

    def under(self, heading: Heading, rows: Ints) -> pl.Series:
        """What these rows say under a heading, whichever tables they are from."""
        order = np.argsort(table_of := self.table_of[rows], kind="stable")
        numbers, starts = np.unique(table_of[order], return_index=True)
        parts = [pl.Series(dtype=pl.String)]
        for number, places in zip(numbers, np.split(self.place[rows][order], starts[1:]), strict=False):
            values = self.tables[number].values
            parts.append(
                joined([values[name].alias("").gather(places) for name in heading.columns[number]], len(places))
            )
        return pl.concat([part.alias("") for part in parts]).gather(np.argsort(order))

    def lines(self, rows: Sequence[int]) -> list[Line]:
        """These rows side by side. A heading under which they are all blank is left out."""
        given, text = [self.as_given(row) for row in rows], self.records.text
        read = [dict(zip(text.columns, text.row(self.records.record_of_row[row]), strict=True)) for row in rows]
        lines = []
        for heading in self.headings:
            values = tuple(
                " ".join(filter(None, (cells[name] for name in heading.columns[self.table_of[row]]))).strip()
                for row, cells in zip(rows, given, strict=True)
            )
            normal = {each[heading.field] for each in read} if heading.field else {None}
            agree = len(set(values)) == 1 or (len(normal) == 1 and None not in normal)
            if any(values):
                lines.append(Line(heading.name, values, agree, heading.field))
        return lines


def lowest(hashes: Ints, size: int) -> Ints:
    """The places of the `size` lowest hashes, from the lowest up."""
    limit = np.partition(hashes, size)[size] if len(hashes) > size else np.inf
    places = np.flatnonzero(hashes <= limit)
    return places[np.argsort(hashes[places], kind="stable")][:size]


def free_name(name: str, taken: Iterable[str]) -> str:
    """A name for a column of ours among the user's."""
    return free_names([name], taken)[0]


def free_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number after each that is taken. Spreadsheets and databases are blind to case."""
    used, found = {other.casefold() for other in taken}, []
    for name in names:
        found.append(next(free for n in count(1) if (free := f"{name}_{n}" if n > 1 else name).casefold() not in used))
        used.add(found[-1].casefold())
    return found

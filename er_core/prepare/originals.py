"""From the rows that the matching code numbers, back to what the user wrote."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.records import Records, Table
from er_core.errors import UserError
from er_core.prepare.columns import joined

_BRIEF = 200


@dataclass(frozen=True)
class Heading:
    """What is shown on one line: a field, or a column that is no evidence to the matcher but may be to a person."""

    name: str
    columns: tuple[tuple[str, ...], ...]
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
        """The tables' files, without their folders."""
        return tuple(PureWindowsPath(table.name).name for table in self.tables)

    @cached_property
    def table_of(self) -> Ints:
        return self.records.rows["table"].to_numpy()

    @cached_property
    def place(self) -> Ints:
        """Where each row stands in its own table."""
        place = np.empty(len(self.table_of), np.int64)
        for number, table in enumerate(self.tables):
            own = pl.DataFrame({"id": table.ids}).with_row_index("place")
            rows = self.records.rows.select("table", "id").filter(table=number)
            place[self.table_of == number] = rows.join(own, on="id", maintain_order="left")["place"].to_numpy()
        return place

    @cached_property
    def headings(self) -> list[Heading]:
        """In the order of the user's columns, with the fields first."""
        order = [(number, name) for number, table in enumerate(self.tables) for name in table.values.columns]
        fields = self.records.schema.fields
        headings = [Heading(" + ".join(next(filter(None, f.columns))), f.columns, f.name) for f in fields]
        headings.sort(key=lambda h: min(order.index((n, name)) for n, names in enumerate(h.columns) for name in names))
        used = {(n, name) for heading in headings for n, names in enumerate(heading.columns) for name in names}
        spare = [column for column in order if column not in used]
        for name in dict.fromkeys(name for _, name in spare):
            columns = tuple((name,) if (n, name) in spare else () for n in range(len(self.tables)))
            headings.append(Heading(name, columns, None))
        return headings

    def rows_in_order(self, table: int) -> Ints:
        """A table's rows, as the user has them."""
        rows = np.flatnonzero(self.table_of == table)
        return rows[np.argsort(self.place[rows])]

    def row_of(self, table: int, record_id: str) -> int:
        found = np.flatnonzero((self.records.rows["id"] == record_id).to_numpy() & (self.table_of == table))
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

    def under(self, heading: Heading, table: int) -> pl.Series:
        """What each row of a table says under a heading, in the user's order."""
        values = self.tables[table].values
        return joined([values[name].alias("") for name in heading.columns[table]], len(values))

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


def free_name(name: str, taken: Sequence[str]) -> str:
    """A name for a column of ours among the user's. Spreadsheets and databases are blind to case."""
    used = {other.casefold() for other in taken}
    return next(
        free for n in range(len(taken) + 1) if (free := f"{name}_{n + 1}" if n else name).casefold() not in used
    )

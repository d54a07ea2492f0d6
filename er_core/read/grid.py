"""A grid of text, and how to find the table in it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from er_core.errors import UserError

HEAD = 100  # rows that are looked at to find the header
_A_VALUE = re.compile(r"[-+(]?\d[\d\s.,:/()-]*|\S+@\S+\.\w+")

Row = Sequence[str | None]


@dataclass(frozen=True)
class Sheet:
    """Named columns of text. `rows` holds each row's number as a spreadsheet would show it, for messages."""

    name: str
    cells: pl.DataFrame
    rows: pl.Series

    @classmethod
    def of(cls, name: str, cells: pl.DataFrame, first_row: int = 1) -> "Sheet":
        """Number the rows, and leave out the empty ones."""
        if not cells.width:
            raise _empty(name)
        cells = cells.select(pl.when(pl.all() != "").then(pl.all()))
        filled = cells.select(pl.any_horizontal(pl.all().str.contains(r"\S")).fill_null(False)).to_series()
        return cls(name, cells.filter(filled), filled.arg_true() + first_row)

    def place(self, at_fault: pl.Series) -> str:
        """The start of a message about the rows where the mask is true."""
        rows = self.rows.filter(at_fault)
        more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
        return f"{self.name}, row{'s' * (len(rows) > 1)} {', '.join(map(str, rows.head(5)))}{more}"

    def find(self, *names: str) -> str | None:
        """The first of these columns that there is, in any case and with a space, a hyphen or `_` between words."""
        spelled = {re.sub(r"[ -]", "_", column.casefold()): column for column in sorted(self.cells.columns)}
        return next((spelled[name] for name in names if name in spelled), None)


def _empty(name: str) -> UserError:
    return UserError(f"{name} is empty. Give a table with a header and at least one row.")


def unnamed(column: pl.Series) -> pl.Series:
    """The column, safe to work on: polars takes a name such as `^a.*$` for a pattern, even that of a series."""
    return column.alias("")


def is_blank(cell: str | None) -> bool:
    """Whether a cell looks empty."""
    return not cell or cell.isspace()


def find_header(name: str, head: Sequence[Row], stated: int | None) -> int:
    """The index of the header among the first rows: the first that is more than half as full as the fullest."""
    filled = [sum(not is_blank(cell) for cell in row) for row in head]
    if not any(filled):
        raise _empty(name)
    if stated is not None:
        if not (1 <= stated <= len(head) and filled[stated - 1]):
            raise UserError(f"{name} has no column names in row {stated}. Give --header the row that holds them.")
        return stated - 1
    width = max(filled)
    for index, row in enumerate(head):
        above_an_index = len(row) == width > 1 and is_blank(row[0]) and filled[index] == width - 1
        set_apart = filled[index] < width and filled[index + 1 : index + 2] == [0] and not any(filled[:index])
        if above_an_index or (2 * filled[index] > width and not set_apart):
            break
    _check_is_header(name, head[index:], index + 1)
    return index


def _check_is_header(name: str, rows: Sequence[Row], number: int) -> None:
    """With no header, the first record would be lost. It shows as a "name" that is written like the values below."""
    for place, cell in enumerate(rows[0]):
        if cell and _A_VALUE.fullmatch(cell):
            below = [value for row in rows[1:] if place < len(row) and (value := row[place])]
            if below and all(_A_VALUE.fullmatch(value) for value in below):
                raise UserError(
                    f"{name}, row {number}: {cell!r} looks like a value, not a column's name. "
                    f"Add a row of names, or give --header {number} if this is one."
                )


def under_header(name: str, grid: pl.DataFrame, number: int, stated: bool) -> Sheet:
    """The table in a grid whose first row is the header, and is row `number` of the file."""
    header = grid.row(0)
    body = grid.slice(1)
    repeats_header = pl.all_horizontal(pl.nth(place).eq_missing(cell) for place, cell in enumerate(header))
    if grid.width > 1 and body.select(repeats_header.any()).item():  # files that were joined end to end
        body = body.select(pl.when(~repeats_header).then(pl.all()))
    columns: list[pl.Series] = []
    for place, (cell, column) in enumerate(zip(header, body, strict=True), 1):
        if not is_blank(cell):
            columns.append(column.alias(cell.strip()))
        elif column.str.contains(r"\S").any():
            if columns and not stated:
                raise UserError(
                    f"{name}, row {number}: column {place} has values but no name. "
                    "Name it, remove any rows above the names, or give a table's --header."
                )
            columns.append(column.alias(f"column {place}"))
    check_names(name, [column.name for column in columns])
    return Sheet.of(name, pl.DataFrame(columns), number + 1)


def check_names(name: str, columns: Sequence[str]) -> None:
    """Refuse a name that two columns have."""
    if repeated := [repr(column) for column, count in Counter(columns).items() if count > 1]:
        raise UserError(f"{name} has more than one column named {', '.join(repeated)}. Give each its own name.")

"""`Sheet`, the form in which every reader returns a table, and the names of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from er_core.errors import UserError

HEAD = 100  # rows that are sampled to find the header, and to learn what each column holds
RULE = r"[-=+:|`\s]*"  # the characters of a line that is drawn across a table

Row = Sequence[str | None]


@dataclass(frozen=True)
class Sheet:
    """Named columns of text.

    `rows` has each row's number as a spreadsheet would show it. `notes` are warnings for the user, such as which rows
    were left out. `repeated` has the names that the source gave to more than one column.
    """

    name: str
    cells: pl.DataFrame
    rows: pl.Series
    notes: tuple[str, ...] = ()
    repeated: frozenset[str] = frozenset()

    @classmethod
    def of(cls, name: str, cells: pl.DataFrame, first_row: int = 1) -> "Sheet":
        """Number the rows, and leave out the empty ones."""
        if not cells.width:
            raise empty(name)
        cells = cells.select(pl.when(pl.all() != "").then(pl.all()))
        filled = unnamed(cells.to_series(0)).str.contains(r"\S").fill_null(False)
        if not filled.all():  # the first column mostly settles it
            filled = cells.select(pl.any_horizontal(pl.all().str.contains(r"\S")).fill_null(False)).to_series()
        return cls(name, cells.filter(filled), filled.arg_true() + first_row)

    @classmethod
    def of_columns(cls, name: str, columns: Sequence[pl.Series]) -> "Sheet":
        """As `of`, for columns whose names may repeat."""
        cells = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
        return cls.of(name, cells).with_names([column.name for column in columns])

    def with_names(self, names: Sequence[str]) -> "Sheet":
        """The sheet with these column names, made distinct."""
        cells = pl.DataFrame(dict(zip(distinct_names(names), self.cells, strict=True)))
        repeated = frozenset(name for name, count in Counter(names).items() if count > 1)
        return replace(self, cells=cells, repeated=repeated)

    def noting(self, *notes: str) -> "Sheet":
        """The sheet with these further notes."""
        return replace(self, notes=(*self.notes, *notes))

    def without(self, dropped: pl.Series, what: str | None = None) -> "Sheet":
        """The sheet less the rows where the mask is true. A note calls them `what`, if that is given."""
        if not dropped.any():
            return self
        kept = replace(self, cells=self.cells.filter(~dropped), rows=self.rows.filter(~dropped))
        return kept.noting(f"{self.place(dropped)}: left out as {what}.") if what else kept

    def place(self, at_fault: pl.Series) -> str:
        """The start of a message about the rows where the mask is true."""
        return place(self.name, self.rows.filter(at_fault))

    def find(self, *names: str) -> str | None:
        """The first of these columns that the sheet has, in any case and with a space, hyphen or `_` between words."""
        spelled = {re.sub(r"[ -]", "_", column.casefold()): column for column in sorted(self.cells.columns)}
        return next((spelled[name] for name in names if name in spelled), None)


def place(name: str, rows: pl.Series | list[int]) -> str:
    """The start of a message about these rows of a file."""
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return f"{name}, row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:5]))}{more}"


def empty(name: str) -> UserError:
    """The refusal of a file with nothing in it."""
    return UserError(f"{name} is empty. Give a table with a header and at least one row.")


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat: `address`, `address 2`."""
    taken, seen, distinct = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} {seen[name]}" in taken:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return distinct


def unnamed(column: pl.Series) -> pl.Series:
    """The column without its name, since polars takes a name such as `^a.*$` for a pattern, even on a series."""
    return column.alias("")


def is_blank(cell: str | None) -> bool:
    """Whether a cell looks empty."""
    return not cell or cell.isspace()


def filled_cells(row: Row) -> dict[int, str]:
    """The row's cells that are not blank, by their places and with no space around them."""
    return {place: text for place, cell in enumerate(row) if cell and (text := cell.strip())}


def is_rule(row: Row) -> bool:
    """Whether the row is a line drawn across the table, such as `---,-----` or `+----+----+`."""
    text = " ".join(filter(None, row))
    return bool(re.fullmatch(RULE, text) and re.search("--|==|```", text))

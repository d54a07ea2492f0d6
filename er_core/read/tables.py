"""A user's table, with an id for each row."""

import polars as pl

from er_core.core.records import Table
from er_core.errors import UserError
from er_core.read.frames import Source, name_of, read_sheet
from er_core.read.grid import Sheet, unnamed
from er_core.read.hashes import as_hex, hash_rows, trimmed
from er_core.read.options import ReadOptions


def read_table(source: Source, options: ReadOptions = ReadOptions(), name: str | None = None) -> Table:
    """Read a file, or a polars, pandas or Arrow table.

    The ids are the column that `options.id` names, else `id` in any case, else they are made from content.
    """
    name = name or name_of(source, "the table")
    sheet = read_sheet(source, options, name)
    cells = sheet.cells
    if cells.is_empty():
        raise UserError(f"{name} has no rows. Give a table with a header and at least one row.")
    column = options.id or sheet.find("id")
    if column is None:
        return Table(name, _ids_from_content(cells), cells)
    if column not in cells.columns:
        remedy = "Give --id (for one table alone: --left-id, --right-id or --id NAME=COL) one of"
        raise UserError(f"{name} has no column {column!r}. {remedy}: {', '.join(cells.columns)}.")
    if cells.width == 1:
        raise UserError(f"{name} has only its ids, in {column!r}. Add the columns that describe each record.")
    _check_ids(sheet, column)
    values = pl.DataFrame([other for other in cells if other.name != column])
    return Table(name, cells[column].alias("id"), values, column, cells.get_column_index(column))


def _ids_from_content(cells: pl.DataFrame) -> pl.Series:
    """Each row's hash, followed by 1, 2, 3… to tell identical rows apart."""
    hashes = as_hex(hash_rows(trimmed(cells))).to_frame()
    return hashes.select(id=pl.format("{}-{}", "hash", pl.int_range(1, pl.len() + 1).over("hash"))).to_series()


def _check_ids(sheet: Sheet, column: str) -> None:
    ids = unnamed(sheet.cells[column])
    remedy = "Give each row an id of its own, name another column with --id, or remove the column to have ids made."
    check_filled(sheet, column, remedy)
    if ids.n_unique() < len(ids):
        repeated = ids.filter(ids.is_duplicated()).unique(maintain_order=True)
        others = f", and so are {len(repeated) - 1:,} more" if len(repeated) > 1 else ""
        raise UserError(
            f"{sheet.place(ids == repeated[0])}: the id {repeated[0]!r} in {column!r} is repeated{others}. {remedy}"
        )


def check_filled(sheet: Sheet, column: str, remedy: str) -> None:
    """Refuse a column that has a blank cell."""
    if (blank := ~unnamed(sheet.cells[column]).str.contains(r"\S").fill_null(False)).any():
        raise UserError(f"{sheet.place(blank)}: {column!r} is blank. {remedy}")

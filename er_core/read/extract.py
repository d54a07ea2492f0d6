"""Take the table out of a grid of cells that may also have titles, rules, totals and a footer."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

import polars as pl

from er_core.errors import UserError
from er_core.read.footers import without_footer
from er_core.read.grid import HEAD, RULE, Row, Sheet, filled_cells, is_blank, is_rule, place
from er_core.read.header import NO_HEADER, checked_first_record, checked_header, find_header
from er_core.read.totals import without_totals, without_units


def table_in(name: str, grid: pl.DataFrame, stated: int | None) -> Sheet:
    """The table in a whole grid. `stated` is the user's `--header`."""
    head = grid.head(HEAD).rows()
    index = find_header(name, head, stated)
    return table_below(name, head[:index], grid.slice(index), stated)


def table_below(
    name: str,
    titles: Sequence[Row],
    grid: pl.DataFrame,
    stated: int | None,
    uneven: Container[int] = (),
    check_uneven: Callable[[Sheet], Sheet] = lambda records: records,
) -> Sheet:
    """The table in a grid that starts at the header, below these rows of titles.

    `uneven` has the numbers of the rows that were not written with one cell for each column. Some may prove to be a
    footer, so `check_uneven` is given the records that remain.
    """
    number, has_header = len(titles) + 1, stated != NO_HEADER
    ruled = grid.height > 1 and is_rule(grid.row(1))
    if ruled:  # such a table is padded to line its columns up
        grid = grid.select(pl.all().str.strip_chars())
    header = grid.row(0) if has_header else (None,) * grid.width
    records = _without_rules(Sheet.of(name, grid.slice(has_header), number + has_header), ruled)
    if above := [row for row, cells in enumerate(titles, 1) if filled_cells(cells) and not is_rule(cells)]:
        records = records.noting(f"{place(name, above)}: left out, because the column names are in row {number}.")
    if has_header and grid.width > 1:  # files that were joined end to end, or the pages of a report
        repeats = pl.all_horizontal(pl.nth(at).eq_missing(cell or None) for at, cell in enumerate(header))
        records = records.without(records.cells.select(repeats).to_series())
    records = without_totals(without_units(without_footer(records, uneven)))
    if stated is None:
        records = checked_header(header, number, records)
    elif not has_header:
        records = checked_first_record(records)
    return _named(check_uneven(records), header, number, stated is not None)


def _without_rules(records: Sheet, ruled: bool) -> Sheet:
    """Below a ruled header, any row of dashes is a rule. Elsewhere it takes three in a cell: fewer may mean a blank."""
    cells = records.cells
    drawn = pl.all_horizontal(pl.all().str.contains(f"^{RULE}$").fill_null(True))
    if ruled:
        return records.without(cells.select(drawn).to_series())
    long = pl.all().str.contains("^(?:---|===|```)").fill_null(False)
    # Searching every cell is slow, and a rule starts in the first column or underlines the last rows.
    if cells.width == 1 or not any(any(part.select(long.any()).row(0)) for part in (cells[:, :1], cells.tail(5))):
        return records
    return records.without(cells.select(drawn & pl.any_horizontal(long)).to_series(), "a line of dashes")


def _named(records: Sheet, header: Row, number: int, stated: bool) -> Sheet:
    """The columns that have a name or a value. Only the first may lack a name, unless the header was stated."""
    names: dict[str, str] = {}
    for at, (cell, column) in enumerate(zip(header, records.cells, strict=True), 1):
        if cell and not is_blank(cell):
            names[column.name] = cell.strip()
        elif column.str.contains(r"\S").any():
            if names and not stated:
                raise UserError(
                    f"{records.name}, row {number}: column {at} has values but no name. "
                    f"Name it, or give --header {number} if the names are in this row, or --header 0 if there are none."
                )
            names[column.name] = f"column {at}"
    return replace(records, cells=records.cells.select(list(names))).with_names(list(names.values()))

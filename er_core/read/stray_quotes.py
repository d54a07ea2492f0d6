"""Two stray quotation marks make one valid cell of all the rows between them. This finds such a cell."""

import re

import polars as pl

from er_core.read.grid import HEAD, Row
from er_core.read.value_kinds import ColumnKinds

_LINE_END = r"\r\n|\r|\n"


def swallowing_line(grid: pl.DataFrame, separator: str, spaced: bool, ragged: bool) -> int | None:
    """The line, from 0, of the first row with a cell whose own lines are rows of the table."""
    if grid.width == 1:
        return None
    broken = grid.select(pl.any_horizontal(pl.all().str.contains(r"[\r\n]")).fill_null(False)).to_series()
    if not broken.any():
        return None
    rows, places = grid.filter(broken), broken.arg_true()
    breaks = rows.select(pl.sum_horizontal(pl.all().str.count_matches(_LINE_END))).to_series()
    # Prose puts a space after its separators, or ends a line with one. Rows do not.
    mark = rf"\x{ord(separator):02x}"
    tight = pl.all().str.count_matches(mark if spaced or separator == "\t" else rf"{mark}[^ \r\n]")
    loose = pl.all().str.count_matches(f"{mark} ") * (not spaced and separator != "\t")
    like_rows = pl.all().str.contains(r"[\r\n]") & (tight > loose)
    suspects = rows.select(pl.any_horizontal(like_rows).fill_null(False)).to_series().arg_true()
    kinds = ColumnKinds(grid.filter(~broken).slice(1, HEAD).rows())
    fewest = max(2, (grid.width + 1) // 2) if ragged else grid.width
    found = {at: _whole_rows(rows.row(at), separator, fewest, kinds) for at in suspects}
    # Where many cells have line breaks, one may look like two rows by chance.
    enough = 2 if 2 * sum(count > 1 for count in found.values()) >= len(rows) else 3
    first = next((at for at, count in found.items() if count >= enough), None)
    return None if first is None else places[first] + int(breaks[:first].sum())


def _whole_rows(row: Row, separator: str, fewest: int, kinds: ColumnKinds) -> int:
    """How many of the row's lines would be records if quotation marks meant nothing, or 0 unless most would."""
    cells = [cell if re.search(_LINE_END, cell) else cell.replace(separator, " ") for cell in (c or "" for c in row)]
    lines = [line.split(separator) for line in re.split(_LINE_END, separator.join(cells)) if line.strip()]
    lines[-1] = lines[-1][: len(row)] if not "".join(lines[-1][len(row) :]) else lines[-1]
    whole = sum(fewest <= len(line) <= len(row) and not kinds.clashes(0, line[0]) for line in lines)
    return whole if 3 * whole >= 2 * len(lines) else 0

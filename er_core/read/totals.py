"""Rows of totals and subtotals, and a row of units."""

import math
import re

import polars as pl

from er_core.read.grid import HEAD, Row, Sheet, filled_cells
from er_core.read.value_kinds import ColumnKinds, kind_of

_LABEL = (
    r"(?i)^\s*(?:\*+|(?:.* )?(?:sub-?)?(?:totals?|totale|totaal|totalt|totaux|sum|summe|gesamt|gesamtsumme"
    r"|gesamtergebnis|ergebnis|итого|всего|合计|总计|合計|합계)"
    r"(?: général| general| amount| for .*)?(?: ?\(.*\))? ?:?)\s*$"
)
_STATISTIC = re.compile(r"(?i)(?:average|avg|mean|median|count|min|minimum|max|maximum):?")
_UNIT = r"[(\[][^()\[\]]{1,12}[)\]]|[^\d\s]{1,5}"


def without_totals(sheet: Sheet) -> Sheet:
    """The sheet less a first or last row of totals, and any subtotals and averages that go with it."""
    cells = sheet.cells
    if len(cells) < 3 or cells.width < 2:
        return sheet
    last = len(cells) - 1
    while last > 2 and _STATISTIC.fullmatch(" ".join(_labels(cells.row(last)).values())):
        last -= 1
    places = pl.int_range(len(cells), eager=True)
    for index, rows in ((last, places >= last), (0, places == 0)):
        if (dropped := _totals(cells, cells.row(index), rows)) is not None:
            return sheet.without(dropped, "totals")
    return sheet


def _labels(row: Row) -> dict[int, str]:
    return {place: cell for place, cell in filled_cells(row).items() if kind_of(cell) not in ("number", "blank")}


def _totals(cells: pl.DataFrame, row: Row, dropped: pl.Series) -> pl.Series | None:
    """If the row holds totals, the mask `dropped` with their subtotals added."""
    labels, filled = _labels(row), filled_cells(row)
    if len(labels) > 1:
        return None
    place, label = next(iter(labels.items()), (None, ""))
    says_total = len(label) < 100 and bool(re.match(_LABEL, label))
    kinds = ColumnKinds(cells[1:-1].head(HEAD).rows())
    described = {at for at in range(cells.width) if kinds.usual(at) != "number" and kinds.share(at, "blank") < 0.5}
    lacking = described - set(filled)
    if not says_total and (not lacking or len(lacking) < 2 * len(labels)):
        return None
    if says_total:
        dropped = dropped | _subtotals(cells, lacking, kinds)
    records = cells.filter(~dropped)
    numbers = {at: cell for at, cell in filled.items() if kind_of(cell) == "number"}
    sums = [_is_sum(cell, records.to_series(at)) for at, cell in numbers.items()]
    if not says_total or place is None:  # a number in the first column is an id
        return dropped if sums and all(sums) and 0 not in numbers and len(records) > 2 else None
    # `Total` is also a company, so the label alone is not enough.
    stands_out = kinds.clashes(place, label) and lacking == described - {place}
    counts = str(len(records)) in numbers.values() and 0 not in numbers and bool(lacking)
    adds_up = any(sums) and (len(records) > 2 or bool(lacking))
    return dropped if adds_up or stands_out or counts or re.search(r"(?i)grand total|:$", label) else None


def _subtotals(cells: pl.DataFrame, lacking: set[int], kinds: ColumnKinds) -> pl.Series:
    """The rows that have a total's label and, like the grand total, hardly anything else but numbers."""
    is_label = pl.all().str.contains(_LABEL).fill_null(False)
    words = pl.sum_horizontal(pl.all().str.contains(r"\p{L}").fill_null(False))
    lacks = [pl.nth(place).str.strip_chars().fill_null("") == "" for place in lacking]
    clashes = [pl.nth(place).str.contains(_LABEL) for place in range(cells.width) if kinds.has_pattern(place)]
    says_so = pl.any_horizontal(pl.all().str.contains(r"(?i)^\s*sub-?total"), *lacks, *clashes)
    return cells.select((pl.any_horizontal(is_label) & (words <= 1) & says_so).fill_null(False)).to_series()


def _is_sum(total: str, column: pl.Series) -> bool:
    """Whether the column adds up to the total, with either decimal mark."""
    column = pl.concat([column.drop_nulls(), pl.Series([total])]).str.replace(r"^\s*\((.*)\)\s*$|^(.*)-\s*$", "-$1$2")
    for mark in ".,":
        digits = column.str.replace_all(rf"[^0-9{mark}-]", "").str.replace(",", ".", literal=True)
        numbers = digits.cast(pl.Float64, strict=False)
        parts, stated = numbers[:-1].drop_nulls(), numbers[-1]
        if stated and (parts != 0).sum() > 1 and math.isclose(parts.sum(), stated, rel_tol=1e-9, abs_tol=0.011):
            return True
    return False


def without_units(sheet: Sheet) -> Sheet:
    """The sheet less a first row that has nothing but units, such as `kg` or `(EUR)`, above columns of numbers."""
    rows = sheet.cells.head(HEAD).rows()
    if len(rows) < 3 or len(rows[0]) < 2:
        return sheet
    cells, kinds = filled_cells(rows[0]), ColumnKinds(rows[1:])
    units = {place for place, cell in cells.items() if kind_of(cell) != "blank" or kinds.has_pattern(place)}
    for place in units:
        bracketed = cells[place][0] in "(["
        if not re.fullmatch(_UNIT, cells[place]) or not (bracketed or kinds.share(place, "number") > 0.5):
            return sheet
    # An id such as `abc` among numbers is no unit, and nor is a lone `(none)`.
    if not any(place and kinds.usual(place) == "number" for place in units):
        return sheet
    return sheet.without(pl.int_range(len(sheet.cells), eager=True) == 0, "units")

"""The lines that a report or a database client prints below a table."""

import re
from collections.abc import Container, Sequence

import polars as pl

from er_core.read.grid import HEAD, Row, Sheet, filled_cells
from er_core.read.value_kinds import ColumnKinds

_LONGEST = 30  # rows in a footer
_ROWS = r"(?:rows?|records?|lines?|row\(s\)|record\(s\)|zeilen?|lignes?|filas?)"
# What a database client prints. No record is like it, even in a table of one column.
_STATUS = re.compile(
    rf"\(\d[\d,. ]* {_ROWS}(?: [\w()]+)?\)|\d[\d,.]* {_ROWS} (?:selected|affected|returned|exported|in set|fetched)\b.*"
    r"|completion time: \d.*|time: [\d.,]+ ms.*",
    re.IGNORECASE,
)
# These end a table even with no empty row above them, if the rest of their row is empty.
_CLOSING = re.compile(
    rf"(?:total|number of) {_ROWS}:? \d[\d,.]*|(?:{_ROWS}|total|count)(?: count)?: \d[\d,.]*|\d[\d,.]* {_ROWS}|eof"
    r"|\W*end of (?:report|file|data|list|statement|export)\W*|page \d+(?: of |/)\d+|trailer \d+"
    r"|(?:# |report )?(?:generated|exported|printed|downloaded)\b.*(?:\d{4}|\d[/.:]\d\d).*",
    re.IGNORECASE,
)
# These might be values, so they count only after an empty row, or in a row with too few cells.
_REMARK = re.compile(
    r"[#*©]|copyright\b|confidential\b|page \d|(?:report )?(?:generated|exported|printed|downloaded)\b"
    r"|(?:applied )?filters?\b|(?:notes?|sources?|disclaimer)\s*:|[^:]{1,30}:(?:$| \d)",
    re.IGNORECASE,
)


def without_footer(sheet: Sheet, uneven: Container[int]) -> Sheet:
    """The sheet less its footer. `uneven` has the numbers of the rows that were not written with a cell a column.

    Going up from the last row, a footer grows by any row that cannot be a record, and by any block of sparse rows
    that an empty row sets apart and that has a remark in it.
    """
    first = max(len(sheet.cells) - _LONGEST, 1)
    rows, numbers = sheet.cells[first:].rows(), sheet.rows[first - 1 :].to_list()
    head = sheet.cells[:-1].head(HEAD).rows()
    sample = [row for row in head if not _is_sparse(row)]
    kinds = ColumnKinds(sample)
    ragged = any(number in uneven for number, row in zip(sheet.rows, head, strict=False) if not _is_sparse(row))
    start, remarked = len(rows), False
    for index in reversed(range(len(rows))):
        row, cells, is_uneven = rows[index], filled_cells(rows[index]), numbers[index + 1] in uneven
        text, (place, cell) = " ".join(cells.values()), next(iter(cells.items()))
        may_be_footer = len(row) > 1 and (is_uneven or _is_sparse(row))
        clashes = kinds.clashes(place, cell) and " " in cell
        worded = bool(_REMARK.match(text)) and not kinds.fits(place, cell) and _is_foreign(place, sample)
        certain = bool(_STATUS.fullmatch(text)) or (
            may_be_footer and bool(_CLOSING.fullmatch(text) or (worded and is_uneven) or (clashes and len(cells) == 1))
        )
        if not (
            certain or (may_be_footer and (worded or clashes or (len(cells) == 1 and not kinds.fits(place, cell))))
        ):
            break
        remarked |= certain or worded or clashes
        if certain and start == index + 1:
            start, remarked = index, numbers[index + 1] - numbers[index] == 1
        elif numbers[index + 1] - numbers[index] > 1:
            lone_cells = not ragged and len(row) > 2 and all(n in uneven for n in numbers[index + 1 : start + 1])
            if not (remarked or lone_cells):
                break
            start, remarked = index, False
    return sheet.without(pl.int_range(len(sheet.cells), eager=True) >= first + start, "a footer")


def _is_sparse(row: Row) -> bool:
    return 2 * len(filled_cells(row)) <= len(row)


def _is_foreign(place: int, sample: Sequence[Row]) -> bool:
    """Whether none of the column's own values is worded as a remark, as `#12` or `Filter, oil` would be."""
    return not any(_REMARK.match(row[place] or "") for row in sample)

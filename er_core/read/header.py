"""Find the row of column names, and check that it is not a record."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import polars as pl

from er_core.errors import UserError
from er_core.read.grid import HEAD, Row, Sheet, empty, filled_cells, is_blank, is_rule
from er_core.read.value_kinds import ColumnKinds, kind_of

NO_HEADER = 0
_NAME_WORDS = frozenset(Path(__file__).with_name("column_words.txt").read_text(encoding="utf-8").split())
_A_VALUE = re.compile(r"[-+(]?\d[\d\s.,:/()-]*|\S+@\S+\.\w+")


def find_header(name: str, head: Sequence[Row], stated: int | None) -> int:
    """The index of the header among the first rows, or of the first record if `stated` is `NO_HEADER`.

    Unless stated, it is the first row that is more than half as full as the fullest, and is not part of a title.
    """
    filled = [0 if is_rule(row) else len(filled_cells(row)) for row in head]
    if not any(filled):
        raise empty(name)
    if stated == NO_HEADER:
        return next(index for index, count in enumerate(filled) if count)
    if stated is not None:
        if not (1 <= stated <= len(head) and filled[stated - 1]):
            raise UserError(f"{name} has no column names in row {stated}. Give --header the row that holds them.")
        return stated - 1
    lengths = Counter(len(row) for row, count in zip(head, filled, strict=True) if count > 1)
    # One long line of prose, cut at its commas, does not set the table's width.
    odd = {length for length, rows in lengths.items() if rows == 1 and max(lengths.values()) > 2}
    width = max(count for row, count in zip(head, filled, strict=True) if len(row) not in odd)
    for index, row in enumerate(head):
        above_an_index = len(row) == width > 1 and is_blank(row[0]) and filled[index] == width - 1
        if above_an_index or (2 * filled[index] > width and not _is_title(head[index:], filled[index:], width)):
            return index
    return filled.index(width)


def _is_title(rows: Sequence[Row], filled: Sequence[int], width: int) -> bool:
    """Whether the first row is a detail such as `Account:,1234`, or is in a block set apart above a wider header."""
    cells = list(filled_cells(rows[0]).values())
    if len(cells) == 2 and cells[0].endswith(":") and not cells[1].endswith(":"):
        return True
    gap = next((index for index, row in enumerate(rows) if not filled_cells(row)), None)
    below = next((index for index in range(gap or 0, len(rows)) if filled[index]), None)
    if gap is None or below is None or max(filled[:gap]) >= width:
        return False
    all_words = all(kind_of(cell) == "text" for cell in filled_cells(rows[below]).values())
    return gap == 1 or (all_words and filled[below] > max(filled[:gap]) and max(filled[below + 1 :], default=0) > 1)


def checked_header(header: Row, number: int, records: Sheet) -> Sheet:
    """Refuse a header that is more like the records than like names: with no header, the first record would be lost.

    Where nothing shows which it is, the sheet gets a note.
    """
    cells, sample = filled_cells(header), records.cells.head(HEAD).rows()
    if not sample:
        return records
    kinds, where = ColumnKinds(sample), f"{records.name}, row {number}"
    remedy = f"Give --header 0 if the table has no row of names, or --header {number} if this is one."
    below = {place: [value.strip() for row in sample if not is_blank(value := row[place])] for place in cells}
    for place, cell in cells.items():
        if _A_VALUE.fullmatch(cell) and below[place] and all(map(_A_VALUE.fullmatch, below[place])):
            raise UserError(f"{where}: {cell!r} looks like a value, not a column's name. {remedy}")
    if len(set(cells.values())) < len(cells) and _starts_with_names(sample):
        raise UserError(
            f"{where}: the column names seem to take two rows. Give --header the one to use, such as {records.rows[0]}."
        )
    names, values = _votes(cells, kinds, records.cells)
    alike = not names and not _differs_in_case(cells, below)
    if alike:
        values += [cell for place, cell in cells.items() if _is_phrase_like(cell, below[place])]
    if len(values) > len(names):
        raise UserError(f"{where}: {values[0]!r} looks like a value, not a column's name. {remedy}")
    return (
        records.noting(f"{where}: taken as the column names. If it is a record, give --header 0.") if alike else records
    )


def checked_first_record(records: Sheet) -> Sheet:
    """For a table that is said to have no header: the sheet, with a note if it seems to have one."""
    sample = records.cells.head(HEAD).rows()
    if not (sample and _starts_with_names(sample)):
        return records
    return records.noting(
        f"{records.name}, row {records.rows[0]}: these look like names, but --header 0 makes them a record."
    )


def _votes(cells: dict[int, str], kinds: ColumnKinds, records: pl.DataFrame) -> tuple[list[str], list[str]]:
    """The cells that look like names, and those that look like the values below them."""
    numbered = _numbered(list(cells.values()))
    names, values, unsure = [], [], {}
    for place, cell in cells.items():
        is_prose = kinds.usual(place) == "code" and cell.count(" ") > 5  # most descriptions have a digit, but not all
        if (kinds.clashes(place, cell) and not is_prose) or cell in numbered:
            names.append(cell)
        elif kinds.fits(place, cell) and not _is_name(cell) and _is_no_acronym(cell, records.to_series(place)):
            values.append(cell)
        else:
            unsure[place] = cell
    for place, cell in unsure.items():
        # Searching whole columns is slow, and is needless once a name has shown and no value has.
        recurs = (values or not names) and records.to_series(place).str.strip_chars().eq(cell).any()
        if _is_name(cell) and not recurs:
            names.append(cell)
        elif recurs and not _is_name(cell):
            values.append(cell)
    return names, values


def _is_no_acronym(cell: str, column: pl.Series) -> bool:
    """Whether a cell with a digit is a value such as `1 High St` or `AB-1234`, and not a name such as `CO2`."""
    if kind_of(cell) != "code" or cell[0].isdigit():
        return True
    return bool(re.search(r"\d\d|\s\d", cell)) and (" " in cell or len(cell) in column.head(HEAD).str.len_chars())


def _numbered(cells: Sequence[str]) -> set[str]:
    """The cells that count up from their neighbours, as in `V1, V2` or `2020, 2021`."""
    counted: set[str] = set()
    for pair in pairwise(cells):
        first, second = (re.fullmatch(r"(\D*)(\d{1,4})", cell) for cell in pair)
        if first and second and first[1] == second[1] and int(first[2]) + 1 == int(second[2]):
            counted.update(pair)
    return counted


def _words(cell: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).casefold())
    return [word[:-1] if word.endswith("s") and word[:-1] in _NAME_WORDS else word for word in words]


def _is_name(cell: str) -> bool:
    """Whether the cell is in snake case, or is made of words that columns are often called by."""
    if not 0 < len(words := _words(cell)) <= 5 or cell[0].isdigit() or "@" in cell:
        return False
    return bool(re.fullmatch(r"\w+_\w+", cell)) or words[-1] in ("name", "id") or set(words) <= _NAME_WORDS


def _is_phrase_like(cell: str, values: Sequence[str]) -> bool:
    """Whether the cell is several words, as most values are, and has none that only a column's name would have."""
    words, phrases = _words(cell), {value for value in values if " " in value}
    return (
        " " in cell
        and len(words) > 1
        and 2 * len(phrases) > len(values)
        and set(words) & _NAME_WORDS <= set(_words(" ".join(values)))
    )


def _differs_in_case(cells: dict[int, str], below: dict[int, list[str]]) -> bool:
    """Whether the row is all in lower or all in upper case, and some column is never so."""
    return any(
        in_case(" ".join(cells.values()))
        and any(in_case(cells[at]) and not any(map(in_case, below[at])) for at in cells)
        for in_case in (str.islower, str.isupper)
    )


def _starts_with_names(rows: Sequence[Row]) -> bool:
    """Whether the first row is all words, above columns that are not."""
    cells, kinds = filled_cells(rows[0]), ColumnKinds(rows[1:])
    votes = Counter(kinds.clashes(place, cell) or _is_name(cell) for place, cell in cells.items())
    return votes[True] >= max(votes[False], 2) and all(kind_of(cell) == "text" for cell in cells.values())

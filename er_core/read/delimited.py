"""CSV and its relatives."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import polars as pl

from er_core.errors import UserError
from er_core.read.grid import HEAD, Sheet, find_header, is_blank, under_header
from er_core.read.limits import MAX_CELL, cell_too_long, check_width
from er_core.read.options import ReadOptions

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"


def read_delimited(name: str, text: str, options: ReadOptions) -> Sheet:
    """The table in a text. A row with more or fewer cells than the header is refused: its values may be astray."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CELL))
    start = text[: 2**16 if text.count("\n", 0, 2**16) > HEAD else 2 * MAX_CELL]
    separator = _stated_separator(name, options.separator) if options.separator else _find_separator(start)
    head = _head(start, separator)
    check_width(name, max(map(len, head), default=0))
    index = find_header(name, head, options.header)
    header = head[index]
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    grid = _parse_clean(text, separator, len(header)) if index == 0 and not spaced else None
    if grid is None:
        grid = _parse_untidy(name, text, separator, index, spaced)
    return under_header(name, grid, index + 1, options.header is not None)


def _stated_separator(name: str, stated: str) -> str:
    separator = "\t" if stated in ("tab", r"\t") else stated
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise UserError(f"{name}: {stated!r} cannot separate cells. Give --separator one plain character, or 'tab'.")
    return separator


def _head(start: str, separator: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(start, newline=""), delimiter=separator), HEAD))


def _find_separator(start: str) -> str:
    """The separator that cuts the greatest share of the rows into one number of cells, from the earliest row on."""
    scores = {_NO_SEPARATOR: (0.0, 0, 1)}
    for separator in _SEPARATORS:
        rows = [row for row in _head(start, separator) if row]
        # In a single column of prose, commas are followed by a space and the header has none.
        tight = sum(any(not cell.startswith(" ") for cell in row[1:]) for row in rows)
        if rows and (len(rows[0]) > 1 or 3 * tight >= len(rows)):
            widths = [len(row) for row in rows]
            count, width = max((count, width) for width, count in Counter(widths).items() if width > 1)
            scores[separator] = count / len(rows), -widths.index(width), width
    return max(scores, key=scores.__getitem__)


def _parse_clean(text: str, separator: str, width: int) -> pl.DataFrame | None:
    """The whole grid in one quick call, or None unless every row is well formed and as wide as the header."""
    # Unchecked, polars would pad a short row, and run rows together after a stray quotation mark.
    mark = rf"\x{ord(separator):02x}"
    cell = rf'(?:[^"\r\n{mark}]*|"(?:[^"]|"")*")'
    row = f"{cell}(?:{mark}{cell}){{{width - 1}}}"
    if not pl.Series([text]).str.contains(rf"\A{row}(?:\r?\n(?:{row})?)*\z", strict=False).item():
        return None
    return pl.read_csv(text.encode(), has_header=False, separator=separator, infer_schema=False)


def _parse_untidy(name: str, text: str, separator: str, skipped: int, spaced: bool) -> pl.DataFrame:
    """The grid from the header down, row by row, so that a fault can be named by its line."""
    rows = _rows(name, text, separator, skipped, spaced)
    _, header = next(rows)
    width = len(header)
    named = max(place for place, cell in enumerate(header, 1) if not is_blank(cell))
    grid: list[list[str]] = [header]
    usual = None
    for line, row in rows:
        if is_blank("".join(row)):
            grid.append([""] * width)
            continue
        # A separator may end every row, or the header alone. One that ends only some rows may hide a split cell.
        usual = usual or (len(row) if len(row) >= named and is_blank("".join(row[width:])) else width)
        if len(row) != usual or not is_blank("".join(row[width:])):
            raise UserError(
                f"{name}, line {line}: the row has {len(row)} cells, where {usual} were expected. Mend or remove it, "
                f"and put a cell that holds {separator!r} in quotation marks. If the header is not row {skipped + 1}, "
                "give --header; if the separator is another, give --separator."
            )
        grid.append(row if usual == width else [*row, *[""] * width][:width])
    return pl.DataFrame(grid, schema={str(place): pl.String for place in range(width)}, orient="row")


def _rows(name: str, text: str, separator: str, skipped: int, spaced: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row after the skipped ones, with the line on which it starts."""
    lines = io.StringIO(text, newline="")
    titles = csv.reader(lines, delimiter=separator)
    for _ in range(skipped):
        next(titles)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    line = titles.line_num + 1
    try:
        for row in reader:
            yield line, row
            line = titles.line_num + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise cell_too_long(f"{name}, line {line}") from None
        raise UserError(
            f"{name}, line {line}: a quotation mark opens a cell and does not close at its end. "
            'Put the whole cell in quotation marks, and write each one inside it twice ("").'
        ) from None

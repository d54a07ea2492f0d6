"""CSV, TSV and other text whose cells are separated by one character."""

import csv
import io
from collections import Counter
from dataclasses import dataclass, replace

import polars as pl

from er_core.errors import UserError
from er_core.read.extract import table_below
from er_core.read.fixed_width import read_ruled, refuse_fixed_width
from er_core.read.grid import HEAD, Sheet, filled_cells, is_blank, is_rule
from er_core.read.header import NO_HEADER, find_header
from er_core.read.limits import MAX_CELL, cell_too_long, check_width
from er_core.read.options import ReadOptions
from er_core.read.ragged import Ragged, Written
from er_core.read.separators import choose_separator, first_rows
from er_core.read.stray_quotes import swallowing_line


@dataclass(frozen=True)
class _Dialect:
    """`spaced`: a space follows each separator. `quoted`: quotation marks enclose cells, and are not mere text."""

    separator: str
    width: int
    spaced: bool
    quoted: bool = True


class _QuoteError(UserError):
    """A quotation mark that does not enclose one cell."""


def read_delimited(name: str, text: str, options: ReadOptions) -> Sheet:
    """The table in a text."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CELL))
    start = text[: 2**16 if text.count("\n", 0, 2**16) > HEAD else 2 * MAX_CELL]
    if not options.separator and (sheet := read_ruled(name, text, start)):
        return sheet
    separator = choose_separator(name, start, options.separator)
    if not options.separator:
        refuse_fixed_width(name, start, separator)
    head = first_rows(start, separator)
    check_width(name, widest := max(map(len, head), default=0))
    index = find_header(name, head, options.header)
    header = head[index]
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    dialect = _Dialect(separator, widest if options.header == NO_HEADER else len(header), spaced)
    if len(head) > index + 1 and is_rule(head[index + 1]) and separator == "|":
        _refuse_wrapped_cells(name, text)
    try:
        return _table(name, text, head[:index], dialect, options.header)
    except _QuoteError as error:
        # Databases write these two kinds of file with no quoting, so their quotation marks are part of the values.
        if separator in "\t|" and _lines_are_even(text, index, dialect):
            sheet = _table(name, text, head[:index], replace(dialect, quoted=False), options.header)
            return sheet.noting(f"{name}: its quotation marks do not enclose cells, so they are kept in the values.")
        raise UserError(*error.args) from None


def _table(name: str, text: str, titles: list[list[str]], dialect: _Dialect, stated: int | None) -> Sheet:
    line, text = _after_titles(text, len(titles), dialect.separator)
    grid, rest = _parse_clean(text, dialect)
    uneven: dict[int, Written] = {}
    expected = dialect.width
    if rest:
        rows, written = _parse_untidy(name, rest, line + text.count("\n", 0, len(text) - len(rest)), dialect)
        first, grid = len(titles) + len(grid) + 1, pl.concat([grid, rows])
        expected = _usual_length(grid, written, first == len(titles) + 1)
        uneven = {n: row for n, row in enumerate(written, first) if row and (row.cells != expected or row.overflows)}
    # A program that quotes the header leaves no stray marks.
    may_stray = dialect.quoted and '"' in text and not text.startswith('"')
    if may_stray and (rest or text.count("\n") + (not text.endswith("\n")) > len(grid)):
        ragged = sum(row.cells < expected for row in uneven.values()) > len(grid) / 10
        if (stray := swallowing_line(grid, dialect.separator, dialect.spaced, ragged)) is not None:
            raise _QuoteError(
                f"{name}, line {line + stray}: a quotation mark opens a cell that takes in the rows below it. "
                'Remove the mark, or put the whole cell in quotation marks and write each one inside it twice ("").'
            )
    remedy = (
        f"Mend or remove it, and put a cell that holds {dialect.separator!r} in quotation marks. "
        f"If the header is not row {len(titles) + 1}, give --header; if the separator is another, give --separator."
    )
    return table_below(name, titles, grid, stated, uneven, Ragged(uneven, expected, remedy).checked)


def _after_titles(text: str, titles: int, separator: str) -> tuple[int, str]:
    """The number of the line after this many rows, and the text from there on."""
    start = io.StringIO(text[: 2 * MAX_CELL] if titles else "", newline="")
    reader = csv.reader(start, delimiter=separator)
    for _ in range(titles):
        next(reader)
    return reader.line_num + 1, text[start.tell() :]


def _parse_clean(text: str, dialect: _Dialect) -> tuple[pl.DataFrame, str]:
    """The first rows, for as long as they are well formed and as wide as the header, and the text that is left."""
    # Unchecked, polars would pad a short row, and run rows together after a stray quotation mark.
    mark = rf"\x{ord(dialect.separator):02x}"
    cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{mark}]*)' if dialect.quoted else rf"[^\r\n{mark}]*"
    row = rf"{cell}(?:{mark}{cell}){{{dialect.width - 1}}}"
    schema = dict.fromkeys(map(str, range(dialect.width)), pl.String)
    clean, data = rf"\A(?:(?:\r?\n)*{row}(?:\r?\n|\z))*", text.encode()
    try:
        rest = text if dialect.spaced else pl.Series([data]).cast(pl.String).str.replace(clean, "").item()
    except pl.exceptions.ComputeError:  # the pattern for a very wide table is too large
        rest = text
    if len(rest) == len(text):
        return pl.DataFrame(schema=schema), text
    data, quote = data[: len(data) - len(rest.encode())], '"' if dialect.quoted else None
    grid = pl.read_csv(data, has_header=False, separator=dialect.separator, quote_char=quote, infer_schema=False)
    grid.columns = list(schema)
    return grid, rest


def _parse_untidy(name: str, text: str, line: int, dialect: _Dialect) -> tuple[pl.DataFrame, list[Written | None]]:
    """Rows one by one, fitted to the header's width, and how each that is not empty was written."""
    width, first_line = dialect.width, line
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=dialect.separator,
        skipinitialspace=dialect.spaced,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        strict=True,
    )
    rows: list[list[str]] = []
    written: list[Written | None] = []
    try:
        for row in reader:
            overflows = len(row) > width and not is_blank("".join(row[width:]))
            written.append(None if is_blank("".join(row)) else Written(line, len(row), overflows))
            if overflows:
                row[width - 1] = dialect.separator.join(row[width - 1 :])
            rows.append(row if len(row) == width else [*row, *[""] * width][:width])
            line = first_line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise cell_too_long(f"{name}, line {line}") from None
        raise _QuoteError(
            f"{name}, line {line}: a quotation mark opens a cell and does not close at its end. "
            'Put the whole cell in quotation marks, and write each one inside it twice ("").'
        ) from None
    return pl.DataFrame(rows, schema=dict.fromkeys(map(str, range(width)), pl.String), orient="row"), written


def _usual_length(grid: pl.DataFrame, written: list[Written | None], with_header: bool) -> int:
    """How many cells a whole row has. A separator may end every row, or the header alone."""
    named = max(filled_cells(grid.row(0))) + 1
    lengths = Counter(row.cells for row in written[with_header:] if row and not row.overflows)
    lengths[grid.width] += len(grid) - len(written) - (not with_header)
    length, count = lengths.most_common(1)[0]
    return length if length >= named and 2 * count > lengths.total() else grid.width


def _lines_are_even(text: str, titles: int, dialect: _Dialect) -> bool:
    """Whether every line with a separator has one cell for each column, if quotation marks mean nothing."""
    _, text = _after_titles(text, titles, dialect.separator)
    counts = pl.Series([text]).str.split("\n").explode().str.count_matches(dialect.separator, literal=True)
    return not text.startswith('"') and counts.is_in([0, dialect.width - 1]).all()


def _refuse_wrapped_cells(name: str, text: str) -> None:
    """psql prints a value with a line break on several lines, and ends all but the last with `+`."""
    lines = pl.Series([text]).str.split("\n").explode()
    wrapped = lines.str.contains(r"^ .*(?:\+\||\+\r?$)") & lines.shift(-1).str.contains(r"^ +\||\| *\r?$")
    if wrapped.any():
        raise UserError(
            f"{name}, line {wrapped.arg_true()[0] + 1}: a value goes on in the next line. Export it with psql --csv."
        )

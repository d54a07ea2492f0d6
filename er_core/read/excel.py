"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib

import fastexcel
import polars as pl

from er_core.errors import UserError
from er_core.read.grid import HEAD, Sheet, find_header, under_header
from er_core.read.limits import check_expansion, check_width, expands_too_far
from er_core.read.options import ReadOptions

_CELL = 32  # bytes that the library needs for each cell of a sheet's rectangle, filled or not
_STRINGS = "xl/sharedStrings.xml"


def read_workbook(name: str, data: bytes, options: ReadOptions) -> Sheet:
    """The table on the chosen sheet, or on the only visible one that holds anything."""
    try:
        if data.startswith(b"PK"):
            _check_size(name, data)
        sheet = _choose(name, fastexcel.read_excel(data), options.sheet)
        check_width(name, sheet.width)
        grid = pl.DataFrame(sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error):
        raise UserError(
            f"{name} is not a workbook that can be opened. Unzip it if it is an archive, "
            "remove its password if it has one, or save it again as .xlsx or CSV."
        ) from None
    grid = grid.select(pl.all().str.strip_suffix(" 00:00:00"))  # Excel has no dates without a time
    index = find_header(name, grid.head(HEAD).rows(), options.header)
    return under_header(name, grid.slice(index), index + 1, options.header is not None)


def _check_size(name: str, data: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_expansion(name, len(data), sum(part.file_size for part in archive.filelist))
    sheets = list(filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()))
    if _STRINGS in archive.namelist():
        _check_repeats(name, len(data), archive, sheets)
    for part in sheets:
        with archive.open(part) as file:
            start = file.read(4096)
            stated = re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start)
            if stated and not expands_too_far(len(data), _CELL * _area(stated)):
                continue
            # The stated size counts cells that are only formatted, which cost nothing.
            filled = re.findall(rb'<c r="([A-Z]+)(\d+)"[^/>]*>', start + file.read())
        if filled and expands_too_far(len(data), _CELL * _area(filled)):
            raise UserError(
                f"{name} has cells far from the rest, as far as {b''.join(filled[-1]).decode()}. "
                "Delete them, or save the table as CSV."
            )


def _check_repeats(name: str, packed: int, archive: zipfile.ZipFile, sheets: list[str]) -> None:
    """A workbook holds a text once, and the library makes a copy for each cell that has it."""
    sizes = dict(enumerate(map(len, archive.read(_STRINGS).split(b"</si>"))))
    most_cells = sum(archive.getinfo(part).file_size for part in sheets) // len('<c t="s"><v>0</v></c>')
    if expands_too_far(packed, max(sizes.values()) * most_cells):
        used = (found[1] for part in sheets for found in re.finditer(rb't="s"[^>]*><v>(\d+)', archive.read(part)))
        check_expansion(name, packed, sum(sizes.get(int(number), 0) for number in used))


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """The size of the rectangle from A1 that holds these cells, each given by its letters and its row."""
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column))
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
    return width * max(int(row) for _, row in cells)


def _choose(name: str, book: fastexcel.ExcelReader, chosen: str | None) -> fastexcel.ExcelSheet:
    if chosen is not None and chosen not in book.sheet_names:
        raise UserError(f"{name} has no sheet {chosen!r}. Give --sheet one of: {', '.join(book.sheet_names)}.")
    titles = book.sheet_names if chosen is None else [chosen]
    sheets = [book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in titles]
    filled = [sheet for sheet in sheets if sheet.width and sheet.visible == "visible"]
    if len(filled) > 1:
        raise UserError(f"{name} has several sheets. Give --sheet one of: {', '.join(s.name for s in filled)}.")
    return (filled or sheets)[0]

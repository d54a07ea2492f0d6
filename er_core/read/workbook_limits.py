"""Refuse a workbook that would fill the memory, before the library opens it."""

import re
import zipfile

from er_core.errors import UserError
from er_core.read.cell_formats import column_number
from er_core.read.limits import check_expansion, expands_too_far

_CELL = 32  # bytes that the library needs for each cell of a sheet's rectangle, filled or not
_STRINGS = "xl/sharedStrings.xml"


def check_size(name: str, archive: zipfile.ZipFile, size: int) -> None:
    """Check the workbook's unpacked size, its repeated texts and the area of its sheets against its `size` on disk."""
    check_expansion(name, size, sum(part.file_size for part in archive.filelist))
    sheets = list(filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()))
    if _STRINGS in archive.namelist():
        _check_repeats(name, size, archive, sheets)
    for part in sheets:
        with archive.open(part) as file:
            start = file.read(4096)
            stated = re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start)
            if stated and not expands_too_far(size, _CELL * _area(stated)):
                continue
            # The stated size counts cells that are only formatted, which cost nothing.
            filled = re.findall(rb'<c r="([A-Z]+)(\d+)"[^/>]*>', start + file.read())
        if filled and expands_too_far(size, _CELL * _area(filled)):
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
    return column_number(letters.decode()) * max(int(row) for _, row in cells)

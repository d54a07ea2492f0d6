"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib

import fastexcel
import polars as pl

from er_core.errors import UserError
from er_core.read.cell_formats import NO_FORMATS, cell_formats, sheet_xml
from er_core.read.extract import table_in
from er_core.read.grid import Sheet
from er_core.read.limits import check_width
from er_core.read.number_formats import decimal_text, formatter, is_time
from er_core.read.options import ReadOptions
from er_core.read.workbook_limits import check_size

_NOTES_ROWS = 20  # a sheet of one column and no more rows than this, beside a real table, holds notes
_UNCALCULATED = r'<c r="([A-Z]+\d+)"(?: s="\d+")?(?: t="n")?><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'


def read_workbook(name: str, data: bytes, size: int, options: ReadOptions) -> Sheet:
    """The table on the chosen sheet, or on the only visible one that holds a table. `size` is the file's on disk."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            check_size(name, archive, size)
        book = fastexcel.read_excel(data)
        sheet, notes = _choose(name, book, options.sheet)
        check_width(name, sheet.width)
        try:
            formats = cell_formats(data, sheet.name)
            if archive and "xl/workbook.xml" in archive.namelist():
                notes += _uncalculated(name, sheet_xml(archive, sheet.name))
        except Exception:  # these readers are stricter than that of the values, and xlrd raises errors of every kind
            formats = NO_FORMATS
            notes.append(f"{name}: its number formats cannot be read, so leading zeros may be lost. Save it again.")
        grid = _as_shown(book, sheet, formats)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error):
        raise UserError(
            f"{name} is not a workbook that can be opened. Remove its password if it has one, "
            "or save it again as .xlsx or CSV."
        ) from None
    return table_in(name, grid, options.header).noting(*notes)


def _choose(name: str, book: fastexcel.ExcelReader, chosen: str | None) -> tuple[fastexcel.ExcelSheet, list[str]]:
    if chosen is not None and chosen not in book.sheet_names:
        raise UserError(f"{name} has no sheet {chosen!r}. Give --sheet one of: {', '.join(book.sheet_names)}.")
    titles = book.sheet_names if chosen is None else [chosen]
    sheets = [book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in titles]
    filled = [sheet for sheet in sheets if sheet.width and sheet.visible == "visible"]
    if len(filled) < 2:
        return (filled or sheets)[0], []
    tables = [sheet for sheet in filled if sheet.width > 1 or sheet.height > _NOTES_ROWS]
    others = ", ".join(sheet.name for sheet in filled if sheet not in tables)
    if len(tables) != 1:
        raise UserError(f"{name} has several sheets. Give --sheet one of: {', '.join(s.name for s in filled)}.")
    return tables[0], [f"{name}: the sheet {tables[0].name} was read, and not {others}. --sheet chooses another."]


def _as_shown(book: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet, formats: pl.DataFrame) -> pl.DataFrame:
    """The library's text has nine decimals at most and knows no formats, so such cells are written again."""

    def values(kind: fastexcel.DType) -> pl.DataFrame:
        return pl.DataFrame(book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes=kind))

    texts = pl.DataFrame(sheet)
    if not texts.width:
        return texts
    numbers = values("float")
    if any(map(is_time, formats["code"].unique())):
        days = values("duration").select(pl.all().dt.total_milliseconds() / 86_400_000)
        numbers = pl.DataFrame([number.fill_null(day) for number, day in zip(numbers, days, strict=True)])
    columns = []
    for text, number, info in zip(texts, numbers, sheet.selected_columns, strict=True):
        # A spreadsheet gives every date a time, and every time a date.
        text = text.str.replace(r"^1899-12-3[01] (\d\d:\d\d:\d\d[.\d]*)$|^(\d{4}-\d\d-\d\d) 00:00:00$", "$1$2")
        columns.append(_formatted(_unrounded(text, number), number, formats.filter(column=info.absolute_index)))
    return pl.DataFrame(columns)


def _unrounded(text: pl.Series, number: pl.Series) -> pl.Series:
    """The column with all the digits of each number, but not the noise that leaves 0.1 + 0.2 just above 0.3."""
    rounded = text.cast(pl.Float64, strict=False)
    lost = (number - rounded).abs()
    short = text.str.contains(r"^-?\d+(?:\.\d{1,4})?$") & (rounded != 0)
    noise = short & (lost < 1e-10) & (number.cast(pl.String).str.count_matches(r"\d") >= 15)
    rows = ((lost > 9e-16 * number.abs()) & ~noise & number.is_finite()).arg_true()
    return text.scatter(rows, [decimal_text(value) for value in number.gather(rows)]) if len(rows) else text


def _formatted(text: pl.Series, number: pl.Series, formats: pl.DataFrame) -> pl.Series:
    for (code,), cells in formats.filter(pl.col("row") < len(text)).group_by("code"):
        rows, show = cells["row"], formatter(code)
        values = number.gather(rows)
        if show and len(distinct := values.filter(values.is_finite()).unique()):
            shown = pl.Series([show(value) for value in distinct], dtype=pl.String)
            text = text.scatter(rows, values.replace_strict(distinct, shown, default=None).fill_null(text.gather(rows)))
    return text


def _uncalculated(name: str, xml: str) -> list[str]:
    """A program may write formulas without their results, which only a spreadsheet works out."""
    if "</f>" not in xml or not (cell := re.search(_UNCALCULATED, xml)):
        return []
    return [f"{name}: formulas such as that in {cell[1]} have no result, and are blank. Open it and save it again."]

"""The number format of each cell in a sheet, which the library that reads the values does not give."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

import polars as pl

from er_core.read.number_formats import formatter

_SCHEMA = {"row": pl.Int64, "column": pl.Int64, "code": pl.String}
NO_FORMATS = pl.DataFrame(schema=_SCHEMA)
# Formats that a workbook refers to by number alone.
_BUILT_IN = {9: "0%", 10: "0.00%", 18: "h:mm", 19: "h:mm:ss", 20: "h:mm", 21: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss"}
_BUILT_IN[47] = "mm:ss.0"
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office"))


def cell_formats(data: bytes, title: str) -> pl.DataFrame:
    """The `row` and `column`, both from 0, and the format's `code`, for each cell whose format is one to apply."""
    if not data.startswith(b"PK"):
        return pl.DataFrame(list(_of_xls(data, title)), _SCHEMA, orient="row")
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "content.xml" in archive.namelist():
        return pl.DataFrame(list(_of_ods(archive, title)), _SCHEMA, orient="row")
    if "xl/styles.xml" in archive.namelist():
        return _of_xlsx(archive, title)
    return NO_FORMATS


def column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def sheet_xml(archive: zipfile.ZipFile, title: str) -> str:
    """The XML of an .xlsx workbook's sheet."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == title)
    key = next(value for name, value in attributes.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return archive.read(posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")).decode(errors="replace")


def _of_xlsx(archive: zipfile.ZipFile, title: str) -> pl.DataFrame:
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in custom}
    by_style = (codes.get(int(style.get("numFmtId", 0))) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    wanted = {str(style): code for style, code in enumerate(by_style) if code and formatter(code)}
    if not wanted:
        return NO_FORMATS
    tag = rf'<(?:\w+:)?c\s(?:[^>]*\s)?s="(?:{"|".join(wanted)})"[^>]*>'
    tags = pl.Series("tag", [sheet_xml(archive, title)]).str.extract_all(tag).explode().drop_nulls()
    tags = tags.filter(tags.str.contains(r'\sr="[A-Z]+\d+"') & ~tags.str.contains(r'\st="[^nd]|/>$'))
    letters = tags.str.extract(r'\sr="([A-Z]+)')
    columns = {each: column_number(each) - 1 for each in letters.unique()}
    cells = {
        "row": tags.str.extract(r'\sr="[A-Z]+(\d+)').cast(pl.Int64) - 1,
        "column": letters.replace_strict(columns, return_dtype=pl.Int64),
        "code": tags.str.extract(r'\ss="(\d+)').replace_strict(wanted, return_dtype=pl.String),
    }
    return pl.DataFrame(cells, _SCHEMA)


def _of_xls(data: bytes, title: str) -> Iterator[tuple[int, int, str]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    codes = (getattr(book.format_map.get(style.format_key), "format_str", None) for style in book.xf_list)
    if wanted := {style: code for style, code in enumerate(codes) if code and formatter(code)}:
        for row, cells in enumerate(book.sheet_by_name(title).get_rows()):
            for column, cell in enumerate(cells):
                if cell.xf_index in wanted and cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    yield row, column, wanted[cell.xf_index]


def _of_ods(archive: zipfile.ZipFile, title: str) -> Iterator[tuple[int, int, str]]:
    row, within = 0, False
    for event, element in ElementTree.iterparse(archive.open("content.xml"), ("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            within = element.get(f"{_TABLE}name") == title
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            rows, column = range(row, row + within * int(element.get(f"{_TABLE}number-rows-repeated", 1))), 0
            for cell in element:
                columns = range(column, column + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
                if code := _code_of_ods(cell):
                    yield from ((each, other, code) for each in rows for other in columns)
                column = columns.stop
            row = rows.stop
            element.clear()


def _code_of_ods(cell: ElementTree.Element) -> str | None:
    """OpenDocument stores the text that a cell shows, so the format is worked back from that."""
    kind, shown = cell.get(f"{_OFFICE}value-type"), cell.findtext("{*}p") or ""
    if kind == "percentage":
        return "0%"
    if kind == "time":
        return "[h]:mm:ss" if shown.count(":") > 1 else "[h]:mm"
    if kind == "float" and re.fullmatch(r"0\d[\d -]*|\(?\d+\)? ?\d*-[\d-]+", shown):
        return re.sub(r"\d", "0", shown)
    return None

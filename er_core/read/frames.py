"""Any file or frame, as columns of text."""

import gzip
import io
import math
import zlib
from pathlib import Path
from typing import Any

import polars as pl
from charset_normalizer import from_bytes

from er_core.errors import UserError
from er_core.read.databases import FROM_ENVIRONMENT, read_query
from er_core.read.delimited import read_delimited
from er_core.read.grid import Sheet, unnamed
from er_core.read.jsonlines import read_json
from er_core.read.limits import MAX_CELL, cell_too_long, check_expansion
from er_core.read.options import ReadOptions
from er_core.read.patterns import matching_files, stacked
from er_core.read.typed import read_parquet, read_typed

Source = str | Path | Any  # a path, or a polars, pandas or Arrow table

_GIBBERISH = 0.3  # on charset-normalizer's scale, where ordinary text is near 0


def read_frame(source: Source, options: ReadOptions = ReadOptions()) -> pl.DataFrame:
    """Read a file or a frame. Every value is text as it was written, an empty cell is null, and empty rows are gone."""
    return read_sheet(source, options, name_of(source, "the table")).cells


def name_of(source: Source, of_a_frame: str) -> str:
    """What messages call the source."""
    return str(source) if isinstance(source, str | Path) else of_a_frame


def read_sheet(source: Source, options: ReadOptions, name: str) -> Sheet:
    """As `read_frame`, with the numbers of the rows."""
    sheet = _read_place(name, str(source), options) if isinstance(source, str | Path) else read_typed(name, source)
    for column, size in sheet.cells.select(pl.all().str.len_bytes().max()).row(0, named=True).items():
        if (size or 0) > MAX_CELL and (long := unnamed(sheet.cells[column]).str.len_chars() > MAX_CELL).any():
            raise cell_too_long(f"{sheet.place(long)}, column {column!r}")
    return sheet


def _read_place(name: str, place: str, options: ReadOptions) -> Sheet:
    if options.query:
        return read_query(name, place, options.query)
    if place.startswith(FROM_ENVIRONMENT):
        raise _needs_query(name)
    if files := matching_files(Path(place).expanduser()):
        return stacked(name, [_read_file(str(file), file, options) for file in files])
    return _read_file(name, Path(place), options)


def _read_file(name: str, path: Path, options: ReadOptions) -> Sheet:
    try:
        data = path.expanduser().read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {str(error.strerror).lower()}. Check the path.") from None
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(name, data)
    if data.startswith(b"SQLite format 3\0"):
        raise _needs_query(name)
    if data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return read_parquet(name, data)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from er_core.read.excel import read_workbook  # few runs need its library

        return read_workbook(name, data, options)
    text = _decode(name, data, options.encoding)
    if path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson")) or text.startswith('{"'):
        return read_json(name, text)
    return read_delimited(name, text, options)


def _needs_query(name: str) -> UserError:
    return UserError(f'{name} is a database. Say which rows to read, as in --query "select * from customers".')


def _gunzip(name: str, packed: bytes) -> bytes:
    file, data = gzip.GzipFile(fileobj=io.BytesIO(packed)), io.BytesIO()
    try:
        while data.write(file.read(2**24)):
            check_expansion(name, len(packed), data.tell())
    except (OSError, EOFError, zlib.error):
        raise UserError(f"{name} is a damaged gzip file. Copy or export it again.") from None
    return data.getvalue()


def _decode(name: str, data: bytes, encoding: str | None) -> str:
    remedy = "Save it as UTF-8, or give its --encoding, such as cp1252, cp1251 or shift_jis."
    try:
        text = data.decode(encoding) if encoding else _likeliest_text(data)
    except (UnicodeError, LookupError) as error:
        raise UserError(f"{name} cannot be read as {encoding} ({error}). {remedy}") from None
    if text and 0 < text.count("\0") <= text.count("\n"):  # another encoding would have them all along each line
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line}: there is a NUL character, which is not text. Remove it.")
    if text is None or "\0" in text:
        raise UserError(f"{name} is not plain text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. {remedy}")
    return text.removeprefix("\ufeff")


def _likeliest_text(data: bytes) -> str | None:
    readings = from_bytes(data, cp_isolation=["utf8", "utf16", "cp1252"], threshold=math.inf)
    # Not `readings.best()`: it takes short, valid UTF-8 such as "café €9" for Windows-1252.
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    return None if best is None or (best.encoding == "cp1252" and best.chaos > _GIBBERISH) else str(best)

"""Any file, query or frame, as columns of text. This module chooses the reader."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from er_core.errors import UserError, escaped
from er_core.read.databases import FROM_ENVIRONMENT, SQLITE_SIGNATURE, read_query
from er_core.read.decoding import decode
from er_core.read.delimited import read_delimited
from er_core.read.grid import Sheet, unnamed
from er_core.read.jsonlines import read_json
from er_core.read.limits import MAX_CELL, cell_too_long
from er_core.read.options import ReadOptions
from er_core.read.other_formats import refuse_binary, refuse_text
from er_core.read.packed import Unpacked, unpack
from er_core.read.patterns import matching_files, stacked
from er_core.read.typed import read_typed

log = logging.getLogger(__name__)

Source = str | Path | Any  # a path, or a polars, pandas or Arrow table

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"|\s*\[\s*\[\s*["\d]')


def read_frame(source: Source, options: ReadOptions = ReadOptions()) -> pl.DataFrame:
    """Read a file or a frame. Every value is text as it was written, an empty cell is null, and empty rows are gone."""
    return read_sheet(source, options, name_of(source, "the table")).cells


def name_of(source: Source, of_a_frame: str) -> str:
    """What messages call the source."""
    return str(source) if isinstance(source, str | Path) else of_a_frame


def read_sheet(source: Source, options: ReadOptions, name: str) -> Sheet:
    """As `read_frame`, with the numbers of the rows. The sheet's notes are logged as warnings."""
    sheet = read_place(name, str(source), options) if isinstance(source, str | Path) else read_typed(name, source)
    for column, size in sheet.cells.select(pl.all().str.len_bytes().max()).row(0, named=True).items():
        if (size or 0) > MAX_CELL and (long := unnamed(sheet.cells[column]).str.len_chars() > MAX_CELL).any():
            raise cell_too_long(f"{sheet.place(long)}, column {column!r}")
    for note in sheet.notes:
        log.warning("%s", escaped(note))
    return sheet


def read_place(name: str, place: str, options: ReadOptions) -> Sheet:
    """The table in a file, in the files that a pattern matches, or in a database. Nothing is logged."""
    if options.query:
        return read_query(name, place, options.query, options.encoding)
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
    size = len(data)
    data, file_name, sheet = unpack(name, Unpacked(data, path.name, options.sheet))
    options, suffix = replace(options, sheet=sheet), Path(file_name).suffix.lower()
    if data.startswith(SQLITE_SIGNATURE):
        raise _needs_query(name)
    # These two are imported late, since few runs need their libraries.
    if data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        from er_core.read.parquet import read_parquet

        return read_parquet(name, data, size)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from er_core.read.excel import read_workbook

        return read_workbook(name, data, size, options)
    refuse_binary(name, data)
    text, notes = decode(name, data, options.encoding)
    refuse_text(name, text)
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text):
        return read_json(name, text, options, lines=suffix in (".jsonl", ".ndjson")).noting(*notes)
    return read_delimited(name, text, options).noting(*notes)


def _needs_query(name: str) -> UserError:
    return UserError(f'{name} is a database. Say which rows to read, as in --query "select * from customers".')

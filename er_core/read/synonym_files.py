"""The user's synonyms: one group of equivalent words or phrases a row, with no header."""

import csv
import io
import logging
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from er_core.core.records import Synonyms
from er_core.errors import UserError
from er_core.read.decoding import decode

log = logging.getLogger(__name__)

SynonymSource = str | PathLike[str] | Sequence[Sequence[str]]

MAX_BYTES = 10_000_000
_SEPARATORS = "\t;|,"  # a phrase may hold a comma, so that comes last


def read_synonyms(source: SynonymSource) -> Synonyms:
    """The groups in a CSV file or a list of lists. They are sorted, so that their order changes nothing."""
    name, rows = (str(source), _rows(Path(source))) if isinstance(source, str | PathLike) else ("synonyms", source)
    if not isinstance(rows, list | tuple):
        raise UserError(f'synonyms is a {type(rows).__name__}. Give a file, or lists such as [["UK", "Britain"]].')
    groups = set()
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list | tuple | set) or not all(isinstance(term, str) for term in row):
            raise UserError(f'{name}, row {number}: {row!r} is not a list of text, such as ["UK", "Britain"].')
        if len(terms := _terms(row)) == 1:
            raise UserError(f"{name}, row {number}: {terms[0]!r} has no synonym. Put a comma between a row's terms.")
        groups.add(tuple(sorted(set(terms))))
    return tuple(sorted(filter(None, groups)))


def _terms(row: Iterable[str]) -> list[str]:
    return [term for term in map(str.strip, row) if term]


def _rows(path: Path) -> list[list[str]]:
    """By the separator that gives the most rows more than one term."""
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {str(error.strerror).lower()}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for synonyms. Keep those that you need.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f"{path} is a workbook, and synonyms are read from text. Save it as CSV.")
    text, guessed = decode(str(path), data, None)
    if guessed:
        log.warning("%s was read as Windows-1252. If it is in another encoding, save it as UTF-8.", path)
    try:
        readings = [
            list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
            for separator in _SEPARATORS
        ]
    except csv.Error as error:
        raise UserError(f"{path} cannot be read as CSV ({error}). Close its quotation marks.") from None
    rows = max(readings, key=lambda rows: sum(len(_terms(row)) > 1 for row in rows))
    for number, row in enumerate(rows, 1):
        if any("\n" in term or "\r" in term for term in _terms(row)):
            raise UserError(f"{path}, row {number}: a quotation mark is not closed on its line. Close or remove it.")
    return rows

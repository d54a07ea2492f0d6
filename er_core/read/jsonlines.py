"""JSON and JSON Lines, as columns of text."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from er_core.errors import UserError
from er_core.read.extract import table_in
from er_core.read.grid import Sheet, distinct_names
from er_core.read.json_layouts import find_records
from er_core.read.limits import CELL_BYTES, check_expansion, check_width
from er_core.read.options import ReadOptions

_SPACE = re.compile(r"[\s\x1e]*")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object in which a repeated key keeps all its values, and not only the last."""
    if len(unique := dict(pairs)) == len(pairs):
        return unique
    return dict(zip(distinct_names([key for key, _ in pairs]), (value for _, value in pairs), strict=True))


# Numbers stay as they were written, so that an id of twenty digits is not rounded.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_object)


def read_json(name: str, text: str, options: ReadOptions, lines: bool) -> Sheet:
    """A row for each record. A nested object's keys become columns such as `address.city`.

    `lines` says that the file is named as JSON Lines, where even a lone object is a record.
    """
    try:
        records, notes = find_records(name, list(_documents(name, text)), options.sheet, lines)
        is_grid = bool(records) and all(isinstance(record, list) for record in records)
        if is_grid:
            rows = [{str(place): _text(cell) for place, cell in enumerate(record)} for record in records]
        else:
            rows = [_row(name, number, record) for number, record in enumerate(records, 1)]
        columns = {column: pl.String for row in rows for column in row}
        check_width(name, len(columns))
        check_expansion(name, len(text), CELL_BYTES * len(columns) * len(rows))  # one record's key costs a column
        if re.search(r"\\u[dD][89a-fA-F]", text):
            json.dumps(rows, ensure_ascii=False).encode()
        cells = pl.DataFrame(rows, schema=columns)
    except RecursionError:
        raise UserError(f"{name} has values nested too deeply to read. Give each record plain columns.") from None
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])
        raise UserError(f"{name} has {half}, which is half of a character. Mend or remove it.") from None
    return (table_in(name, cells, options.header) if is_grid else Sheet.of(name, cells)).noting(*notes)


def _documents(name: str, text: str) -> Iterator[Any]:
    """Each value at the top of the text. An empty line between two is an empty record, so that rows match lines."""
    start = end = 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        if end:
            yield from [{}] * (text.count("\n", end, start) - 1)
        try:
            document, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line = text.count("\n", 0, start) + 1 if end else error.lineno
            raise UserError(
                f"{name}, line {line}: this is not JSON ({_cause(text, error)}). "
                "Write one object on each line, or one array of objects."
            ) from None
        yield document


def _cause(text: str, error: json.JSONDecodeError) -> str:
    before, after = text[: error.pos].rstrip()[-1:], text[error.pos : error.pos + 3]
    if before == "," and after.startswith(("]", "}")):
        return "a comma follows the last item"
    if after.startswith(("//", "/*", "#", "```")):
        return "it has a comment or a code fence"
    return f"{error.msg}: column {error.colno}"


def _row(name: str, number: int, record: Any) -> dict[str, str | None]:
    if not isinstance(record, dict):
        raise UserError(f'{name}, row {number}: this is not an object. Write each record as {{"column": value}}.')
    return _object(list(_cells(record)))


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        else:
            yield prefix + key, _text(value)


def _text(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return ", ".join(filter(None, map(_text, value.values() if isinstance(value, dict) else value)))
    return json.dumps(value) if isinstance(value, bool) else value

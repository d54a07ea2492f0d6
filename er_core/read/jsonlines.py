"""JSON Lines, and a JSON array of objects."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from er_core.errors import UserError
from er_core.read.grid import Sheet
from er_core.read.limits import CELL_BYTES, check_expansion, check_width

# Numbers stay as they were written, so that an id of twenty digits is not rounded.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read_json(name: str, text: str) -> Sheet:
    """A row for each object. A nested object's keys become columns such as `address.city`."""
    try:
        rows = list(_rows(name, text))
    except RecursionError:
        raise UserError(f"{name} has values nested too deeply to read. Give each record plain columns.") from None
    columns = {column: pl.String for row in rows for column in row}
    check_width(name, len(columns))
    check_expansion(name, len(text), CELL_BYTES * len(columns) * len(rows))  # a key that one object has costs a column
    return Sheet.of(name, pl.DataFrame(rows, schema=columns))


def _rows(name: str, text: str) -> Iterator[dict[str, str | None]]:
    if text.lstrip().startswith("["):
        objects = _decode(name, text, 1)
    else:
        objects = (_decode(name, line, n) if line.strip() else {} for n, line in enumerate(text.split("\n"), 1))
    for number, value in enumerate(objects, 1):
        if not isinstance(value, dict):
            raise UserError(f'{name}, row {number}: this is not an object. Write each record as {{"column": value}}.')
        yield dict(_cells(value))


def _decode(name: str, text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{name}, line {line + error.lineno - 1}: this is not JSON ({error.msg}). "
            "Write one object on each line, or one array of objects."
        ) from None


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

"""Where the records are in a JSON file: in an API's reply, or in any of pandas' orients."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from er_core.errors import UserError
from er_core.read.grid import HEAD, distinct_names
from er_core.read.value_kinds import kind_of

# The keys under which a reply describes itself.
_ABOUT = re.compile(
    r"(?i)@.*|_?(?:links|meta|metadata)|(?:next|prev|total|has_?more|page_?(?=[a-z]{2})|per_?page).*|.*(?:cursor|token)"
    r"|page|pages|current_?page|paging|pagination|count|offset|limit|size|start|took|done|ok|success|status|object|kind"
    r"|errors|warnings|schema|fields|columns|headers?|included|facets"
)
_COLUMN_KEYS = ("columns", "fields", "headers", "header", "cols", "columnHeaders", "meta")
_RECORD_KEYS = ("data", "records", "results", "items", "rows", "value")
_INDEX = "index"


def find_records(name: str, documents: list[Any], chosen: str | None, lines: bool) -> tuple[list[Any], list[str]]:
    """The records, as objects or as arrays of cells, and notes for the user. `chosen` is the key of a table."""
    filled = [document for document in documents if document != {}]
    if len(filled) == 1 and isinstance(filled[0], dict) and (not lines or _is_page(filled[0])):
        return _records_in(name, filled[0], chosen)
    if filled and all(isinstance(document, list) for document in filled):
        is_rows = len(filled) > 1 and not any(isinstance(item, dict) for document in filled for item in document)
        documents = filled = filled if is_rows else [item for document in filled for item in document]
    if filled and all(map(_is_page, filled)):
        pages = [_records_in(name, page, chosen) for page in filled]
        return [record for records, _ in pages for record in records], pages[0][1]
    return documents, []


def _is_page(value: Any) -> bool:
    """Whether the value is one page of a reply: an array of records, and nothing else but details of the paging."""
    if not isinstance(value, dict):
        return False
    content = list(islice((item for key, item in value.items() if not _ABOUT.fullmatch(key)), 2))
    return len(value) > 1 and len(content) == 1 and isinstance(content[0], list) and _all(dict, content[0])


def _records_in(name: str, document: dict[str, Any], chosen: str | None) -> tuple[list[Any], list[str]]:
    tables = dict(_tables(name, document, ""))
    if "" in tables:
        return tables[""], []
    if chosen not in tables:
        likely = [key for key in tables if tables[key] and not any(map(_ABOUT.fullmatch, key.split(".")))]
        likely = likely or [key for key in tables if len(tables[key]) > 1]
        if not likely or (chosen is None and _is_a_record(document, {key: tables[key] for key in likely})):
            return ([] if _is_page(document) or list(document.values()) == [[]] else [document]), []
        if len(likely) != 1 or (chosen is not None and len(tables) > 1):
            raise UserError(f"{name} has several arrays of records. Give --sheet one of: {', '.join(tables)}.")
        chosen = likely[0]
    others = [key for key in tables if key != chosen and tables[key] and key.rpartition(".")[2] not in _COLUMN_KEYS]
    note = f"{name}: the records are those under {chosen!r}, and not under {', '.join(map(repr, others))}."
    return tables[str(chosen)], [note] * bool(others)


def _is_a_record(document: dict[str, Any], tables: dict[str, list[Any]]) -> bool:
    """Whether the arrays are only details of one record, such as its few phone numbers."""
    own = sum(isinstance(value, str) and not _ABOUT.fullmatch(key) for key, value in document.items())
    return own > 1 and all(len(records) <= 3 and key not in _RECORD_KEYS for key, records in tables.items())


def _tables(name: str, value: Any, key: str) -> Iterator[tuple[str, list[Any]]]:
    """Each table in the value with its dotted key. The arrays inside a record are not searched."""
    if isinstance(value, list) and (_all(dict, value) or _all(list, value)):
        yield key, value
    elif isinstance(value, dict) and value:
        may_be_columns = len(value) > 1 or not key  # a lone array deeper down is one value, such as a list of tags
        if records := _split(value) or (may_be_columns and _columns_of_arrays(value)) or _labelled(name, value):
            yield key, records
        else:
            for inner, item in value.items():
                yield from _tables(name, item, f"{key}.{inner}" if key else inner)


def _all(kind: type, values: Iterable[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _split(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """`{"columns": ["a", "b"], "data": [[1, 2], [3, 4]]}`, as pandas' `split` and many query services write."""
    key = next((key for key in _COLUMN_KEYS if isinstance(value.get(key), list) and value[key]), None)
    if key is None:
        return None
    titles = [title.get("name", title.get("label")) if isinstance(title, dict) else title for title in value[key]]
    names = distinct_names([" ".join(map(str, title)) if isinstance(title, list) else str(title) for title in titles])
    for other, rows in value.items():
        is_grid = other not in (key, _INDEX) and isinstance(rows, list) and rows and _all(list, rows)
        if is_grid and all(len(row) == len(names) for row in rows):
            records = [dict(zip(names, row, strict=True)) for row in rows]
            index = value.get(_INDEX)
            return _with_index(index, records) if isinstance(index, list) and len(index) == len(rows) else records
    return None


def _columns_of_arrays(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """`{"a": [1, 3], "b": [2, 4]}`."""
    columns = list(value.values())
    if not _all(list, columns) or len(set(map(len, columns))) > 1 or not columns[0]:
        return None
    if all(_all(dict, column) or _all(list, column) for column in columns):
        return None
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def _labelled(name: str, value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """An object of objects that share their keys: pandas' `columns` and `index`, or records by their ids."""
    if not _all(dict, value.values()) or all(map(_is_page, value.values())):
        return None
    inner = Counter(key for item in value.values() for key in item)
    outer_numbered, inner_numbered = _numbered(value), _numbered(inner)
    if max(inner.values(), default=0) < max(2, len(value) / 2) and not (outer_numbered or inner_numbered):
        return None
    if outer_numbered != inner_numbered:
        by_column = inner_numbered > outer_numbered
    else:
        # A column holds one kind of value, and a record holds several.
        sample, keys = list(islice(value.values(), HEAD)), list(islice(inner, HEAD))
        within = _evenness([[item.get(key) for key in keys] for item in sample])
        across = _evenness([[item.get(key) for item in sample] for key in keys])
        longer, shorter = sorted((len(value), len(inner)), reverse=True)
        if abs(within - across) < 0.05 and longer < 3 * shorter:
            raise UserError(
                f"{name} is an object of objects, and it is not clear which keys are the columns. "
                'Write it as an array of records, as pandas does with orient="records".'
            )
        by_column = within > across if abs(within - across) >= 0.05 else len(inner) > len(value)
    if not by_column:
        return _with_index(list(value), list(value.values()))
    records: dict[str, dict[str, Any]] = {label: {} for label in inner}
    for column, cells in value.items():
        for label, cell in cells.items():
            records[label][column] = cell
    return _with_index(list(records), list(records.values()))


def _numbered(keys: Iterable[str]) -> bool:
    """Whether the keys are whole numbers, as the labels of rows mostly are and the names of columns seldom."""
    return bool(keys) and all(key.isdecimal() for key in keys)


def _evenness(groups: list[list[Any]]) -> float:
    """The mean share of a group's values that are of its commonest kind."""
    kinds = [Counter(kind_of(str(value)) for value in group if value is not None) for group in groups]
    shares = [max(count.values()) / count.total() for count in kinds if count]
    return sum(shares) / max(len(shares), 1)


def _with_index(labels: list[Any], records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The records with their labels as a first column, unless those only count from 0."""
    if labels == list(map(str, range(len(labels)))):
        return records
    column = distinct_names([*{key for record in records for key in record}, _INDEX])[-1]
    return [{column: label, **record} for label, record in zip(labels, records, strict=True)]

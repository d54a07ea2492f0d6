"""A table's cells are text. This reads them as the numbers or dates that an entry of `expectations.yaml` is about."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import polars as pl

from er_core.core.records import Kind, Table
from er_core.prepare.columns import Column, encode
from er_core.prepare.kinds import detect, normalise
from er_core.prepare.numbers import are_numbers
from er_core.prepare.originals import free_name
from er_core.read.grid import unnamed

Entry = dict[str, Any]

_OF_NUMBERS = re.compile(r"_(mean|median|sum|stdev|quantile|z_scores|outliers)(_|$)")
_OF_BOUNDS = re.compile(r"expect_column_(values|min|max)_to_be_between")
_OF_ORDER = re.compile(r"_(increasing|decreasing|greater_than_b)$")
_TYPES = {"int": "int64", "float": "float64", "date|time": "datetime64[us]"}
_BOUNDS = ("min_value", "max_value")
_TIME = r"(?i)[t ](?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))? ?(?<half>[ap])?"
_SAMPLE, _MOSTLY = 1000, 0.9


@dataclass(frozen=True)
class TypedEntry:
    """`columns` replace the table's own for this `entry`. A cell that is not of the `kind` is null there.

    `readable` says of each cell of the entry's `column` that is not blank whether it could be read, unless all could.
    """

    entry: Entry
    columns: list[pl.Series]
    kind: Kind = "text"
    readable: pl.Series | None = None


def typed_entry(entry: Entry, table: Table, types: Mapping[str, str]) -> TypedEntry:
    """`types` is the setting `columns.types`, which settles a decimal mark or the order of a date's parts."""
    named = [entry.get("column"), entry.get("column_A"), entry.get("column_B"), *entry.get("column_list", ())]
    columns: dict[str, pl.Series] = {}
    if table.id_column and table.id_column in named:  # the ids are a column only for an entry that names them
        columns[table.id_column] = table.ids.alias(table.id_column)
        table = replace(table, values=table.values.with_columns(columns.values()))
    cells = {name: _Cells(table, name, types.get(name, "")) for name in table.values.columns}
    own = {name: cells[name] for name in named if name in cells}

    def as_numbers(name: str) -> str:
        """Add the column's numbers under another name, since the entry itself may need its text."""
        columns[free := free_name("number", [*cells, *columns])] = cells[name].numbers()[0]
        return free

    if "row_condition" in entry:
        entry = entry | {"row_condition": _on_numbers(entry["row_condition"], list(cells), as_numbers)}
    kind, readable = _kind(entry, list(own.values())), None
    if kind == "text":
        entry, members = _with_text_sets(entry)
        columns |= {name: own[name].spelled_as(members[name]) for name in members if name in own and members[name]}
    else:
        bounds = {key: _moment(entry.get(key)) for key in _BOUNDS if kind == "date" and entry.get(key) is not None}
        by_day = any(len(str(entry[key])) <= len("yyyy-mm-dd") for key in bounds)
        entry = entry | bounds
        for name, column in own.items():
            columns[name], readable = column.numbers() if kind == "number" else column.dates(by_day)
        readable = readable if "column" in entry and readable is not None and not readable.all() else None
    if "column" in entry and _OF_ORDER.search(entry["type"]):  # older releases can order only numbers
        columns |= {name: columns.get(name, table.values[name]).rank("dense").cast(pl.Float64) for name in own}
    if (wanted := _type_names(entry)) and kind != "text":
        columns = columns | {name: _of_type(columns[name], table.values[name], wanted, readable) for name in own}
        entry = _with_our_types(entry)
    return TypedEntry(entry, [column.alias(name) for name, column in columns.items()], kind, readable)


@dataclass(frozen=True)
class _Cells:
    """A column, read as the matcher reads it: `1.234,50 €` is a number, and `N/A` a blank."""

    table: Table
    name: str
    stated: str

    def encoded(self) -> Column:
        return encode(self.table, [self.name])[self.name]

    def kind(self) -> str:
        """Unlike the matcher, this takes long or zero-led digits for numbers: it is asked only for their order."""
        sample = self.encoded().sample(_SAMPLE)
        if (kind := self.stated.partition(":")[0]) or not len(sample):
            return kind or "text"
        return "date" if detect(sample)[0] == "date" else "number" if are_numbers(sample).mean() >= _MOSTLY else "text"

    def numbers(self) -> tuple[pl.Series, pl.Series]:
        """Each cell's number, and whether it could be read. Both are null for a blank."""
        filled, numbers = self._read("number")
        # The matcher takes 9999999 for a blank, but a check of the range is there to catch it.
        numbers = numbers.fill_null(self._text().cast(pl.Float64, strict=False).fill_nan(None))
        return numbers, _readable(numbers, filled)

    def dates(self, by_day: bool) -> tuple[pl.Series, pl.Series]:
        """As `numbers`. Each has its time of day as it is written, unless `by_day`."""
        filled, days = self._read("date")
        days = days.floor().fill_null(self._text().str.head(10).str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64))
        parts = self._text().str.extract_groups(_TIME).struct.unnest()
        hour, minute, second = (parts[unit].cast(pl.Float64, strict=False) for unit in ("hour", "minute", "second"))
        hour = (hour % 12 + 12 * (parts["half"].str.to_lowercase() == "p").cast(pl.Float64)).fill_null(hour)
        seconds = (3600 * hour + 60 * minute + second.fill_null(0)).fill_null(0) * int(not by_day)
        return ((86_400 * days + seconds) * 1e6).cast(pl.Int64).cast(pl.Datetime("us")), _readable(days, filled)

    def spelled_as(self, members: list[float]) -> pl.Series:
        """The cells, with those that are one of these numbers written as `_as_text` writes it."""
        spellings = {float(member): _as_text(member) for member in members}
        spelled = self.numbers()[0].replace_strict(spellings, default=None, return_dtype=pl.String)
        cells = unnamed(self.table.values[self.name])
        # A float does not tell long whole numbers apart.
        return spelled.set(cells.str.contains(r"\d{16}").fill_null(False), None).fill_null(cells)

    def _text(self) -> pl.Series:
        return unnamed(self.table.values[self.name]).str.strip_chars()

    def _read(self, kind: Kind) -> tuple[pl.Series, pl.Series]:
        """Whether each cell is filled, and its number or its days since 1970."""
        column, (stated, _, style) = self.encoded(), self.stated.partition(":")
        [(text, numbers)] = normalise([column.values], [column.counts], kind, style if stated == kind else "")
        filled = (text if kind == "date" else column.values).is_not_null()
        return filled.gather(column.codes), pl.Series(numbers, dtype=pl.Float64).fill_nan(None).gather(column.codes)


def _readable(values: pl.Series, filled: pl.Series) -> pl.Series:
    return values.is_not_null().set(values.is_null() & ~filled, None)


def _kind(entry: Entry, columns: list[_Cells]) -> Kind:
    name, bounds = entry["type"], [entry[key] for key in _BOUNDS if entry.get(key) is not None]
    if _OF_NUMBERS.search(name) or "bins" in entry.get("partition_object", ()):
        return "number"
    if _OF_BOUNDS.fullmatch(name) and bounds:
        return "date" if all(map(_moment, bounds)) else "number" if all(map(_is_number, bounds)) else "text"
    if _OF_ORDER.search(name):
        kinds = {column.kind() for column in columns}
        return "date" if kinds == {"date"} else "number" if kinds == {"number"} else "text"
    wanted = _type_names(entry)
    if re.search("str|object", wanted):
        return "text"
    return "number" if re.search("int|float", wanted) else "date" if re.search("date|time", wanted) else "text"


def _type_names(entry: Entry) -> str:
    return " ".join(map(str, [*entry.get("type_list", ()), entry.get("type_", "")])).strip().lower()


def _with_our_types(entry: Entry) -> Entry:
    """A cell has no width, so `int32` means `int64`, and so on."""

    def ours(given: str) -> str:
        return next((name for family, name in _TYPES.items() if re.search(family, given.lower())), given)

    if "type_list" in entry:
        return entry | {"type_list": list(map(ours, entry["type_list"]))}
    return entry | {"type_": ours(entry["type_"])}


def _of_type(typed: pl.Series, text: pl.Series, wanted: str, readable: pl.Series | None) -> pl.Series:
    """The column in the wanted type, if every cell is of it. A blank gets a value, as pandas' integers have none."""
    if readable is not None:
        return text
    whole = "int" in wanted and typed.dtype == pl.Float64 and (typed == typed.round()).all()
    return typed.fill_null(0).cast(pl.Int64, strict=False) if whole else typed


def _with_text_sets(entry: Entry) -> tuple[Entry, dict[str, list[float]]]:
    """The entry with its sets of values as text, and the numbers that were among them, by column."""
    if pairs := entry.get("value_pairs_set"):
        given = {entry[key]: [pair[at] for pair in pairs] for at, key in enumerate(("column_A", "column_B"))}
        entry = entry | {"value_pairs_set": [tuple(map(_as_text, pair)) for pair in pairs]}
    elif isinstance(values := entry.get("value_set"), list):
        given, entry = {entry["column"]: values}, entry | {"value_set": list(map(_as_text, values))}
    elif values := entry.get("partition_object", {}).get("values"):
        given = {entry["column"]: values}
        entry = entry | {"partition_object": entry["partition_object"] | {"values": list(map(_as_text, values))}}
    else:
        return entry, {}
    return entry, {name: [each for each in values if type(each) in (int, float)] for name, values in given.items()}


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _on_numbers(condition: Any, columns: list[str], rename: Callable[[str], str]) -> Any:
    """A `row_condition`, as text or as a tree, with each column that it compares with a number renamed."""
    match condition:
        case str():
            names = "|".join(map(re.escape, sorted(columns, key=len, reverse=True)))
            compared = rf"""(?<!\w)(?:{names})(?=(?:`|["']\))?\s*(?:[<>=!]=?|in\s*[\[(])\s*-?\.?\d)"""
            return re.sub(compared, lambda found: rename(found[0]), condition)
        case {"conditions": [*parts]}:
            return condition | {"conditions": [_on_numbers(part, columns, rename) for part in parts]}
        case {"column": {"name": name}, "parameter": [value, *_] | value} if type(value) in (int, float):
            return condition | {"column": {"name": rename(name) if name in columns else name}}
    return condition


def _moment(bound: Any) -> datetime | None:
    with suppress(ValueError):
        if isinstance(bound, str) and re.match(r"\d{4}-", bound):
            return datetime.fromisoformat(bound).replace(tzinfo=None)
    return None


def _is_number(bound: Any) -> bool:
    return pl.Series([str(bound)]).cast(pl.Float64, strict=False).is_not_null().all()

"""From groups of columns to fields: the kind of each, and its name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from er_core.core.records import Field, Kind
from er_core.errors import UserError
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column, merged
from er_core.prepare.kinds import detect

_SAMPLE = 1000


def field_of(group: Group, tables: Sequence[Mapping[str, Column]], types: Mapping[str, str]) -> Field:
    """The field that these columns make, with its stated or detected type. It has no name yet."""
    kind, style = _stated_kind(group, types) or _detected_kind(group, tables)
    return Field("", kind, group, style)


def named(fields: Sequence[Field], first: int) -> tuple[Field, ...]:
    """The fields, each named after its columns in the table `first`, or in another if it has none there."""
    by_name: dict[str, Field] = {}
    for field in fields:
        name = " + ".join(field.columns[first] or next(filter(None, field.columns)))
        # Namesakes in the two tables may not be partners, and polars takes some names for patterns.
        while name in by_name or name == "*" or (name.startswith("^") and name.endswith("$")):
            name += "'"
        by_name[name] = replace(field, name=name)
    return tuple(by_name.values())


def _stated_kind(group: Group, types: Mapping[str, str]) -> tuple[Kind, str] | None:
    """The type of a part does not count: a house number is joined to its street as text."""
    whole = group if all(len(columns) != 1 for columns in group) else [c for c in group if len(c) == 1]
    stated = {column: types[column] for columns in whole for column in columns if column in types}
    kinds = {value.partition(":")[0] for value in stated.values()}
    styles = {value.partition(":")[2] for value in stated.values()} - {""}
    if len(kinds) > 1 or len(styles) > 1:
        given = " and ".join(f"{column!r} is {value}" for column, value in stated.items())
        raise UserError(f"types: {given}, but these columns are aligned. Give them one type, or align them otherwise.")
    return (cast(Kind, kinds.pop()), max(styles, default="")) if kinds else None


def _detected_kind(group: Group, tables: Sequence[Mapping[str, Column]]) -> tuple[Kind, str]:
    parts = [[table[name] for name in names] for table, names in zip(tables, group, strict=True) if names]
    return detect(*(merged(columns, len(columns[0].codes)).sample(_SAMPLE) for columns in parts))

"""Decide the fields: which columns make each, and what kind it is."""

from collections.abc import Mapping, Sequence
from typing import cast

from er_core.core.records import Field, Kind
from er_core.errors import UserError
from er_core.prepare.align import align
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column, merged
from er_core.prepare.kinds import detect

_SAMPLE = 1000


def find_fields(
    tables: Sequence[Mapping[str, Column]], by_hand: Sequence[Group], types: Mapping[str, str]
) -> list[Field]:
    """The fields of one table or two, in the order of their names. A field is named after its first table's columns."""
    free = [
        {name: column for name, column in table.items() if not any(name in group[side] for group in by_hand)}
        for side, table in enumerate(tables)
    ]
    groups = [*by_hand, *(align(*free) if len(tables) == 2 else [((name,),) for name in free[0]])]
    fields: dict[str, Field] = {}
    for group in sorted(groups, reverse=True):
        name = " + ".join(next(filter(None, group)))
        # Namesakes in the two tables may not be partners, and polars takes some names for patterns.
        while name in fields or name == "*" or (name.startswith("^") and name.endswith("$")):
            name += "'"
        kind, style = _stated_kind(group, types) or _detected_kind(group, tables)
        fields[name] = Field(name, kind, group, style)
    return [fields[name] for name in sorted(fields)]


def _stated_kind(group: Group, types: Mapping[str, str]) -> tuple[Kind, str] | None:
    """A part's type is not its field's: a house number is joined to its street as text."""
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

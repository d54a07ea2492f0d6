"""Work out the fields of one table or two: set the row keys aside, align the columns, and keep those that count."""

from collections.abc import Collection, Mapping, Sequence

from er_core.core.records import Field, Table
from er_core.prepare.align import align
from er_core.prepare.choices import Group, check_choices
from er_core.prepare.column_options import ColumnOptions
from er_core.prepare.columns import Column, encode
from er_core.prepare.row_hashing import DistinctRows
from er_core.prepare.row_keys import row_keys, shared_keys
from er_core.prepare.schema import field_of

Keys = tuple[tuple[str, ...], ...]


def discover(tables: Sequence[Table], options: ColumnOptions) -> tuple[list[Field], Keys, list[DistinctRows]]:
    """The fields, in no order and with no names; each table's row keys that were left out; and its distinct rows."""
    by_hand = check_choices(tables, options)
    columns = [encode(table, {*table.values.columns} - {*options.ignore}) for table in tables]
    keys = []
    for side, own in enumerate(columns):
        found = set(row_keys(own)).difference(options.types, *(group[side] for group in by_hand))
        keys.append(found if len(found) < len(own) else set())
    sides = _distinct_without(keys, columns, tables)
    if len(tables) == 1:
        groups: list[Group] = [((name,),) for name in sides[0].columns]
    else:
        shared = shared_keys(columns, keys, [side.columns for side in sides], by_hand) if any(keys) else []
        if shared:
            keys = [own.difference(*(group[side] for group in shared)) for side, own in enumerate(keys)]
            sides = _distinct_without(keys, columns, tables)
        left, right = (side.columns | _ignored(table, options) for side, table in zip(sides, tables, strict=True))
        groups = align(left, right, [*by_hand, *shared], options.ignore, guess=not shared)
        groups = [tuple(tuple(name for name in names if name not in options.ignore) for names in g) for g in groups]
    fields = [field_of(group, [side.columns for side in sides], options.types) for group in groups if any(group)]
    return fields, tuple(tuple(sorted(own)) for own in keys), sides


def _ignored(table: Table, options: ColumnOptions) -> dict[str, Column]:
    """The ignored columns that may have a partner."""
    columns = encode(table, options.ignore)
    keys = row_keys(columns)
    return {name: column for name, column in columns.items() if name not in keys}


def _distinct_without(
    keys: Sequence[Collection[str]], columns: Sequence[Mapping[str, Column]], tables: Sequence[Table]
) -> list[DistinctRows]:
    return [
        DistinctRows.of({name: column for name, column in own.items() if name not in left_out}, len(table.ids))
        for left_out, own, table in zip(keys, columns, tables, strict=True)
    ]

"""Work out the fields of the tables: set the row keys aside, align the columns, and keep those that count."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import polars as pl

from er_core.core.records import Field, Synonyms, Table, is_shared
from er_core.errors import UserError
from er_core.prepare.align import align
from er_core.prepare.align_several import align_several, content_order
from er_core.prepare.choices import Group, check_choices
from er_core.prepare.column_options import ColumnOptions
from er_core.prepare.columns import Column, encode
from er_core.prepare.positions import find_positions
from er_core.prepare.row_hashing import DistinctRows
from er_core.prepare.row_keys import row_keys, shared_keys, with_shared_keys
from er_core.prepare.schema import field_of
from er_core.prepare.stacks import stacked_groups
from er_core.prepare.useful_fields import useful_groups

Keys = tuple[tuple[str, ...], ...]


def discover(
    tables: Sequence[Table], options: ColumnOptions, synonyms: Synonyms
) -> tuple[list[Field], Keys, list[DistinctRows]]:
    """The fields, in no order and with no names; each table's row keys that were left out; and its distinct rows."""
    given = check_choices(tables, options)
    if options.only:
        aligned = _groups(tables, given, options, synonyms)[0] if len(tables) > 1 else []
        tables, given = _only(tables, aligned, options.only)
    groups, keys, sides = _groups(tables, given, options, synonyms)
    if options.only and not any(map(is_shared, groups)):
        raise _no_partner(options.only)
    if tables[0].short_name:
        chosen = {
            *options.only,
            *options.types,
            *(name for g in given if is_shared(g) for names in g for name in names),
        }
        groups = useful_groups([side.columns for side in sides], groups, chosen)
    return [field_of(group, [side.columns for side in sides], options.types) for group in groups], keys, sides


def _groups(
    tables: Sequence[Table], given: Sequence[Group], options: ColumnOptions, synonyms: Synonyms
) -> tuple[list[Group], Keys, list[DistinctRows]]:
    columns = [encode(table, {*table.values.columns} - {*options.ignore}) for table in tables]
    keys = []
    for side, own in enumerate(columns):
        found = set(row_keys(own)).difference(options.types, options.only, *(group[side] for group in given))
        keys.append(found if len(found) < len(own) else set())
    sides = _distinct_without(keys, columns, tables)
    if position := find_positions([side.columns for side in sides], given, options.types):
        given = [*given, position]
    if len(tables) == 1:
        free = {name: column for name, column in sides[0].columns.items() if not any(name in g[0] for g in given)}
        groups = [*given, *(stacked_groups(free, options.types, synonyms) or [((name,),) for name in free])]
    elif tables[0].short_name:
        groups = align_several([side.columns for side in sides], given, synonyms)
        groups = with_shared_keys(columns, keys, groups, content_order([side.columns for side in sides]))
        if (left_out := [own.difference(*(group[n] for group in groups)) for n, own in enumerate(keys)]) != keys:
            keys, sides = left_out, _distinct_without(left_out, columns, tables)
    else:
        shared = shared_keys(columns, keys, [side.columns for side in sides], given) if any(keys) else []
        if shared:
            keys = [own.difference(*(group[side] for group in shared)) for side, own in enumerate(keys)]
            sides = _distinct_without(keys, columns, tables)
        left, right = (side.columns | _ignored(table, options) for side, table in zip(sides, tables, strict=True))
        groups = align(left, right, [*given, *shared], options.ignore, guess=not shared, synonyms=synonyms)
        groups = [tuple(tuple(name for name in names if name not in options.ignore) for names in g) for g in groups]
    return list(filter(any, groups)), tuple(tuple(sorted(own)) for own in keys), sides


def _only(tables: Sequence[Table], aligned: Sequence[Group], only: Sequence[str]) -> tuple[list[Table], list[Group]]:
    """The tables with just the named columns and their partners, and the groups that those make.

    A part that is named without the other parts, as `last` without `first`, is compared with the whole.
    """
    groups = [
        tuple(tuple(name for name in names if name in only) or names for names in group)
        for group in aligned
        if is_shared(group) and any(name in only for names in group for name in names)
    ]
    narrowed = []
    for side, table in enumerate(tables):
        kept = {*only, *(name for group in groups for name in group[side])}
        if kept.isdisjoint(table.values.columns):
            raise _no_partner(only)
        narrowed.append(replace(table, values=pl.DataFrame([c for c in table.values if c.name in kept])))
    return narrowed, groups


def _no_partner(only: Sequence[str]) -> UserError:
    names = " or ".join(map(repr, only))
    return UserError(f"only: no column of the other table goes with {names}. Pair them with --align LEFT=RIGHT.")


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

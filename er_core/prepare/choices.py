"""Check the user's choices of columns against the tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from er_core.core.record_names import MARK
from er_core.core.records import Schema, Table
from er_core.errors import UserError
from er_core.prepare.column_options import TYPES, ColumnOptions

Group = tuple[tuple[str, ...], ...]  # the columns of one field, in each table


def check_choices(tables: Sequence[Table], options: ColumnOptions) -> list[Group]:
    """Report every mistake in the options at once. Returns the columns that were aligned by hand."""
    known = {column for table in tables for column in table.values.columns}
    ids = {table.id_column for table in tables}  # ignoring the ids is needless, but allowed
    mistakes = [f"ignore: there is no column {c!r}" for c in options.ignore if c not in known | ids]
    mistakes += [f"only: there is no column {c!r} to match on" for c in options.only if c not in known]
    mistakes += [f"only: {c!r} is also ignored. Keep one" for c in options.only if c in options.ignore]
    mistakes += [f"types: there is no column {c!r}" for c in options.types if c not in known]
    mistakes += [
        f"types: {stated!r} is not a type. Give {column!r} one of: {', '.join(TYPES)}"
        for column, stated in options.types.items()
        if stated not in TYPES
    ]
    groups = []
    for entry in options.align:
        group = parse_group(entry, tables)
        if group is None and tables[0].short_name:
            mistakes.append(f"align: {entry!r} should name columns of the tables, as in crm:name=web:first+last")
        elif group is None:
            mistakes.append(f"align: {entry!r} needs two tables, and the form LEFT=RIGHT or LEFT=FIRST+SECOND")
        else:
            groups.append(group)
    for side, table in enumerate(tables):
        for column, uses in Counter(column for group in groups for column in group[side]).items():
            if column not in table.values.columns:
                mistakes.append(f"align: {table.name} has no column {column!r}")
            elif uses > 1 or column in options.ignore:
                mistakes.append(f"align: {column!r} is {'aligned twice' if uses > 1 else 'also ignored'}. Keep one")
        if set(table.values.columns) <= set(options.ignore):
            mistakes.append(f"ignore: no column of {table.name} is left. Keep at least one")
    _report(mistakes, tables)
    return groups


def schema_for(tables: Sequence[Table], schema: Schema) -> Schema:
    """A saved model's schema for these tables, which may come in another order. They must have its columns."""
    if (names := tuple(table.short_name for table in tables if table.short_name)) or schema.names:
        schema = _by_name(schema, names)
    if len(schema.fields[0].columns) != len(tables):
        made, wanted = ("link two tables", "dedupe") if len(tables) == 1 else ("deduplicate one table", "link")
        raise UserError(f"The model was made to {made}. Give --model one that `er {wanted}` saved.")
    mistakes = [
        f"{table.name} has no column {column!r}, which the model reads. Add it, or rename the one that holds it"
        for side, table in enumerate(tables)
        for field in schema.fields
        for column in field.columns[side]
        if column not in table.values.columns
    ]
    _report(mistakes, tables)
    return schema


def _by_name(schema: Schema, names: tuple[str, ...]) -> Schema:
    if not schema.names:
        raise UserError("The model was made for one table or two, and not for several. Leave the model out.")
    if sorted(names) != sorted(schema.names):
        raise UserError(
            f"The model was made for the tables {', '.join(schema.names)}. "
            "Give each of those, as NAME=PATH, or leave the model out."
        )
    places = [schema.names.index(name) for name in names]
    fields = tuple(replace(field, columns=tuple(field.columns[n] for n in places)) for field in schema.fields)
    keys, left_out = (tuple(each[n] for n in places) for each in (schema.keys, schema.left_out))
    return replace(schema, fields=fields, keys=keys, left_out=left_out, names=names)


def parse_group(entry: str, tables: Sequence[Table]) -> Group | None:
    """Parse `LEFT=RIGHT`. A name may itself hold `=` or `+`, so the reading with the fewest unknown columns wins."""
    if tables[0].short_name:
        return _parse_among_several(entry, tables)
    if len(tables) != 2:
        return None
    left, right = (table.values.columns for table in tables)
    cuts = [place for place, character in enumerate(entry) if character == "="]
    readings = [(_names(entry[:cut], left), _names(entry[cut + 1 :], right)) for cut in cuts]
    return min(filter(any, readings), key=lambda r: len({*r[0]} - {*left}) + len({*r[1]} - {*right}), default=None)


def _parse_among_several(entry: str, tables: Sequence[Table]) -> Group | None:
    """Each term of `A=B+C=NAME:D` is for the table that it names, or else for every other one that has its columns."""
    named: dict[str, tuple[str, ...]] = {}
    found: dict[str, tuple[str, ...]] = {}
    for term in filter(None, map(str.strip, entry.split("="))):
        name, _, rest = term.partition(MARK)
        readings = {table.short_name: (_names(term, table.values.columns), table) for table in tables}
        fits = {n: names for n, (names, table) in readings.items() if names and {*names} <= {*table.values.columns}}
        if not fits and name in readings and name not in named and rest:
            named[name] = _names(rest, readings[name][1].values.columns)
        elif not fits:
            return None
        found = fits | found
    group = tuple((found | named).get(table.short_name, ()) for table in tables)
    return group if "=" in entry and any(group) else None


def _names(text: str, columns: Sequence[str]) -> tuple[str, ...]:
    parts = [text] if text.strip() in columns else text.split("+")
    return tuple(filter(None, map(str.strip, parts)))


def _report(mistakes: list[str], tables: Sequence[Table]) -> None:
    if mistakes:
        columns = [f"The columns of {table.name} are: {', '.join(table.values.columns)}" for table in tables]
        raise UserError("\n".join(f"{line}." for line in [*mistakes, *columns]))

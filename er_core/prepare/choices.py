"""Check the user's choices of columns against the tables."""

from collections import Counter
from collections.abc import Sequence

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
        if group is None:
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


def check_schema(tables: Sequence[Table], schema: Schema) -> None:
    """Refuse tables that lack what a saved model reads."""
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


def parse_group(entry: str, tables: Sequence[Table]) -> Group | None:
    """Parse `LEFT=RIGHT`. A name may itself hold `=` or `+`, so the reading with the fewest unknown columns wins."""
    if len(tables) != 2:
        return None
    left, right = (table.values.columns for table in tables)
    cuts = [place for place, character in enumerate(entry) if character == "="]
    readings = [(_names(entry[:cut], left), _names(entry[cut + 1 :], right)) for cut in cuts]
    return min(filter(any, readings), key=lambda r: len({*r[0]} - {*left}) + len({*r[1]} - {*right}), default=None)


def _names(text: str, columns: Sequence[str]) -> tuple[str, ...]:
    parts = [text] if text.strip() in columns else text.split("+")
    return tuple(filter(None, map(str.strip, parts)))


def _report(mistakes: list[str], tables: Sequence[Table]) -> None:
    if mistakes:
        columns = [f"The columns of {table.name} are: {', '.join(table.values.columns)}" for table in tables]
        raise UserError("\n".join(f"{line}." for line in [*mistakes, *columns]))

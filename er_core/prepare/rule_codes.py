"""From the columns that the user's hard rules name, to a code for each row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.records import Field, Records, Schema, Table
from er_core.core.rules import ANY, NO_RULES, NONE, Rule, Rules
from er_core.errors import UserError
from er_core.prepare.choices import Group, parse_group
from er_core.prepare.columns import encode, merged
from er_core.prepare.kinds import normalise
from er_core.prepare.originals import Originals
from er_core.prepare.schema import field_of


def find_rules(tables: Sequence[Table], schema: Schema, named: Mapping[Any, Sequence[str]]) -> tuple[Rule, ...]:
    """`named` has the entries of each kind of rule: a column of either table, or `LEFT=RIGHT`."""
    found = (Rule(kind, _columns(entry, tables, schema)) for kind, entries in named.items() for entry in entries)
    return tuple(sorted(set(found), key=lambda rule: (rule.kind, rule.columns)))


def encode_rules(tables: Sequence[Table], records: Records, rules: tuple[Rule, ...], types: Mapping[str, str]) -> Rules:
    """Values have one code if they are equal once normalised. The order of the rows changes no code."""
    if not rules:
        return NO_RULES
    return Rules(rules, np.column_stack([_codes(rule, tables, records, types) for rule in rules]))


def _columns(entry: str, tables: Sequence[Table], schema: Schema) -> Group:
    has = [entry in table.values.columns for table in tables]
    if any(has):
        fields = [field.columns for field in schema.fields if (entry,) in field.columns and all(field.columns)]
        if all(has) and all(entry in names for columns in fields for names in columns):
            return ((entry,),) * len(tables)
        if len(fields) == 1:
            return fields[0]
        example = f"{entry}=COLUMN" if has[0] else f"COLUMN={entry}"
        cause = f"cannot tell which column of the other table goes with it. Name both, as in {example}"
    else:
        group = parse_group(entry, tables)
        if group and all(
            names and {*names} <= {*table.values.columns} for names, table in zip(group, tables, strict=True)
        ):
            return group
        cause = "names a column that is not there, or the ids. Name another"
    columns = "".join(f"\nThe columns of {table.name} are: {', '.join(table.values.columns)}." for table in tables)
    raise UserError(f"The rule on {entry!r} {cause}.{columns}")


def _codes(rule: Rule, tables: Sequence[Table], records: Records, types: Mapping[str, str]) -> Ints:
    if field := next((field for field in records.schema.fields if field.columns == rule.columns), None):
        text = records.text[field.name].gather(records.record_of_row)
    else:
        field, text = _read(rule.columns, tables, records, types)
    if field.kind == "text":  # a code is the same however it is grouped; a single point may be a decimal one
        grouped = text.str.count_matches(".", literal=True) > 1
        text = text.str.replace_all("[ .]", "").zip_with(grouped, text.str.replace_all(" ", "", literal=True))
    return text.rank("dense").cast(pl.Int32).fill_null(NONE if rule.kind == "must_agree" else ANY).to_numpy()


def _read(group: Group, tables: Sequence[Table], records: Records, types: Mapping[str, str]) -> tuple[Field, pl.Series]:
    """Columns that are not a field of the records, typed and normalised as if they were, for each of their rows."""
    sides, order = [], records.rows["table"].unique(maintain_order=True)
    originals = Originals(records, tables)
    for number in order:
        places = originals.place[originals.table_of == number]
        sides.append({name: column.take(places) for name, column in encode(tables[number], group[number]).items()})
    field = field_of(tuple(group[number] for number in order), sides, types)
    columns = [merged(list(side.values()), len(tables[number].ids)) for number, side in zip(order, sides, strict=True)]
    read = normalise([c.values for c in columns], [c.counts for c in columns], field.kind, field.style)
    return field, pl.concat([text.alias("").gather(c.codes) for (text, _), c in zip(read, columns, strict=True)])

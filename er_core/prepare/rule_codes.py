"""Find the columns that the user's hard rules name, and encode each row's values in them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.records import Records, Schema, Table, is_shared
from er_core.core.rules import ANY, NO_RULES, NONE, Rule, Rules
from er_core.errors import UserError
from er_core.prepare.choices import Group, parse_group
from er_core.prepare.columns import Column, encode, joined, merged
from er_core.prepare.originals import Originals
from er_core.prepare.schema import field_of
from er_core.prepare.synonyms import normalise_with


def find_rules(tables: Sequence[Table], schema: Schema, named: Mapping[Any, Sequence[str]]) -> tuple[Rule, ...]:
    """`named` has the entries of each kind of rule: a column of either table, `LEFT=RIGHT` or (`same_if`) `A+B`."""
    found = (_rule(kind, entry, tables, schema) for kind, entries in named.items() for entry in entries)
    return tuple(sorted(set(found), key=lambda rule: (rule.kind, rule.columns)))


def encode_rules(tables: Sequence[Table], records: Records, rules: tuple[Rule, ...], types: Mapping[str, str]) -> Rules:
    """Values get the same code if they are equal once normalised. The order of the rows changes no code."""
    originals, encoded = Originals(records, tables), NO_RULES
    if apart := tuple(rule for rule in rules if rule.kind != "same_if"):
        encoded = Rules(apart, np.column_stack([_codes(rule, originals, types) for rule in apart]))
    if same_if := tuple(rule for rule in rules if rule.kind == "same_if"):
        encoded = replace(encoded, same_if=same_if, keys=np.column_stack([_keys(r, originals, types) for r in same_if]))
    return encoded


def _rule(kind: Any, entry: str, tables: Sequence[Table], schema: Schema) -> Rule:
    if kind != "same_if":
        return Rule(kind, _columns(entry, tables, schema))
    parts = _parts(entry, tables, schema)
    return Rule(kind, tuple(tuple(name for part in parts for name in part[n]) for n in range(len(tables))), parts)


def _parts(entry: str, tables: Sequence[Table], schema: Schema) -> tuple[Group, ...]:
    """The columns of each value that `A+B` or `A+B=C+D` compares. Parts of one field, as of a name, make one value."""
    if any(entry in table.values.columns for table in tables) or ("=" in entry and len(tables) > 1):
        group = _columns(entry, tables, schema)
        if len(counts := {len(names) for names in group if names}) > 1:
            return (group,)
        return tuple(tuple(names[part : part + 1] for names in group) for part in range(counts.pop()))
    names = [name.strip() for name in entry.split("+")]
    wholes = [
        field.columns
        for field in schema.fields
        if field.shared and any(len(own) > 1 and {*own} <= {*names} for own in field.columns)
    ]
    rest = [name for name in names if not any(name in own for whole in wholes for own in whole)]
    return (*wholes, *(_columns(name, tables, schema) for name in rest))


def _columns(entry: str, tables: Sequence[Table], schema: Schema) -> Group:
    has = [entry in table.values.columns for table in tables]
    if any(has):
        fields = [field.columns for field in schema.fields if (entry,) in field.columns and field.shared]
        if all(has) and all(entry in names for columns in fields for names in columns):
            return ((entry,),) * len(tables)
        if len(fields) == 1:
            return fields[0]
        if schema.names and not fields:
            return tuple((entry,) if has_it else () for has_it in has)
        example = f"{entry}=COLUMN" if has[0] else f"COLUMN={entry}"
        cause = f"cannot tell which column of the other table goes with it. Name both, as in {example}"
    else:
        group = parse_group(entry, tables)
        if (
            group
            and is_shared(group)
            and all({*names} <= {*table.values.columns} for names, table in zip(group, tables, strict=True))
        ):
            return group
        cause = "names a column that is not there, or the ids. Name another"
    columns = "".join(f"\nThe columns of {table.name} are: {', '.join(table.values.columns)}." for table in tables)
    raise UserError(f"The rule on {entry!r} {cause}.{columns}")


def _codes(rule: Rule, originals: Originals, types: Mapping[str, str]) -> Ints:
    text = _comparable(rule.columns, originals, types)
    codes = text.rank("dense").cast(pl.Int32).fill_null(NONE if rule.kind == "must_agree" else ANY).to_numpy()
    # Among several tables, a rule does not bind one that has no such column.
    return codes * np.array([bool(names) for names in rule.columns])[originals.table_of]


def _keys(rule: Rule, originals: Originals, types: Mapping[str, str]) -> Ints:
    """A number from 1 for each combination of the rule's values, and 0 where any of its columns is blank."""
    values = []
    for part in rule.parts:
        written = originals.by_row(
            [
                pl.select(pl.concat_str([side[name].cells() for name in names], separator=" ")).to_series()
                if names
                else joined([], len(table.ids))
                for side, names, table in zip(_encoded(part, originals), part, originals.tables, strict=True)
            ]
        )
        values.append(same_if_values(written, _comparable(part, originals, types)))
    return (
        pl.select(pl.concat_str(values, separator="\t").rank("dense").cast(pl.Int32).fill_null(0))
        .to_series()
        .to_numpy()
    )


def same_if_values(written: pl.Series, comparable: pl.Series) -> pl.Series:
    """Marks are part of an email address: j.smith@ and jsmith@ may be two people."""
    return written.str.to_lowercase().zip_with(written.str.contains("@"), comparable).set(written.is_null(), None)


def _comparable(group: Group, originals: Originals, types: Mapping[str, str]) -> pl.Series:
    """Each row's normalised value in these columns, which need not be a field of the records."""
    records = originals.records
    if field := next((field for field in records.schema.fields if field.columns == group), None):
        text = records.text[field.name].alias("").gather(records.record_of_row)
    else:
        sides = _encoded(group, originals)
        field = field_of(group, sides, types)
        columns = [
            merged([side[name] for name in names], len(table.ids))
            for side, names, table in zip(sides, group, originals.tables, strict=True)
        ]
        read = normalise_with(
            records.schema.synonyms, [c.values for c in columns], [c.counts for c in columns], field.kind, field.style
        )
        text = originals.by_row([text.gather(c.codes) for (text, _), c in zip(read, columns, strict=True)])
    return ungrouped(text) if field.kind == "text" else text


def ungrouped(text: pl.Series) -> pl.Series:
    """A code is the same however its characters are grouped. A single point is kept: it may be a decimal point."""
    grouped = text.str.count_matches(".", literal=True) > 1
    return text.str.replace_all("[ .]", "").zip_with(grouped, text.str.replace_all(" ", "", literal=True))


def _encoded(group: Group, originals: Originals) -> list[dict[str, Column]]:
    return [encode(table, names) for table, names in zip(originals.tables, group, strict=True)]

"""From tables to records."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.records import Field, Records, Schema, Table
from er_core.prepare.choices import check_choices, check_schema
from er_core.prepare.column_options import ColumnOptions
from er_core.prepare.columns import Column, joined, merged
from er_core.prepare.kinds import normalise
from er_core.prepare.row_keys import row_keys
from er_core.prepare.schema import find_fields
from er_core.read.hashes import as_hex, hash_rows, trimmed


@dataclass(frozen=True)
class _Side:
    """One table's records, in the order of their `hashes`. `rows` has the `id`, `hash` and `record` of each row."""

    rows: pl.DataFrame
    hashes: Ints
    columns: dict[str, Column]


def prepare(tables: Sequence[Table], options: ColumnOptions = ColumnOptions(), schema: Schema | None = None) -> Records:
    """The records of one table or two. The order of rows, columns and tables changes nothing but who is called what.

    A saved model's `schema` is used as it is, in place of the options.
    """
    if schema is None:
        schema, sides = _discover(tables, options)
    else:
        check_schema(tables, schema)
        sides = [
            _side(table, trimmed(table.values), {column for field in schema.fields for column in field.columns[number]})
            for number, table in enumerate(tables)
        ]
    order = [1, 0] if schema.swapped else list(range(len(tables)))
    split = len(sides[order[0]].hashes)
    text, numbers = {}, np.empty((sum(len(side.hashes) for side in sides), len(schema.fields)))
    for place, field in enumerate(schema.fields):
        text[field.name], numbers[:, place] = _values(field, sides, order)
    rows = pl.concat(
        sides[number].rows.select(pl.lit(number, pl.Int8).alias("table"), "id", "hash", pl.col("record") + start)
        for number, start in zip(order, (0, split), strict=False)
    )
    hashes = sides[0].hashes if len(sides) == 1 else np.concatenate([_aligned_hashes(schema, sides, n) for n in order])
    blank = pl.DataFrame(text).select(pl.all_horizontal(pl.all().is_null())).to_series()
    return Records(schema, rows, pl.DataFrame(text), numbers, pl.Series("content", hashes).set(blank, None), split)


def _discover(tables: Sequence[Table], options: ColumnOptions) -> tuple[Schema, list[_Side]]:
    by_hand = check_choices(tables, options)
    sides, keys = [], []
    for number, table in enumerate(tables):
        values = trimmed(table.values)
        wanted = set(values.columns) - set(options.ignore)
        chosen = {*options.types, *(column for group in by_hand for column in group[number])}
        found = wanted.intersection(row_keys(values)) - chosen
        keys.append(tuple(sorted(found)) if found != wanted else ())
        sides.append(_side(table, values, wanted.difference(keys[-1])))
    sizes = [(len(side.hashes), side.hashes.astype(">u8").tobytes()) for side in sides]
    swapped = sizes[-1] < sizes[0]
    turn = slice(None, None, -1 if swapped else 1)
    fields = find_fields([side.columns for side in sides[turn]], [group[turn] for group in by_hand], options.types)
    return Schema(tuple(replace(field, columns=field.columns[turn]) for field in fields), swapped, tuple(keys)), sides


def _side(table: Table, values: pl.DataFrame, used: Collection[str]) -> _Side:
    of_rows = hash_rows(values)
    evidence = pl.DataFrame([column for column in values if column.name in used])
    of_evidence = of_rows if evidence.width == values.width else hash_rows(evidence)
    hashes, first, record = np.unique(of_evidence, return_index=True, return_inverse=True)
    rows = pl.DataFrame({"id": table.ids, "hash": as_hex(of_rows), "record": record.astype(np.int32)})
    return _Side(rows.sort("record", "id"), hashes, {c.name: Column.of(c, first) for c in evidence})


def _values(field: Field, sides: Sequence[_Side], order: Sequence[int]) -> tuple[pl.Series, Floats]:
    columns = [merged([sides[n].columns[name] for name in field.columns[n]], len(sides[n].hashes)) for n in order]
    read = normalise([c.values for c in columns], [c.counts for c in columns], field.kind, field.style)
    both = [(text.gather(c.codes), numbers[c.codes]) for (text, numbers), c in zip(read, columns, strict=True)]
    return pl.concat([text for text, _ in both], rechunk=True), np.concatenate([numbers for _, numbers in both])


def _aligned_hashes(schema: Schema, sides: Sequence[_Side], number: int) -> Ints:
    """Hashes of the records by field, so that they are equal across tables whatever the columns are called."""
    side = sides[number]
    written = {name: column.written.gather(column.codes) for name, column in side.columns.items()}
    cells = {field.name: [written[name] for name in field.columns[number]] for field in schema.fields}
    return hash_rows(pl.DataFrame({name: joined(parts, len(side.hashes)) for name, parts in cells.items()}))

"""From tables to records. The values alone decide which rows are identical, and the order of records and fields."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.records import Field, Records, Schema, Synonyms, Table
from er_core.prepare.align_several import content_order
from er_core.prepare.choices import schema_for
from er_core.prepare.column_options import ColumnOptions
from er_core.prepare.columns import Column, encode, merged
from er_core.prepare.discovery import discover
from er_core.prepare.row_hashing import DistinctRows, ordered_hash, unordered_hash
from er_core.prepare.schema import named
from er_core.prepare.synonyms import normalise_with
from er_core.prepare.uninformative import say_too_little
from er_core.read.hashes import row_hashes


@dataclass(frozen=True)
class _Cells:
    """One field of one table. `column` has the normalised values with the hashes of the written ones."""

    column: Column
    numbers: Floats


@dataclass(frozen=True)
class _Numbered:
    """One table's records in order: a distinct row of each and its `content`.

    `record` is that of each distinct row, and `bag` the hash that the records are sorted by.
    """

    first: Ints
    content: Ints
    record: Ints
    bag: Ints


def prepare(
    tables: Sequence[Table],
    options: ColumnOptions = ColumnOptions(),
    schema: Schema | None = None,
    synonyms: Synonyms = (),
) -> Records:
    """The records of the tables. The order of rows, columns and tables changes nothing but the fields' names.

    A saved model's `schema` is used as it is, in place of the options and the synonyms.
    """
    names = tuple(table.short_name for table in tables if table.short_name)
    if schema is None:
        fields, keys, sides = discover(tables, options, synonyms)
    else:
        schema = schema_for(tables, schema)
        synonyms = schema.synonyms
        fields, sides = list(schema.fields), [_read_by(schema, table, n) for n, table in enumerate(tables)]
    turns = content_order([side.columns for side in sides]) if names else list(range(len(tables)))
    cells = [_normalised(field, sides, synonyms, turns) for field in fields]
    bags = [unordered_hash((each[n].column for each in cells), side.height) for n, side in enumerate(sides)]
    if schema is None:
        order = _field_order(fields, cells, sides, bags)
        fields, cells = [fields[place] for place in order], [cells[place] for place in order]
    numbered = [_number([each[n].column for each in cells], bag) for n, bag in enumerate(bags)]
    if schema is None:
        sizes = [(len(own.first), int(own.content.sum())) for own in numbered]
        swapped = sizes[-1] < sizes[0] and not names
        schema = Schema(named(fields, int(swapped)), swapped, keys, synonyms, names, left_out=_left_out(fields, sides))
    return _assemble(schema, tables, sides, cells, numbered, [1, 0] if schema.swapped else turns)


def _left_out(fields: Sequence[Field], sides: Sequence[DistinctRows]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(sorted({*s.columns}.difference(*(f.columns[n] for f in fields)))) for n, s in enumerate(sides))


def _read_by(schema: Schema, table: Table, number: int) -> DistinctRows:
    used = {name for field in schema.fields for name in field.columns[number]}
    return DistinctRows.of(encode(table, used), len(table.ids))


def _normalised(field: Field, sides: Sequence[DistinctRows], synonyms: Synonyms, turns: Sequence[int]) -> list[_Cells]:
    """The field in each table. They are read in the order of `turns`: the first sets that of a position's axes.

    A value of which normalising leaves nothing, such as the date 9999-12-31, is a blank like any other.
    """
    columns = [merged([sides[t].columns[n] for n in field.columns[t]], sides[t].height) for t in turns]
    read = normalise_with(synonyms, [c.values for c in columns], [c.counts for c in columns], field.kind, field.style)
    cells = [
        _Cells(replace(column, values=text, hashes=column.hashes * text.is_not_null().to_numpy()), numbers)
        for column, (text, numbers) in zip(columns, read, strict=True)
    ]
    return [cells[turn] for turn in np.argsort(turns)]


def _field_order(
    fields: Sequence[Field], cells: Sequence[Sequence[_Cells]], sides: Sequence[DistinctRows], bags: Sequence[Ints]
) -> list[int]:
    """Fields with more distinct text come first, which a few edits seldom change. Ties go by the values in each row."""
    weights = [bag * np.bincount(side.of_row).astype(np.uint64) for bag, side in zip(bags, sides, strict=True)]

    def key(place: int) -> tuple[int, int, list[tuple[str, ...]]]:
        columns = [each.column for each in cells[place]]
        size = sum(int(column.values.str.len_bytes().sum()) for column in columns)
        spread = sum(int(c.hashes[c.codes] @ weight) for c, weight in zip(columns, weights, strict=True))
        return -size, spread, sorted(fields[place].columns)

    return sorted(range(len(fields)), key=key)


def _number(columns: Sequence[Column], bag: Ints) -> _Numbered:
    """Records are sorted by a hash that ignores the order of fields, so that they keep their order if that changes."""
    content, first, record = np.unique(ordered_hash(columns, len(bag)), return_index=True, return_inverse=True)
    order = np.argsort(bag[first], kind="stable")
    number = np.empty(len(order), np.int32)
    number[order] = np.arange(len(order))
    return _Numbered(first[order], content[order], number[record], bag[first[order]])


def _assemble(
    schema: Schema,
    tables: Sequence[Table],
    sides: Sequence[DistinctRows],
    cells: Sequence[Sequence[_Cells]],
    numbered: Sequence[_Numbered],
    order: Sequence[int],
) -> Records:
    starts = np.cumsum([0, *(len(numbered[n].first) for n in order)]).tolist()
    content = np.concatenate([numbered[n].content for n in order])
    text, numbers = {}, np.empty((len(content), len(schema.fields)))
    for place, (field, own) in enumerate(zip(schema.fields, cells, strict=True)):
        columns = {n: own[n].column.take(numbered[n].first) for n in order}
        text[field.name] = pl.concat([column.cells().alias("") for column in columns.values()], rechunk=True)
        numbers[:, place] = np.concatenate([own[n].numbers[column.codes] for n, column in columns.items()])
    rows = pl.concat(
        pl.DataFrame(
            {"id": tables[n].record_ids, "hash": row_hashes(tables[n]), "record": numbered[n].record[sides[n].of_row]}
        )
        .select(pl.lit(n, pl.Int8).alias("table"), "id", "hash", pl.col("record") + start)
        .sort("record", "id")
        for n, start in zip(order, starts, strict=False)
    )
    values, split = pl.DataFrame(text), starts[1]
    if schema.names:  # mixed, so that any stretch of records is a fair sample of them
        mixed = np.argsort(np.concatenate([numbered[n].bag for n in order]), kind="stable")
        number = np.empty(len(mixed), np.int32)
        number[mixed] = np.arange(len(mixed))
        rows = rows.with_columns(record=number[rows["record"].to_numpy()]).sort("record", maintain_order=True).rechunk()
        values, numbers, content, split = values[mixed], numbers[mixed], content[mixed], len(mixed)
    said = pl.Series("content", content * ~say_too_little(values)).replace(0, None)
    return Records(schema, rows, values, numbers, said, split)

"""The records' values as they were written. Both papers work on these, and not on our normalised ones."""

from collections.abc import Sequence

import polars as pl

from er_core.core.records import Records, Table


def as_written(records: Records, tables: Sequence[Table]) -> pl.DataFrame:
    """Like `records.text`: a row for each record, a column for each field, and null for a blank."""
    first, parts = records.rows[records.row_start[:-1]], []
    for rows in first.partition_by("table"):
        number = rows["table"][0]
        table = tables[number]
        values = table.values[rows["id"].replace_strict(table.ids, pl.arange(len(table.ids), eager=True))]
        fields = {field.name: _joined(values, field.columns[number]) for field in records.schema.fields}
        parts.append(pl.DataFrame(fields))
    return pl.DataFrame([column.set(records.text[column.name].is_null(), None) for column in pl.concat(parts)])


def _joined(values: pl.DataFrame, columns: Sequence[str]) -> pl.Series:
    parts = [pl.Series([None], dtype=pl.String).new_from_index(0, len(values)), *(values[name] for name in columns)]
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()

"""The records' values as they were written. Both papers work on these, and not on our normalised ones."""

from collections.abc import Sequence

import polars as pl

from er_core.core.records import Records, Table
from er_core.prepare.columns import encode, joined


def as_written(records: Records, tables: Sequence[Table]) -> pl.DataFrame:
    """Like `records.text`: a row for each record, a column for each field, and null for a blank or a placeholder."""
    first, parts = records.rows[records.row_start[:-1]], []
    for rows in (by_table := first.partition_by("table")):
        number = rows["table"][0]
        table = tables[number]
        places = rows["id"].replace_strict(table.record_ids, pl.arange(len(table.ids), eager=True)).to_numpy()
        fields = {field.name: field.columns[number] for field in records.schema.fields}
        columns = encode(table, {name for names in fields.values() for name in names})
        cells = {name: column.take(places).cells() for name, column in columns.items()}
        parts.append(
            pl.DataFrame({f: joined([cells[name] for name in names], len(rows)) for f, names in fields.items()})
        )
    written = pl.concat(parts)[pl.concat([rows["record"] for rows in by_table]).arg_sort()]
    return pl.DataFrame([column.set(records.text[column.name].is_null(), None) for column in written])

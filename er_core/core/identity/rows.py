"""One table's rows, in the form in which they are recognised later."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from xxhash import xxh32_hexdigest

from er_core.core.records import Field, Records


@dataclass(frozen=True)
class Rows:
    """`cells` has a column of normalised values for each field, named by `field_key`.

    `stamps` are the fields that speak of the export and not of a record: one value throughout, or one day's dates.
    """

    ids: pl.Series
    hashes: pl.Series
    cells: pl.DataFrame
    stamps: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)


def field_key(field: Field, table: int) -> str:
    """From that table's own columns, since a field's name changes with the other table's."""
    return xxh32_hexdigest("\x1f".join(field.columns[table]).encode())


def span_of(records: Records, table: int) -> slice:
    """Where the rows of the user's first or second table lie in `records.rows`."""
    split = int(records.row_start[records.split])
    return slice(0, split) if table == records.schema.swapped else slice(split, len(records.rows))


def rows_of(records: Records, table: int) -> Rows:
    span = span_of(records, table)
    rows, record = records.rows[span], records.record_of_row[span]
    cells, stamps = {}, []
    for place, field in enumerate(records.schema.fields):
        if field.columns[table]:
            cells[key := field_key(field, table)] = values = records.text[field.name].gather(record)
            one_day = field.kind == "date" and np.ptp(records.numbers[record, place]) < 2
            if one_day or values.eq_missing(values[0]).all():
                stamps.append(key)
    return Rows(rows["id"], rows["hash"], pl.DataFrame(cells), tuple(stamps) if len(stamps) < len(cells) else ())

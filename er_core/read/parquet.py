"""Parquet files."""

import io
from datetime import datetime
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from er_core.errors import UserError
from er_core.read.arrow_columns import is_unusual
from er_core.read.grid import Sheet
from er_core.read.limits import CELL_BYTES, check_expansion, check_width
from er_core.read.typed import read_typed

_NANOSECONDS_HOLD = datetime(1678, 1, 1), datetime(2262, 1, 1)


def read_parquet(name: str, data: bytes, size: int) -> Sheet:
    """The table in a Parquet file. `size` is that of the file on disk, for the limit on unpacking."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data), arrow_extensions_enabled=True)
        schema = file.schema_arrow
        check_width(name, len(schema))
        check_expansion(name, size, CELL_BYTES * len(schema) * file.metadata.num_rows)
        unit = _unit_of_int96(data, file)
        if unit == "ns" and not any(map(is_unusual, schema.types)) and len(set(schema.names)) == len(schema):
            table = pl.read_parquet(io.BytesIO(data))  # quicker, where polars knows every type
        else:
            table = _open(data, file, unit).read()
    except (pl.exceptions.PolarsError, pa.ArrowException, OSError):
        raise UserError(f"{name} is a damaged Parquet file. Copy or export it again.") from None
    return read_typed(name, table, size)


def _open(data: bytes, file: Any, unit: str) -> Any:
    """Text is read as a dictionary, so that a long value that many cells share is held once."""
    texts = [column.path for column in file.schema if column.logical_type.type == "STRING"]
    options = {"coerce_int96_timestamp_unit": unit, "read_dictionary": texts, "arrow_extensions_enabled": True}
    return pq.ParquetFile(pa.BufferReader(data), **options)


def _unit_of_int96(data: bytes, file: Any) -> str:
    """Spark and Hive write times as INT96. They are read in nanoseconds, unless a year is beyond what those hold."""
    paths = [column.path for column in file.schema if column.physical_type == "INT96"]
    if set(paths) - set(file.schema_arrow.names):  # some are nested
        return "us"
    columns = _open(data, file, "us").read(paths).columns if paths else []
    times = (pl.Series(column.cast(pa.timestamp("us"))) for column in columns)
    return "ns" if all(column.is_between(*_NANOSECONDS_HOLD).all() for column in times) else "us"

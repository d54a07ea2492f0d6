"""Arrow's columns as polars series, including the types that polars lacks or misreads."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import polars as pl
import pyarrow as pa

from er_core.read.python_values import text_column


def is_unusual(kind: pa.DataType) -> bool:
    """Whether polars cannot take this type, or one nested in it, as it is."""
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_decimal256(kind) or pa.types.is_interval(kind):
        return True
    if pa.types.is_timestamp(kind):
        return bool(re.match(r"[-+]", kind.tz or ""))  # an offset such as +05:30, and not a named time zone
    return any(is_unusual(kind.field(place).type) for place in range(kind.num_fields))


def from_arrow(name: str, column: Any) -> Iterator[pl.Series]:
    """The series for an Arrow array: one, or one for each field of an unusual struct."""
    kind = column.type
    if not is_unusual(kind):
        yield pl.Series(column).alias(name)
    elif pa.types.is_struct(kind):
        for field, part in zip(kind, column.flatten(), strict=True):
            yield from from_arrow(f"{name}.{field.name}", part)
    elif pa.types.is_timestamp(kind):
        offset = datetime.strptime(kind.tz, "%z").utcoffset()
        yield (pl.Series(column.cast(pa.timestamp(kind.unit))) + offset).alias(name)
    elif isinstance(kind, pa.BaseExtensionType) and kind.extension_name == "arrow.uuid":
        yield as_uuid(pl.Series(column.cast(kind.storage_type))).alias(name)
    elif isinstance(kind, pa.ExtensionType) and hasattr(kind, "to_pandas_dtype"):  # pandas' periods and intervals
        yield pl.Series(column.to_pandas().astype("string")).alias(name)
    else:
        yield text_column(name, column.to_pylist(maps_as_pydicts="lossy"))


def as_uuid(column: pl.Series) -> pl.Series:
    """Values of 16 bytes, in the usual form of a UUID."""
    return column.bin.encode("hex").str.replace(r"^(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-")

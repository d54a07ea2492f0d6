"""Tables whose columns have types: Parquet files, and polars, pandas and Arrow frames."""

import io
from collections.abc import Iterator
from typing import Any

import polars as pl

from er_core.errors import UserError
from er_core.read.grid import Sheet, check_names, unnamed
from er_core.read.limits import CELL_BYTES, check_expansion, check_width


def read_parquet(name: str, data: bytes) -> Sheet:
    """The table in a Parquet file."""
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        width = len(scan.collect_schema())
        check_width(name, width)
        check_expansion(name, len(data), CELL_BYTES * width * scan.select(pl.len()).collect().item())
        frame = scan.collect()
    except pl.exceptions.PolarsError:
        raise UserError(f"{name} is a damaged Parquet file. Copy or export it again.") from None
    return read_typed(name, frame, len(data))


def read_typed(name: str, source: Any, packed: int | None = None) -> Sheet:
    """A frame's values, written as a CSV file would have them. `packed` is the size of the file that it came from."""
    frame = _to_polars(name, source)
    check_width(name, frame.width)
    columns = [text for column in frame for text in _as_text(name, column.name, unnamed(column))]
    check_names(name, [column.name for column in columns])
    if packed:  # a file holds a long value once, however many cells have it
        check_expansion(name, packed, sum(int(unnamed(c).str.len_bytes().cast(pl.Int64).sum()) for c in columns))
    return Sheet.of(name, pl.DataFrame(columns))


def _to_polars(name: str, source: Any) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        check_names(name, [str(column) for column in source.columns])
        named_levels = [level for level in source.index.names if level is not None and level not in source.columns]
        source = source.reset_index(named_levels) if named_levels else source
        return pl.DataFrame([_from_pandas(column).alias(str(title)) for title, column in source.items()])
    if hasattr(source, "__arrow_c_stream__"):
        return pl.DataFrame(source)
    raise UserError(f"{name} is a {type(source).__name__}. Give a path, or a polars, pandas or Arrow table.")


def _from_pandas(column: Any) -> pl.Series:
    return pl.Series(column.astype("string") if column.dtype == object else column)  # objects may be of mixed types


def _as_text(name: str, title: str, column: pl.Series) -> Iterator[pl.Series]:
    if isinstance(column.dtype, pl.Struct):
        for part in column.struct.unnest():
            yield from _as_text(name, f"{title}.{part.name}", unnamed(part))
        return
    try:
        yield _written(column).alias(title)
    except pl.exceptions.PolarsError:
        raise UserError(f"{name}: the column {title!r} holds {column.dtype}, not text. Convert or remove it.") from None


def _written(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():  # pandas turns whole numbers into floats when one is missing
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if isinstance(column.dtype, pl.Datetime):
        return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    if isinstance(column.dtype, pl.Duration):
        return column.dt.to_string("iso")
    if isinstance(column.dtype, pl.List | pl.Array):
        return column.cast(pl.List(pl.String)).list.join(", ")
    return column.cast(pl.String)

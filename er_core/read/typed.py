"""Tables whose columns have types: polars, pandas and Arrow frames."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from er_core.errors import UserError
from er_core.read.grid import Sheet, unnamed
from er_core.read.limits import check_expansion, check_width
from er_core.read.python_values import as_text, text_column

_LONE_COLUMN = "value"
_FARTHEST_DAY = 90_000_000  # from 1970, some 250,000 years. Databases write `infinity` as a day beyond it
_A_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6}


def read_typed(name: str, source: Any, packed: int | None = None) -> Sheet:
    """A frame's values, written as a CSV file would have them. `packed` is the size of the file that it came from."""
    typed = _columns(name, as_frame(source))
    check_width(name, len(typed))
    columns = [text for column in typed for text in _as_text(name, column.name, unnamed(column))]
    if packed:  # a file holds a long value once, however many cells have it
        check_expansion(name, packed, sum(int(unnamed(c).str.len_bytes().cast(pl.Int64).sum()) for c in columns))
    return Sheet.of_columns(name, columns)


def as_frame(source: Any) -> Any:
    """A series or an Arrow array as a table of one column, in the same library. Anything else is left as it is."""
    if isinstance(source, pl.LazyFrame) or hasattr(source, "columns"):
        return source
    if hasattr(source, "to_frame"):
        return source.to_frame(name=_LONE_COLUMN if source.name in (None, "") else source.name)
    if hasattr(source, "null_count") and hasattr(source, "type"):
        import pyarrow as pa

        is_table = pa.types.is_struct(source.type)
        return pa.Table.from_struct_array(source) if is_table else pa.table({_LONE_COLUMN: source})
    return source


def library_of(source: Any) -> str | None:
    """That of a frame, or None for a path."""
    libraries = {cls.__module__.partition(".")[0] for cls in type(source).__mro__}
    return next((name for name in ("pandas", "pyarrow", "polars") if name in libraries), None)


def _columns(name: str, source: Any) -> list[pl.Series]:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect().get_columns()
    if hasattr(source, "iloc"):
        named_levels = [level for level in source.index.names if level is not None and level not in source.columns]
        source = source.reset_index(named_levels) if named_levels else source
        return [_from_pandas(column).alias(str(title)) for title, column in source.items()]
    if hasattr(source, "__arrow_c_stream__"):
        import pyarrow as pa

        from er_core.read.arrow_columns import from_arrow

        table = pa.table(source)
        return [part for each in zip(table.column_names, table.columns, strict=True) for part in from_arrow(*each)]
    raise UserError(f"{name} is a {type(source).__name__}. Give a path, or a polars, pandas or Arrow table.")


def _from_pandas(column: Any) -> pl.Series:
    import pandas as pd

    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_localize(None)
    if isinstance(column.dtype, pd.ArrowDtype):
        from er_core.read.arrow_columns import from_arrow

        parts = list(from_arrow("", column.array.__arrow_array__()))
        return parts[0] if parts[0].name == "" else pl.DataFrame({p.name[1:]: p for p in parts}).to_struct()
    values = column.cat.categories.dtype if isinstance(column.dtype, pd.CategoricalDtype) else column.dtype
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":  # objects may be of mixed types
        column = pd.Series([_plain(value) for value in column], dtype=object)
    if column.dtype == object or values.kind == "c" or isinstance(values, pd.PeriodDtype | pd.IntervalDtype):
        column = column.astype("string")
    return pl.Series(column)


def _plain(value: Any) -> Any:
    """An object that pandas would write in Python's notation, or not at all, as text."""
    if isinstance(value, bytes):
        text = value.decode(errors="replace")
        return value.hex() if "\ufffd" in text else text
    return as_text(value) if isinstance(value, list | tuple | dict | np.ndarray | Decimal) else value


def _as_text(name: str, title: str, column: pl.Series) -> Iterator[pl.Series]:
    if isinstance(column.dtype, pl.BaseExtension):
        column = column.ext.storage()
    if isinstance(column.dtype, pl.Struct):
        for part in column.struct.unnest():
            yield from _as_text(name, f"{title}.{part.name}", unnamed(part))
        return
    try:
        yield _written(column).alias(title)
    except pl.exceptions.PolarsError:
        if column.dtype != pl.Binary or not (column.bin.size() == 16).all():
            raise UserError(
                f"{name}: the column {title!r} holds {column.dtype}, not text. Convert or remove it."
            ) from None
        from er_core.read.arrow_columns import as_uuid

        yield as_uuid(column).alias(title)


def _written(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind.is_float():  # pandas turns whole numbers into floats when one is missing
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if isinstance(kind, pl.Date | pl.Datetime):
        return _written_dates(column)
    if isinstance(kind, pl.Time):
        return column.dt.to_string("%H:%M:%S%.f")
    if isinstance(kind, pl.Duration):
        return column.dt.to_string("iso")
    if isinstance(kind, pl.List | pl.Array) and not kind.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(", ")
    if kind.is_nested() or kind == pl.Object:
        return text_column("", column.to_list())
    return column.cast(pl.String)


def _written_dates(column: pl.Series) -> pl.Series:
    unit = getattr(column.dtype, "time_unit", None)
    days = column.to_physical().cast(pl.Int64) // (_A_DAY.get(unit, 2**62) if unit else 1)
    finite = pl.select(pl.when(days.abs() < _FARTHEST_DAY).then(column)).to_series()
    text = finite.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00") if unit else finite.cast(pl.String)
    infinite = pl.when(days > 0).then(pl.lit("infinity")).when(days < 0).then(pl.lit("-infinity"))
    return pl.select(pl.coalesce(text, infinite)).to_series()

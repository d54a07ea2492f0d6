"""Give an output table's columns the types that they have in the user's own frames."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import polars as pl
import pyarrow as pa

from er_core.publish.joined import OutputTable
from er_core.read.typed import as_frame, library_of, read_typed


@dataclass(frozen=True)
class GivenColumn:
    """A column of a user's frame: its `values`, each as the `text` that was read, and its own library's `dtype`."""

    values: pa.ChunkedArray
    text: pl.Series
    dtype: Any


Given = Mapping[tuple[int, str], GivenColumn]
"""By the table's number and the column's name."""


def given_columns(sources: Sequence[Any]) -> Given:
    """The columns of those sources that are frames, unless they hold plain text, or objects that Arrow cannot."""
    found = {}
    for number, source in enumerate(sources):
        if (library := library_of(source)) is None:
            continue
        frame: Any = source.collect() if isinstance(source, pl.LazyFrame) else as_frame(source)
        if not hasattr(frame, "columns"):  # a stream, which has been read
            continue
        sheet = read_typed("", frame)
        for name, column in _named_columns(frame, library):
            if name in sheet.cells.columns and name not in sheet.repeated:
                with suppress(pa.ArrowException):
                    values = pa.chunked_array(column.to_arrow() if library == "polars" else _arrow(column))
                    if not _is_text(values.type):
                        dtype = frame.field(name) if library == "pyarrow" else column.dtype
                        kept = values.take((sheet.rows - 1).to_arrow())
                        found[number, name] = GivenColumn(kept, sheet.cells[name].alias(""), dtype)
    return found


def with_types(table: OutputTable, converted: Any, given: Given) -> Any:
    """`converted`, which is the table in any library, with those types. A column stays text if a value has none."""
    frame, sources, library = table.frame, table.sources, library_of(converted)
    for place, name in enumerate(frame.columns):
        own = [(table, names) for table, names in enumerate(sources.get(name, ())) if names]
        columns = [given[table, names[0]] for table, names in own if len(names) == 1 and (table, names[0]) in given]
        if not columns or (values := _typed(frame[name].alias(""), columns)) is None:
            continue
        dtype = columns[0].dtype if values.type == columns[0].values.type else None
        if library == "pandas":
            converted[name] = _as_pandas(values, dtype)
        elif library == "pyarrow":
            field = dtype.with_name(name).with_nullable(True) if isinstance(dtype, pa.Field) else name
            converted = converted.set_column(place, field, values)
        else:
            column = pl.Series(name, values)
            column = column.cast(dtype) if isinstance(dtype, pl.DataType) else column
            converted = converted.clone().replace_column(place, column)
    return converted


def _typed(text: pl.Series, columns: Sequence[GivenColumn]) -> pa.ChunkedArray | None:
    """A text that a frame gave becomes that frame's own value again. One that another table gave is parsed."""
    try:
        parts = [pa.table({"value": column.values}) for column in columns]
        known = pa.concat_tables(parts, promote_options="permissive")["value"]
        texts = pl.concat(column.text for column in columns).to_frame("text").with_row_index("place")
        others = text.filter(~text.is_in(texts["text"].implode())).unique()
        if len(others):
            known = pa.chunked_array([*known.chunks, _parsed(others, known.type)])
            texts = pl.concat([texts["text"].alias(""), others]).to_frame("text").with_row_index("place")
        places = text.to_frame("text").join(texts.unique("text"), on="text", how="left", maintain_order="left")
        return known.take(places["place"].to_arrow())
    except pa.ArrowException:
        return _typed(text, columns[:1]) if len(columns) > 1 else None


def _parsed(text: pl.Series, kind: pa.DataType) -> pa.Array:
    values = text.to_arrow()
    return values.dictionary_encode().cast(kind) if pa.types.is_dictionary(kind) else values.cast(kind)


def _as_pandas(values: pa.ChunkedArray, dtype: Any) -> Any:
    """Whole numbers and booleans with blanks take pandas' nullable types, since floats would lose digits."""
    import pandas as pd

    if isinstance(dtype, pd.CategoricalDtype):
        return values.to_pandas()
    if hasattr(dtype, "__from_arrow__"):
        return values.to_pandas(types_mapper=lambda _: dtype)
    if values.null_count and (pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)):
        return values.to_pandas(types_mapper=pd.ArrowDtype).convert_dtypes(dtype_backend="numpy_nullable")
    return values.to_pandas()


def _named_columns(frame: Any, library: str) -> list[tuple[str, Any]]:
    if library == "pandas":
        levels = [(name, frame.index.get_level_values(name)) for name in frame.index.names if name is not None]
        return [(str(name), column) for name, column in (*levels, *frame.items())]
    if library == "pyarrow":
        return list(zip(frame.column_names, frame.columns, strict=True))
    return [(column.name, column) for column in frame if column.dtype != pl.Object]


def _arrow(column: Any) -> Any:
    return column if isinstance(column, pa.Array | pa.ChunkedArray) else pa.array(column)


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null())

"""Among several tables a record is `NAME:ID`. Frames in memory have that one id, and files a column for each part."""

from collections.abc import Mapping

import polars as pl

MARK = ":"
OF_PAIRS = {"left_id": "left_table", "right_id": "right_table"}
"""The column of tables that goes with each column of ids."""
OF_RECORDS = {"id": "table"}


def record_id(table: str | None, own_id: str) -> str:
    """The id of a record of the table with this name, if it has one."""
    return f"{table}{MARK}{own_id}" if table else own_id


def record_ids(table: str, own_ids: pl.Series) -> pl.Series:
    return (f"{table}{MARK}" + own_ids).alias(own_ids.name) if table else own_ids


def own_ids(ids: pl.Series) -> pl.Series:
    """The `ID` of each `NAME:ID`."""
    return ids.str.splitn(MARK, 2).struct.field("field_1").alias(ids.name)


def qualified(frame: pl.DataFrame, columns: Mapping[str, str] = OF_PAIRS) -> pl.DataFrame:
    """A file's rows, with each id that has a table beside it as `NAME:ID`. The columns of tables stay."""
    return frame.with_columns(
        pl.concat_str(table, ids, separator=MARK, ignore_nulls=True).alias(ids)
        for ids, table in columns.items()
        if table in frame.columns
    )


def unqualified(frame: pl.DataFrame, columns: Mapping[str, str] = OF_PAIRS) -> pl.DataFrame:
    """Undo `qualified`, and put each column of tables before its ids."""
    for ids, table in columns.items():
        if table in frame.columns:
            tables = frame[table]
            frame = frame.with_columns(pl.col(ids).str.strip_prefix((pl.col(table) + MARK).fill_null(""))).drop(table)
            frame = frame.insert_column(frame.get_column_index(ids), tables)
    return frame


def by_table(frame: pl.DataFrame, columns: Mapping[str, str] = OF_PAIRS) -> pl.DataFrame:
    """A frame whose ids are all `NAME:ID`, as a file has it."""
    tables = (pl.col(ids).str.splitn(MARK, 2).struct.field("field_0").alias(table) for ids, table in columns.items())
    return unqualified(frame.with_columns(tables), columns)

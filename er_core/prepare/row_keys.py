"""Columns that only number the rows. They would tell of the order of a file, and nothing of its records."""

import re

import polars as pl

from er_core.read.grid import unnamed

_KEY_NAME = re.compile(
    r"unnamed: \d+|column 1|index|__index_level_\d+__|_?id|uid|uuid|guid"
    r"|(unique|row|rec|record)[ _.-]?(id|key|no|number)",
    re.IGNORECASE,
)
_NUMBERED = r"^[A-Za-z]{0,4}[-_#]?[0-9]{1,18}$"
_DENSE = 0.8  # a running number may have gaps where rows were deleted
_LONG_RUN = 20  # fewer whole numbers than this may be consecutive by chance, as ages or years are


def row_keys(values: pl.DataFrame) -> list[str]:
    """The columns that differ in every row, and either count the rows or are named as a table's own key is."""
    return [
        column.name
        for column in values
        if not column.has_nulls()
        and (_KEY_NAME.fullmatch(column.name) or _counts_rows(unnamed(column)))
        and column.n_unique() == len(column)
    ]


def _counts_rows(column: pl.Series) -> bool:
    if len(column) < 3 or not all(part.str.contains(_NUMBERED).all() for part in (column.head(100), column)):
        return False
    numbers = column.str.extract("([0-9]+)").cast(pl.Int64).to_numpy()
    first, span = numbers.min(), numbers.max() - numbers.min() + 1
    if column.str.strip_chars_end("0123456789").n_unique() > 1:
        return False
    return bool(len(column) >= _DENSE * span if len(column) >= _LONG_RUN else first <= 1 and span == len(column))

"""Which column names a record, and which say nothing of it. Their values decide, and their headings do not."""

import numpy as np
import polars as pl

from er_core.identity.edits import given_names
from er_core.identity.rows import column_hash, folded

_WORDY = 0.8  # the share of a name column's values that have no digit and no @
_PERSONAL = 0.3  # the share that must hold a known given name, for it to be a column of people
_TIME_OF_DAY = r"^(\d+[-/.]\d+[-/.]\d+)[T ]\d+:.*"


def name_column(sample: pl.DataFrame) -> int | None:
    """The column with the most given names or, failing that, the most varied column of words."""
    scores = []
    for values in map(pl.Series.drop_nulls, sample):
        if len(values) and (~values.alias("").str.contains(r"[0-9@]")).sum() >= _WORDY * len(values):
            text = folded(values).unique()
            personal = sum(any(word in given_names() for word in value.split()) for value in text) / len(text)
            if personal >= _PERSONAL and len(text) >= min(20, len(sample) / 3):
                scores.append((personal * len(values), len(text), column_hash(values.name)))
            elif 2 * len(text) > len(sample):
                scores.append((0, len(text), column_hash(values.name)))
    return max(scores)[-1] if scores else None


def unused_columns(values: pl.DataFrame, sample: pl.DataFrame) -> tuple[int, ...]:
    """Those that number the rows, and those that describe the export: one value throughout, or times of one day."""
    unused = []
    for whole, part in zip(values, sample, strict=True):
        if len(whole) > 1 and all(_is_stamp(each) or _counts_rows(each, len(whole)) for each in (part, whole)):
            unused.append(column_hash(whole.name))
    return tuple(sorted(unused))


def _is_stamp(values: pl.Series) -> bool:
    return values.alias("").str.replace(_TIME_OF_DAY, "$1").n_unique() == 1


def _counts_rows(values: pl.Series, rows: int) -> bool:
    """Whether they are distinct whole numbers, and could be some of that many consecutive ones."""
    numbers = values.alias("").str.extract(r"^\D{0,5}(\d{1,18})$").cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and numbers.n_unique() == len(numbers) and bool(np.ptp(numbers.to_numpy()) < rows)

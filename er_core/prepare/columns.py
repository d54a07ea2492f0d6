"""A column as its distinct values, so that each is worked on once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.prepare.blanks import placeholders


@dataclass(frozen=True)
class Column:
    """`values[codes]` is the column, with placeholders made null; `written[codes]` still has them.

    `counts` says how many records have each value.
    """

    written: pl.Series
    values: pl.Series
    codes: Ints
    counts: Ints

    @classmethod
    def of(cls, cells: pl.Series, rows: Ints | slice = slice(None)) -> "Column":
        """Encode these rows of a column of trimmed text."""
        numbered = cells.to_frame("cell").with_row_index()
        first = numbered.select(pl.col("index").first().over("cell")).to_series().to_numpy()
        is_first = first == np.arange(len(first))
        values, codes = numbered["cell"].filter(is_first), (np.cumsum(is_first, dtype=np.int32) - 1)[first[rows]]
        counts = np.bincount(codes, minlength=len(values))
        return cls(values, values.set(placeholders(values, pl.Series(counts)), None), codes, counts)

    def cells(self) -> pl.Series:
        """Each record's value."""
        return self.values.gather(self.codes)

    def sample(self, size: int) -> pl.Series:
        """The first values that are not blank. Records are in the order of their hashes, so this is a fair sample."""
        filled = self.values.is_not_null().to_numpy()[self.codes]
        return self.values.gather(self.codes[filled][:size])


def joined(parts: Sequence[pl.Series], height: int) -> pl.Series:
    """Several columns with a space between them, and null where all are blank or there are none."""
    if len(parts) <= 1:
        return parts[0] if parts else pl.repeat(None, height, dtype=pl.String, eager=True)
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)).to_series()


def merged(parts: Sequence[Column], height: int) -> Column:
    """The same, for encoded columns."""
    return parts[0] if len(parts) == 1 else Column.of(joined([part.cells() for part in parts], height))

"""A dictionary-encoded column, so that each distinct value is worked on once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from er_core.core.arrays import Ints
from er_core.core.records import Table
from er_core.prepare.blanks import without_placeholders
from er_core.read.grid import unnamed
from er_core.read.hashes import trimmed

_BATCH = 100_000  # values that are Python objects at one time


@dataclass(frozen=True)
class Column:
    """`values[codes]` is the column. `hashes` has a hash of each of the values, and 0 for a blank."""

    values: pl.Series
    hashes: Ints
    codes: Ints

    @cached_property
    def counts(self) -> Ints:
        """How many rows have each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def cells(self) -> pl.Series:
        """Each row's value."""
        return self.values.gather(self.codes)

    def take(self, rows: Ints) -> "Column":
        return replace(self, codes=self.codes[rows])

    def part(self, rows: Ints) -> "Column":
        """As `take`, with only the values that these rows have."""
        kept, codes = np.unique(self.codes[rows], return_inverse=True)
        return Column(self.values.gather(kept), self.hashes[kept], codes.astype(np.int32))

    def sample(self, size: int) -> pl.Series:
        """The values of about `size` rows that are not blank. It depends on no other column, and on no order.

        Values are drawn by their hashes, so two columns that share a rare value tend to both draw it, or neither.
        """
        counts = self.counts * (self.hashes != 0)
        copies = np.ceil(counts * min(1, size / max(counts.sum(), 1)) - (self.hashes >> 11) / 2**53).astype(int)
        drawn = np.flatnonzero(copies)
        drawn = drawn[np.argsort(self.hashes[drawn])]
        return self.values.gather(np.repeat(drawn, copies[drawn]))


def encode(table: Table, names: Collection[str]) -> dict[str, Column]:
    """Those of the table's columns that have these names, trimmed and with their placeholders made blank."""
    encoded = {column.name: _distinct_trimmed(unnamed(column)) for column in table.values if column.name in names}
    cleaned = without_placeholders([(values, np.bincount(codes)) for values, codes in encoded.values()])
    return {
        name: Column(values, value_hashes(values), codes)
        for (name, (_, codes)), values in zip(encoded.items(), cleaned, strict=True)
    }


def joined(parts: Sequence[pl.Series], height: int) -> pl.Series:
    """Several columns with a space between them, and null where all are blank or there are none."""
    if len(parts) <= 1:
        return parts[0] if parts else pl.repeat(None, height, dtype=pl.String, eager=True)
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)).to_series()


def merged(parts: Sequence[Column], height: int) -> Column:
    """`joined`, for encoded columns."""
    if len(parts) == 1:
        return parts[0]
    values, codes = _distinct(joined([part.cells() for part in parts], height))
    return Column(values, value_hashes(values), codes)


def _distinct(cells: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct values, and the place of each cell's value among them."""
    first = cells.to_frame("cell").with_row_index().select(pl.col("index").first().over("cell")).to_series().to_numpy()
    is_first = first == np.arange(len(first))
    return cells.filter(is_first), (np.cumsum(is_first, dtype=np.int32) - 1)[first]


def _distinct_trimmed(cells: pl.Series) -> tuple[pl.Series, Ints]:
    written, codes = _distinct(cells)
    values = trimmed(written.to_frame()).to_series()
    if values.equals(written):
        return values, codes
    values, merged_codes = _distinct(values)
    return values, merged_codes[codes]


def value_hashes(values: pl.Series) -> Ints:
    """XXH3, because the hashes of polars differ between its releases."""
    data = values.fill_null("").cast(pl.Binary)
    batches = (data[start : start + _BATCH].to_list() for start in range(0, len(data), _BATCH))
    hashes = np.concatenate([np.fromiter(map(xxh3_64_intdigest, batch), np.uint64, len(batch)) for batch in batches])
    return hashes * values.is_not_null().to_numpy()

"""Hashes of rows. Labels and ids are stored with them, so they must never change between releases."""

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from er_core.core.arrays import Ints
from er_core.core.records import Table

_BATCH = 100_000  # rows that are Python objects at one time


def row_hashes(table: Table) -> pl.Series:
    """Sixteen hex digits for each row. The id, the order of columns, blanks and space around values do not count."""
    return as_hex(hash_rows(trimmed(table.values)))


def trimmed(values: pl.DataFrame) -> pl.DataFrame:
    """The values with no space around them, and null where nothing is left."""
    return values.select(pl.all().str.strip_chars()).select(pl.when(pl.all() != "").then(pl.all()))


def hash_rows(values: pl.DataFrame) -> Ints:
    """XXH3 of each row's names and values, in the order of the names. Nulls are left out."""
    places = sorted(range(values.width), key=values.columns.__getitem__)
    cells = [pl.lit(f"\x1e{values.columns[place]}\x1f") + pl.nth(place) for place in places]
    row = pl.concat_str(cells, ignore_nulls=True).cast(pl.Binary)
    batches = (batch.select(row).to_series().to_list() for batch in values.iter_slices(_BATCH))
    return np.concatenate([np.fromiter(map(xxh3_64_intdigest, rows), np.uint64, len(rows)) for rows in batches])


def as_hex(hashes: Ints) -> pl.Series:
    """The hashes as text."""
    return pl.Series("hash", hashes.astype(">u8").view("V8").tolist(), pl.Binary).bin.encode("hex")

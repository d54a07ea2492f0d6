"""Candidates that were found before, so that only new and edited records have to be searched for."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records

_MOST_CHANGED = 0.05  # of the records; past it, the old neighbours are no longer much like the nearest


@dataclass(frozen=True)
class ReusedCandidates:
    """The `pairs` whose records are still there, their `places` among the `stored` pairs, and the `new` records."""

    pairs: Pairs
    places: Ints
    new: Ints
    stored: Pairs


@dataclass(frozen=True)
class StoredCandidates:
    """The candidates of a full search, with the hash of each record's content, and the first table's count."""

    content: pl.Series
    split: int
    pairs: Pairs

    def among(self, records: Records) -> ReusedCandidates | None:
        """The candidates that still hold for these records, or None if too many records have changed."""
        then, now = (
            pl.DataFrame({"content": content, "second": np.arange(len(content)) >= split}).with_row_index("record")
            for content, split in ((self.content, self.split), (records.content, records.split))
        )
        same = then.join(now, on=["content", "second"])
        place, new = np.full(len(then), -1, np.int32), records.content.is_not_null().to_numpy(writable=True)
        place[same["record"]], new[same["record_right"]] = same["record_right"], False
        if new.sum() + self.content.count() - len(same) > _MOST_CHANGED * len(records):
            return None
        left, right = place[self.pairs.left], place[self.pairs.right]
        kept = np.flatnonzero((left >= 0) & (right >= 0))  # content decides the records' order, so these stay sorted
        return ReusedCandidates(Pairs(left[kept], right[kept]), kept, np.flatnonzero(new).astype(np.int32), self.pairs)

"""Find records by any value or id."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.evaluate.named_rows import rows_that_could_be
from er_core.label.word_search import searchable, with_words, words_in
from er_core.prepare.originals import Originals


@dataclass(frozen=True, eq=False)
class RecordSearch:
    originals: Originals

    def find(self, search: str) -> Ints:
        """Rows: first those with that id, then those with the words as typed, then the rest that have them."""
        words = words_in(search)
        rows = with_words(self._texts, words) if words else np.zeros(0, np.int64)
        as_typed = (" " + self._texts.gather(rows) + " ").str.contains(f" {' '.join(words)} ", literal=True).to_numpy()
        return np.concatenate([rows_that_could_be(self.originals, search.strip()), rows[as_typed], rows[~as_typed]])

    @cached_property
    def _texts(self) -> pl.Series:
        return self.originals.by_row([searchable([table.record_ids, *table.values]) for table in self.originals.tables])

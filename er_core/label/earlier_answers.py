"""The stored answers in the order in which to check them, and a search of their records."""

from functools import cached_property

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Answers
from er_core.label.word_search import searchable, with_words, words_in
from er_core.prepare.originals import Originals

_SUSPECT = 0.1  # an answer that is more likely than this to be wrong is listed first


class EarlierAnswers:
    """The suspect `answers` first and then the latest, each with the probability (`doubt`) that it is wrong."""

    def __init__(self, originals: Originals, answers: Answers, doubt: Floats) -> None:
        order = np.lexsort((-doubt, -answers.round, -doubt * (doubt > _SUSPECT)))
        self._originals, self.answers, self.doubt = originals, answers[order], doubt[order]

    def find(self, search: str) -> Ints:
        """The positions of those whose records have all these words, or parts of words, in any value or id."""
        return with_words(self._texts, words_in(search))

    @cached_property
    def _texts(self) -> pl.Series:
        originals = self._originals
        ends = originals.records.ends(self.answers.pairs)
        columns = [*map(originals.ids, ends), *(originals.under(h, rows) for rows in ends for h in originals.headings)]
        return searchable(columns)

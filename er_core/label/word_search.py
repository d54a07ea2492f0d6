"""Search by words, whatever their case and accents."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.prepare.text import tokenise


def searchable(columns: Iterable[pl.Series]) -> pl.Series:
    """One text for each row of these columns."""
    return tokenise(pl.select(pl.concat_str(map(pl.lit, columns), separator=" ", ignore_nulls=True)).to_series())


def words_in(search: str) -> list[str]:
    return (tokenise(pl.Series([search])).item() or "").split()


def with_words(texts: pl.Series, words: Iterable[str]) -> Ints:
    """The positions of the `searchable` texts that have all these words, or parts of words."""
    found = np.arange(len(texts))
    for word in words:
        holds = texts.str.contains(word, literal=True).fill_null(False)
        texts, found = texts.filter(holds), found[holds.to_numpy()]
    return found

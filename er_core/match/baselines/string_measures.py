"""The six similarity functions of Kasai et al. 2019, appendix A.2, on each attribute."""

import numpy as np
import polars as pl
from rapidfuzz.distance import JaroWinkler, Levenshtein
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.runtime.progress import track

FUNCTIONS = ("trigram jaccard", "word cosine", "levenshtein distance", "levenshtein similarity", "monge-elkan", "exact")
MAX_CHARACTERS = 1000
"""Three of the functions are quadratic in a value's length, so they read no further."""

_PAIRS_AT_ONCE = 2000


def similarities(values: pl.DataFrame, pairs: Pairs) -> Floats:
    """`FUNCTIONS` of the first attribute, then of the next, for each pair of rows of `values`. A blank gives NaN."""
    return np.hstack([_of_attribute(column, pairs) for column in track(values.get_columns(), "String similarities")])


def _of_attribute(column: pl.Series, pairs: Pairs) -> Floats:
    text = (
        column.fill_null("").str.to_lowercase().str.head(MAX_CHARACTERS).str.replace_all(r"\s+", " ").str.strip_chars()
    )
    values = text.unique().sort()
    value, filled = values.search_sorted(text).to_numpy(), (text != "").to_numpy()
    both = filled[pairs.left] & filled[pairs.right]
    keys, at = np.unique(Pairs.of(value[pairs.left], value[pairs.right]).keys[both], return_inverse=True)
    result = np.full((len(pairs), len(FUNCTIONS)), np.nan, np.float32)
    if len(keys):
        result[both] = _of_values(values, Pairs.from_keys(keys))[at]
    return result


def _of_values(values: pl.Series, pairs: Pairs) -> Floats:
    strings, lengths = values.to_numpy(), values.str.len_chars().to_numpy()
    trigrams, (words, vocabulary) = _sets(_trigrams(values))[0], _sets(values.str.split(" "))
    measured = []
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        part = pairs[start : start + _PAIRS_AT_ONCE]
        shared, one, other = _overlap(trigrams, part)
        jaccard = shared / (one + other - shared)
        shared, one, other = _overlap(words, part)
        distance = cpdist(strings[part.left], strings[part.right], scorer=Levenshtein.distance)
        similarity = 1 - distance / np.maximum(lengths[part.left], lengths[part.right])
        monge_elkan = _monge_elkan(words, vocabulary.to_numpy(), part)
        measured.append([jaccard, shared / np.sqrt(one * other), distance, similarity, monge_elkan, distance == 0])
    return np.vstack([np.column_stack(part) for part in measured])


def _trigrams(values: pl.Series) -> pl.Series:
    """The trigrams of each value, padded with two marks at each end so that even the shortest has some."""
    padded = pl.DataFrame({"text": "##" + values + "$$"}).with_row_index()
    starts = padded.with_columns(start=pl.int_ranges(pl.col("text").str.len_chars() - 2)).explode("start")
    return starts.group_by("index", maintain_order=True).agg(pl.col("text").str.slice(pl.col("start"), 3))["text"]


def _sets(lists: pl.Series) -> tuple[csr_array, pl.Series]:
    """A row of ones for each list's distinct items, and the item of each column."""
    lists = lists.list.unique().list.sort()
    items = lists.explode()
    vocabulary = items.unique().sort()
    starts = np.append(0, np.cumsum(lists.list.len().to_numpy(), dtype=np.int64))
    columns = vocabulary.search_sorted(items).to_numpy().astype(np.int64)
    return csr_array((np.ones(len(items)), columns, starts)), vocabulary


def _overlap(sets: csr_array, pairs: Pairs) -> tuple[Floats, Ints, Ints]:
    one, other = sets[pairs.left], sets[pairs.right]
    return one.multiply(other).sum(axis=1), np.diff(one.indptr), np.diff(other.indptr)


def _monge_elkan(words: csr_array, vocabulary: np.ndarray, pairs: Pairs) -> Floats:
    """Each word's best Jaro-Winkler among the other's words, averaged; the mean of both ways, to be symmetric."""
    sides = [words[pairs.left].tocoo(), words[pairs.right].tocoo()]
    one, other = (pl.DataFrame({"pair": side.row, "word": side.col}) for side in sides)
    crossed = one.join(other, on="pair", maintain_order="left_right")
    keys, at = np.unique(Pairs(crossed["word"].to_numpy(), crossed["word_right"].to_numpy()).keys, return_inverse=True)
    distinct = Pairs.from_keys(keys)
    score = cpdist(vocabulary[distinct.left], vocabulary[distinct.right], scorer=JaroWinkler.similarity)[at]
    total = np.zeros(len(pairs))
    for word in ("word", "word_right"):
        best = crossed.with_columns(score=score).group_by("pair", word, maintain_order=True).agg(pl.max("score"))
        total += np.bincount(best["pair"], best["score"]) / np.bincount(best["pair"])
    return total / 2

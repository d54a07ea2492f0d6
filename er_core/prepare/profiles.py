"""A column's profile: the words, values and shapes in a sample of it. Columns are aligned by comparing profiles."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from anyascii import anyascii

from er_core.core.arrays import Bools, Floats
from er_core.core.records import Synonyms
from er_core.prepare.columns import Column
from er_core.prepare.kinds import detect
from er_core.prepare.synonyms import normalise_with
from er_core.prepare.text import rewrite, tokenise

_SAMPLE = 2000  # rows
_LONGEST = 300  # characters of a value that are read
_FORMS = {"email": r"^[^@\s]+@[^@\s]+$", "url": r"(?i)^(?:https?://|www\.)\S+$"}
_NOT_LATIN = r"[\p{L}--\p{Latin}]"
_WORDS, _VALUES, _WORD_SHAPES, _CODE_SHAPES = 0.75, 0.25, 0.1, 0.35  # the weight of each in the likeness
_FEWEST_DATES, _YEAR, _ALWAYS = 10, 365, 1e9
_ONE_WORD = 0.15  # the most of a column that one word counts for, so that `1` is not like `1000:1`


@dataclass(frozen=True)
class Profile:
    """The counters are of the sample's normalised values, in Latin letters.

    `form` is `date`, `email`, `url`, `number` or `text`. `magnitudes` counts numbers by their first two digits.
    `letters` is the length of the distinct values together if they are text and mostly letters, and otherwise 0.
    `latin` says whether most values are written in the Latin script. `period` has the first and last day of most dates.
    """

    texts: list[str]
    form: str
    words: Counter[str]
    values: Counter[str]
    shapes: Counter[str]
    magnitudes: Counter[str]
    letters: int
    latin: bool
    period: tuple[float, float]

    @property
    def like_names(self) -> bool:
        """Whether the values are mostly letters, and mostly distinct."""
        return self.letters > 0 and 2 * len(self.values) > len(self.texts)

    @property
    def length(self) -> float:
        """How many words a value has, on average."""
        return self.words.total() / max(len(self.texts), 1)

    @classmethod
    def of(cls, column: Column, synonyms: Synonyms) -> Self:
        sample = column.sample(_SAMPLE).str.head(_LONGEST)
        kind, style = detect(sample)
        [(text, numbers)] = normalise_with(synonyms, [sample], [np.ones(len(sample), int)], kind, style)
        text = text.drop_nulls()
        shapes = text.str.head(30).str.replace_all("[^0-9 .]+", "a").str.replace_all("[0-9]", "9")
        texts = rewrite(text, _NOT_LATIN, _in_latin).drop_nulls().to_list()
        forms = (form for form, pattern in _FORMS.items() if 2 * sample.str.contains(pattern).sum() > len(sample))
        form, values = next(forms, kind), Counter(texts)
        distinct = "".join(values)
        letters = form == "text" and 4 * len(re.findall(r"\d", distinct)) < len(distinct)
        days = numbers[~np.isnan(numbers)] if kind == "date" else numbers[:0]
        first, last = np.quantile(days, [0.05, 0.95]) if len(days) >= _FEWEST_DATES else (-_ALWAYS, _ALWAYS)
        return cls(
            texts,
            form,
            Counter(" ".join(texts).split()),
            values,
            Counter(shapes.to_list()),
            Counter(map("{:.1e}".format, numbers[~np.isnan(numbers)].tolist() if kind == "number" else ())),
            len(distinct) if letters else 0,
            2 * sample.str.contains(_NOT_LATIN).sum() <= len(sample),
            (first - _YEAR, last + _YEAR),
        )


def likeness(left: Sequence[Profile], right: Sequence[Profile]) -> Floats:
    """How alike each left column is to each right one: 0 for nothing in common, and about 1 for the same values.

    Codes and numbers may share no value in a sample, so their shapes or magnitudes count if they are nearly the same.
    Dates, emails and URLs are only like their own form: an email shares words with a name, but is not one.
    """

    def overlaps(shares: Callable[[Profile], dict[str, float]]) -> Floats:
        return _overlaps(map(shares, left), map(shares, right))

    def shapes(digits: bool) -> Floats:
        return overlaps(
            lambda p: {shape: share for shape, share in _shares(p.shapes).items() if ("9" in shape) == digits}
        )

    scores = _WORDS * overlaps(lambda p: _shares(p.words, _ONE_WORD)) + _VALUES * overlaps(lambda p: _shares(p.values))
    scores += _WORD_SHAPES * shapes(False)
    scores += _CODE_SHAPES * np.maximum(shapes(True), overlaps(lambda p: _shares(p.magnitudes))) ** 2
    forms = ([p.form if p.form in ("date", *_FORMS) else "" for p in profiles] for profiles in (left, right))
    return scores * np.equal.outer(*map(np.array, forms)) * _same_period(left, right)


def _same_period(left: Sequence[Profile], right: Sequence[Profile]) -> Bools:
    """Whether most of the shorter period lies in the longer. All dates look alike, but births are not sign-ups."""
    (start, end), (other_start, other_end) = (np.reshape([p.period for p in own], (-1, 2)).T for own in (left, right))
    shared = np.minimum.outer(end, other_end) - np.maximum.outer(start, other_start)
    return 2 * shared > np.minimum.outer(end - start, other_end - other_start)


def word_overlap(one: Counter[str], other: Counter[str]) -> float:
    """The Bhattacharyya coefficient of two columns' words."""
    shared = sum((one[word] * other[word]) ** 0.5 for word in sorted(one.keys() & other.keys()))
    return float(shared / max(one.total() * other.total(), 1) ** 0.5)


def _in_latin(values: pl.Series) -> pl.Series:
    return tokenise(pl.Series(map(anyascii, values), dtype=pl.String))


def _shares(counts: Counter[str], most: float = 1) -> dict[str, float]:
    total = counts.total()
    return {key: min(count / total, most) for key, count in counts.items()}


def _overlaps(*tables: Iterable[dict[str, float]]) -> Floats:
    """The Bhattacharyya coefficient of each pair of distributions. Sparse, since each column has its own words."""
    from scipy.sparse import csr_array

    places: dict[str, int] = {}
    matrices = []
    for table in tables:
        shares, keys, starts = list[float](), list[int](), [0]
        for column in table:
            shares += column.values()
            keys += (places.setdefault(key, len(places)) for key in column)
            starts.append(len(keys))
        matrices.append((np.sqrt(shares, dtype=np.float32), np.array(keys, np.int32), starts))
    left, right = (csr_array(matrix, shape=(len(matrix[2]) - 1, len(places))) for matrix in matrices)
    return (left @ right.T).toarray()

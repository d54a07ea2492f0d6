"""What only the text of cells can show: whether an edit was slight, and whether it made a name another's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from er_core.core.arrays import Bools, Floats, Ints
from er_core.identity.rows import column_hash, folded
from er_core.prepare.lexicon import ALTERNATIVE, senses

_SLIGHT = 80  # RapidFuzz's ratio between a value and a slight edit of it
_SAME_WORD, _SAME_NAME = 70, 65
_LONGEST = 200


@dataclass(frozen=True)
class Texts:
    """The cells of a table's earlier and present versions, by the hash of the column's name."""

    old: dict[int, pl.Series]
    new: dict[int, pl.Series]

    @classmethod
    def of(cls, old: pl.DataFrame, new: pl.DataFrame) -> "Texts":
        return cls(*({column_hash(values.name): values for values in frame} for frame in (old, new)))

    def slight(self, columns: tuple[int, int], old: Ints, new: Ints, sample: Ints) -> Bools:
        """Whether these rows' cells differ slightly, and by less than those of unrelated rows of the `sample` do.

        That is never so of numbers, dates and codes, where one character makes another value.
        """
        before, now = self.old[columns[0]], self.new[columns[1]]
        by_chance = np.quantile(_ratios(now.gather(sample), now.gather(np.roll(sample, len(sample) // 2))), 0.95)
        ratios, cells = _ratios(before.gather(old), now.gather(new)), before.gather(old).alias("")
        wordy = (cells.str.count_matches(r"\p{L}") > cells.str.count_matches(r"\p{N}")).fill_null(False).to_numpy()
        return wordy & (ratios >= _SLIGHT) & ((ratios > by_chance) | (len(sample) < 10))

    def renamed(self, columns: tuple[int, int], old: Ints, new: Ints) -> Bools:
        """Whether each new name is another's: not a correction, a short form, or a word more or less."""
        before, now = self.old[columns[0]].gather(old), self.new[columns[1]].gather(new)
        before, now = (folded(values).str.head(_LONGEST).str.split(" ") for values in (before, now))
        lost, gained = (one.list.set_difference(other).list.len() > 0 for one, other in ((before, now), (now, before)))
        at = (lost & gained).arg_true()
        renamed = np.zeros(len(old), np.bool_)
        renamed[at.to_numpy()] = list(map(_is_another_name, before.gather(at).to_list(), now.gather(at).to_list()))
        return renamed


def _ratios(one: pl.Series, other: pl.Series) -> Floats:
    texts = (folded(values).str.head(_LONGEST).to_list() for values in (one, other))
    return process.cpdist(*texts, scorer=fuzz.token_sort_ratio)


def _is_another_name(old: Sequence[str], new: Sequence[str]) -> bool:
    """A new surname beside the same given name is an edit. A new given name is a relative, or a stranger."""
    lost, gained = (
        {word for word in one if not any(_is_same_word(word, each) for each in other)}
        for one, other in ((old, new), (new, old))
    )
    given = given_names().keys()
    if not (lost and gained):
        return False
    if given & lost:
        return bool(given & gained) or not given & set(old) - lost
    if given & set(old):
        return bool(given & gained) and old[0] in lost
    return fuzz.token_set_ratio(" ".join(old), " ".join(new)) < _SAME_NAME or (old[0] in lost and bool(given & gained))


def _is_same_word(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if long.startswith(short) and len(long) != len(short) + 1:
        return True
    known = given_names()
    return known[one] == known[other] if one in known and other in known else fuzz.ratio(one, other) >= _SAME_WORD


@cache
def given_names() -> dict[str, int]:
    return {word: sense for word, sense in senses().items() if sense < ALTERNATIVE}

"""Pairs as integer arrays, and the answers that people gave about them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from er_core.core.arrays import Bools, Ints

UNSURE = -1
DECIDED = 0  # the round of the labels of a merge or a split
IDS = ["left_id", "right_id"]
"""The columns that name a pair in a frame."""


def _none() -> Ints:
    return np.zeros(0, np.int32)


@dataclass(frozen=True)
class Pairs:
    """Pairs of records or of rows, by position. The lower position is always `left`."""

    left: Ints = field(default_factory=_none)
    right: Ints = field(default_factory=_none)

    @classmethod
    def of(cls, one: Ints, other: Ints) -> Self:
        """The pairs of these positions, whichever way round each is given."""
        return cls(np.minimum(one, other).astype(np.int32), np.maximum(one, other).astype(np.int32))

    @classmethod
    def from_keys(cls, keys: Ints) -> Self:
        return cls((keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32))

    @classmethod
    def union(cls, *keys: Ints) -> Self:
        """The sorted pairs that have any of these keys."""
        merged = np.concatenate(keys)
        merged.sort()
        return cls.from_keys(merged[np.diff(merged, prepend=-1) != 0])

    @cached_property
    def keys(self) -> Ints:
        """One integer for each pair. They sort by left, then right."""
        return self.left.astype(np.int64) << 32 | self.right

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, which: Ints | Bools | slice) -> "Pairs":
        return Pairs(self.left[which], self.right[which])

    def find(self, wanted: "Pairs") -> Ints:
        """Where each wanted pair stands among these, which must be sorted, or -1."""
        if not len(self):
            return np.full(len(wanted), -1)
        keys = self.keys
        at = np.searchsorted(keys, wanted.keys).clip(max=len(self) - 1)
        return np.where(keys[at] == wanted.keys, at, -1)


@dataclass(frozen=True)
class Answers:
    """The latest label of each labelled pair of rows (positions in `Records.rows`): 1, 0 or `UNSURE`."""

    pairs: Pairs = field(default_factory=Pairs)
    label: Ints = field(default_factory=_none)
    round: Ints = field(default_factory=_none)

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, which: Ints | Bools | slice) -> "Answers":
        return Answers(self.pairs[which], self.label[which], self.round[which])

    @property
    def sure(self) -> "Answers":
        """Those that are a yes or a no."""
        return self[self.label != UNSURE]

    @property
    def taught(self) -> "Answers":
        """Those that a matcher learns from: all but a merge's or a split's, which are about their own records only."""
        return self[self.round != DECIDED]

    def overridden_by(self, later: "Answers") -> "Answers":
        """Both sets of answers, sorted by pair."""
        keys, first = np.unique(np.append(later.pairs.keys, self.pairs.keys), return_index=True)
        label, number = np.append(later.label, self.label), np.append(later.round, self.round)
        return Answers(Pairs.from_keys(keys), label[first].astype(np.int32), number[first].astype(np.int32))

    def with_round(self, pairs: Pairs, label: Ints, new: bool = True) -> "Answers":
        """These answers and some more, which make a `new` round or go on with the last."""
        number = np.full(len(pairs), self.round.max(initial=0) + new)
        joined = Pairs(np.append(self.pairs.left, pairs.left), np.append(self.pairs.right, pairs.right))
        return Answers(joined, np.append(self.label, label), np.append(self.round, number))

"""Labelled pairs of records."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from er_core.core.arrays import Bools, Ints
from er_core.core.f1 import scores
from er_core.core.pairs import Pairs
from er_core.match.dtal.embed import Corpus

UNLABELLED = -1


@dataclass(frozen=True)
class Examples:
    """Pairs of a corpus's records, each labelled 1, 0 or `UNLABELLED`."""

    pairs: Pairs
    label: Ints

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> Self:
        pairs = Pairs.from_keys(np.concatenate([part.pairs.keys for part in parts]))
        return cls(pairs, np.concatenate([part.label for part in parts]))

    def __len__(self) -> int:
        return len(self.label)

    def __getitem__(self, which: Ints | Bools | slice) -> "Examples":
        return Examples(self.pairs[which], self.label[which])

    def drawn(self, count: int | None, seed: int | Sequence[int]) -> Ints:
        """The positions of at most `count` at random, or of all. With one seed, a smaller draw is part of a larger."""
        return np.random.default_rng(seed).permutation(len(self))[:count]

    def sample(self, count: int | None, seed: int | Sequence[int]) -> "Examples":
        return self[self.drawn(count, seed)]

    def quality(self, predicted: Bools) -> dict[str, float]:
        """The precision, recall and F1 of predicting these pairs to match."""
        return scores(int(self.label[predicted].sum()), int(predicted.sum()), int(self.label.sum()))


@dataclass(frozen=True)
class Source:
    """A labelled task: its training pairs, and the development pairs that choose the best epoch."""

    train: Examples
    dev: Examples

    def of_task(self, corpus: Corpus, task: int) -> "Source":
        """These pairs of one task's records, as pairs of the corpus's."""
        return Source(*(Examples(corpus.of_task(task, part.pairs), part.label) for part in (self.train, self.dev)))

    def sample(self, count: int | None, seed: int) -> "Source":
        """At most `count` training pairs and a third as many development pairs, as in a 3:1:1 split."""
        return Source(self.train.sample(count, seed), self.dev.sample(count and -(-count // 3), seed))

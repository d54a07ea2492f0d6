"""Random columns of values, as skewed as real ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints

T = TypeVar("T")
Pool = str | Sequence[str] | pl.Series  # commonest first; one text stands for its parts between commas

FIRST_SYLLABLE = re.compile(r"(.+?[aeiouy][^aeiouy\W]+)([aeiouy]\w+)")


def listed(pool: Pool) -> pl.Series:
    """A pool as a series."""
    return pl.Series([part.strip() for part in pool.split(",")] if isinstance(pool, str) else pool)


@cache
def _syllables(words: tuple[str, ...]) -> tuple[pl.Series, pl.Series]:
    """The distinct beginnings and endings of the words, cut so that any two can be said together."""
    cuts = [found.groups() for word in words if (found := FIRST_SYLLABLE.fullmatch(word))]
    heads, tails = (pl.Series(list(dict.fromkeys(parts))) for parts in zip(*cuts, strict=True))
    return heads, tails


@dataclass(frozen=True)
class Draw:
    """A source of randomness whose methods give `n` values, but for `one`."""

    rng: np.random.Generator
    n: int

    def sized(self, n: int) -> "Draw":
        """The same source, giving another number of values."""
        return Draw(self.rng, int(n))

    def one(self, options: Sequence[T]) -> T:
        """One of the options, each as likely."""
        return options[int(self.rng.integers(len(options)))]

    def chance(self, probability: float | Floats) -> Bools:
        return self.rng.random(self.n) < probability

    def sometimes(self, probability: float, values: pl.Series) -> pl.Series:
        """The values, each kept with this probability and otherwise null."""
        return values.set(pl.Series(~self.chance(probability)), None)

    def integers(self, low: int, high: int) -> pl.Series:
        """Whole numbers from `low` to `high`, both included."""
        return pl.Series(self.rng.integers(low, high, self.n, endpoint=True))

    def amounts(self, median: float, spread: float) -> pl.Series:
        """Log-normal numbers."""
        return pl.Series(self.rng.lognormal(np.log(median), spread, self.n))

    def dates(self, year: int, days: int) -> pl.Series:
        """Days in a span that begins with this year."""
        return pl.Series(np.datetime64(f"{year}-01-01") + self.rng.integers(days, size=self.n))

    def codes(self, masks: Pool) -> pl.Series:
        """Text in the shape of any of the masks, with a digit for `#`, one above zero for `%` and a capital for `@`."""
        shapes = np.array(listed(masks).to_list())
        characters = self.rng.choice(shapes, self.n).view(np.uint32)
        for mark, first, last in ("#09", "%19", "@AZ"):
            marked = characters == ord(mark)
            characters[marked] = self.rng.integers(ord(first), ord(last), marked.sum(), endpoint=True)
        return pl.Series(characters.view(shapes.dtype))

    def ranks(self, size: int, skew: float = 0.9) -> Ints:
        """Numbers below `size` by the Zipf-Mandelbrot law, p(r) ∝ (r + q)^-skew. The skew may be anything but 1."""
        q, power = size**0.2, 1 - skew
        first, last = q**power, (size + q) ** power
        ranks = (first + (last - first) * self.rng.random(self.n)) ** (1 / power) - q
        return ranks.astype(np.int64).clip(0, size - 1)

    def pick(self, pool: Pool, skew: float = 0.9) -> pl.Series:
        """Values from the pool, the early ones most often."""
        values = listed(pool)
        return values.gather(self.ranks(len(values), skew))

    def rows(self, frame: pl.DataFrame, skew: float = 0.9) -> pl.DataFrame:
        """Rows of the frame, the early ones most often."""
        return frame[self.ranks(frame.height, skew)]

    def coin(self, words: tuple[str, ...], size: int, skew: float = 0.9) -> pl.Series:
        """Picks from a vocabulary of `size`: these words, then a long tail of new ones made from their syllables."""
        heads, tails = _syllables(words)
        ranks = self.ranks(size, skew)
        turn, head = np.divmod(ranks, len(heads))
        coined = heads.gather(head) + tails.gather((turn + 31 * head) % len(tails))
        return pl.Series(words).gather(ranks % len(words)).zip_with(pl.Series(ranks < len(words)), coined)

    def several(self, pool: Pool, low: int, high: int, separator: str = " ", skew: float = 0.9) -> pl.Series:
        """From `low` to `high` picks from the pool, joined, with none said twice."""
        values = listed(pool)
        counts = self.rng.integers(low, high, self.n, endpoint=True)
        picks = pl.DataFrame({"row": np.repeat(np.arange(self.n), counts)})
        picks = picks.with_columns(value=self.sized(counts.sum()).pick(values, skew)).unique(maintain_order=True)
        return picks.group_by("row", maintain_order=True).agg("value")["value"].list.join(separator)

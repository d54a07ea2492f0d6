"""Regimes: how many rows each entity has, and in which table."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from er_core.core.arrays import Ints
from er_core.synthetic.draw import Draw

Sizes = Literal["pairs", "geometric", "heavy"]

LARGEST_CLUSTER = 400


@dataclass(frozen=True)
class Dedupe:
    """One table, in which the share `duplicates` of the rows repeat an entity that another row has.

    `sizes` is the law of the clusters' sizes. Pairs grow where more than half of the rows are duplicates.
    """

    duplicates: float = 0.1
    sizes: Sizes = "geometric"

    def __str__(self) -> str:
        return f"dedupe-{self.duplicates:g}-{self.sizes}"

    def entities(self, rows: int, rng: np.random.Generator) -> list[Ints]:
        """The entity of each row of the table, numbered from zero without gaps."""
        distinct = max(rows - round(rows * self.duplicates), 1)
        spare = rows - distinct
        copies = {
            "pairs": np.ones(spare, dtype=np.int64),
            "geometric": rng.geometric(min(0.6, 1 - self.duplicates), spare),
            "heavy": rng.zipf(1.7, spare).clip(max=min(LARGEST_CLUSTER - 1, 2 * spare // 3 + 1)),
        }[self.sizes]
        repeated = np.searchsorted(copies.cumsum(), np.arange(spare), side="right") % distinct
        return [rng.permutation(distinct)[np.concatenate([np.arange(distinct), repeated])]]


@dataclass(frozen=True)
class Link:
    """Two tables, the right with `ratio` times the rows of the left.

    Of the table with fewer entities, the share `overlap` are in the other too. Duplicates within `left` make the
    task many-to-one, and within both many-to-many.
    """

    overlap: float = 0.6
    ratio: float = 1.0
    left: Dedupe = Dedupe(0)
    right: Dedupe = Dedupe(0)

    def __str__(self) -> str:
        left, right = ("many" if side.duplicates else "one" for side in (self.left, self.right))
        return f"{left}-to-{right}-{self.overlap:g}"

    def entities(self, rows: int, rng: np.random.Generator) -> list[Ints]:
        """The entity of each row of each table, numbered from zero without gaps."""
        on_left = min(max(round(rows / (1 + self.ratio)), 1), rows - 1)
        [left], [right] = self.left.entities(on_left, rng), self.right.entities(rows - on_left, rng)
        shared = round(self.overlap * (min(left.max(), right.max()) + 1))
        right = right + left.max() + 1 - shared
        numbers = rng.permutation(right.max() + 1)
        return [numbers[left], numbers[right]]


Regime = Dedupe | Link


def random_regime(draw: Draw) -> Regime:
    """Any regime that a user may bring, the extremes included."""
    sizes = draw.one(get_args(Sizes))
    if draw.one((True, False)):
        return Dedupe(draw.one((0, 0.01, 0.03, 0.1, 0.1, 0.25, 0.5, 0.5, 0.8, 0.9)), sizes)
    none, some = Dedupe(0), Dedupe(draw.one((0.05, 0.3, 0.6)), sizes)
    left, right = draw.one([(none, none)] * 5 + [(some, none), (none, some), (some, some)])
    ratio = draw.one((1, 1, 1.2, 2, 5, 20)) ** draw.one((1, -1))
    return Link(draw.one((0, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 1, 1)), ratio, left, right)

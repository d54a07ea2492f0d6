"""Damage to a whole table: slips, blanks, and values in the wrong column."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import Slip

MOST_BLANK = 0.35  # with more, few rows say enough to be matched


def damaged(
    table: pl.DataFrame, slips: Sequence[Sequence[Slip]], level: float, draw: Draw, blank: Sequence[float] = ()
) -> pl.DataFrame:
    """The table with about `level` of its values miswritten, each column by its own slips, and some blank or astray.

    As in real tables, damage gathers in some rows and some columns. `blank` may fix each column's share of blanks.
    """
    draw = draw.sized(table.height)
    sloppiness = level * draw.rng.gamma(3, 1 / 3, draw.n)
    gaps = min(draw.one((0.1, 0.5, 1, 2)), MOST_BLANK / max(level, 0.01))
    columns = [
        miswritten(column, kinds, sloppiness * draw.rng.uniform(0.4, 1.4), draw)
        for column, kinds in zip(table, slips, strict=True)
    ]
    # The first column names the record, and is seldom left out.
    blanks = [draw.chance(sloppiness * gaps * draw.rng.uniform(0, 1.5 if at else 0.1)) for at in range(table.width)]
    blanks = [draw.chance(share * sloppiness / level) for share in blank] or blanks
    table = pl.DataFrame([column.set(pl.Series(gone), None) for column, gone in zip(columns, blanks, strict=True)])
    astray = sloppiness * draw.one((0, 0.05, 0.2, 0.5, 2))
    for before, column in pairwise(table.columns):
        if draw.rng.random() < 0.3:
            move, other = draw.one(((swapped, before), (spilled, before), (spilled, table.columns[0])))
            table = move(table, other, column, draw.chance(astray))
    return table.select(pl.all().str.strip_chars().replace("", None))


def miswritten(values: pl.Series, slips: Sequence[Slip], rate: Floats, draw: Draw) -> pl.Series:
    """The values with slips at each one's rate, and more in long text. Every column has its favourite slips."""
    if not slips:
        return values
    lengths = values.str.len_chars().fill_null(0).to_numpy()
    counts = draw.rng.poisson(rate * np.sqrt(lengths / 10))
    hit = np.flatnonzero(counts)
    random = Random(int(draw.rng.integers(2**32)))
    chosen = iter(random.choices(slips, draw.rng.gamma(1, size=len(slips)).tolist(), k=counts.sum()))
    texts = values.gather(hit).to_list()
    for at in np.repeat(np.arange(len(hit)), counts[hit]).tolist():
        texts[at] = next(chosen)(texts[at], random)
    return values.clone().scatter(hit, pl.Series(texts, dtype=pl.String))


def swapped(table: pl.DataFrame, first: str, second: str, where: Bools) -> pl.DataFrame:
    """The table with two columns' values exchanged in some rows."""
    there = pl.when(pl.Series(where))
    return table.with_columns(there.then(b).otherwise(a).alias(a) for a, b in ((first, second), (second, first)))


def spilled(table: pl.DataFrame, first: str, second: str, where: Bools) -> pl.DataFrame:
    """The table with the second column's value typed at the end of the first in some rows."""
    there = pl.when(pl.Series(where))
    return table.with_columns(
        there.then(joined([first, second])).otherwise(first).alias(first),
        there.then(None).otherwise(second).alias(second),
    )


def joined(columns: Sequence[str]) -> pl.Expr:
    """Several columns as one, under the first one's name."""
    return pl.concat_str(columns, separator=" ", ignore_nulls=True).replace("", None)

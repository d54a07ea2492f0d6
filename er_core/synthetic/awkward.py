"""Make a task's columns awkward, as real ones are: varying within an entity, written two ways, or mostly blank."""

from collections.abc import Callable
from string import ascii_lowercase, digits

import numpy as np
import polars as pl

from er_core.prepare.lexicon import ALTERNATIVE, senses
from er_core.synthetic.assemble import Part
from er_core.synthetic.draw import Draw
from er_core.synthetic.words import english, jobs

Parts = list[Part]
Change = Callable[[Parts, Draw], Parts]

# Facts about a row, and not about its entity.
_OF_THE_ROW: tuple[Callable[[Draw, np.random.Generator], pl.Series], ...] = (
    lambda draw, fixed: draw.integers(2010, 2012 + int(fixed.integers(12))),
    lambda draw, fixed: draw.pick(jobs()[: fixed.choice([6, 15, 300])], skew=0.3),
    lambda draw, fixed: draw.pick(tuple(fixed.choice(english("noun"), fixed.choice([2, 3, 8, 50]))), skew=0.5),
    lambda draw, fixed: draw.amounts(fixed.choice([20, 5000]), 1).round(int(fixed.choice([0, 2]))),
    lambda draw, fixed: draw.dates(2015, int(fixed.choice([60, 3000]))),
    lambda draw, fixed: draw.several(english("noun", "verb", "adjective"), 2, int(fixed.choice([4, 12]))),
)


def awkward(parts: Parts, rng: np.random.Generator) -> Parts:
    """The tables after one or two random changes, none of which touches the column most like a name."""
    draw = Draw(rng, 1)
    for _ in range(draw.one((1, 1, 2))):
        parts = draw.one((_with_row_facts, _with_row_facts, _with_echoes, _shuffled, _blanked, _foreign))(parts, draw)
    return parts


def name_column(values: pl.DataFrame) -> str:
    """The column with the most distinct short values that are mostly letters."""

    def merit(column: pl.Series) -> float:
        worded = column.filter(column.str.count_matches(r"\p{L}") > 0.6 * column.str.len_chars())
        return worded.n_unique() * (
            1 - 0.3 * (np.mean((column.str.len_chars() > 80).fill_null(False).to_numpy()) > 0.5)
        )

    # Of several that are nearly as good, tables put the name first.
    return max(enumerate(values), key=lambda each: merit(each[1]) * 0.9 ** each[0])[1].name


def _some_columns(parts: Parts, draw: Draw) -> list[str]:
    """Some of the columns that name neither the entity nor a person."""
    names = {name_column(values) for values, _ in parts}
    for column in (column for values, _ in parts for column in values):
        given = [0 < senses().get(value.lower(), 0) < ALTERNATIVE for value in column.drop_nulls().head(50)]
        names |= {column.name} if 3 * sum(given) > len(given) else set()
    others = sorted({column for values, _ in parts for column in values.columns} - names)
    return [
        column
        for column, chosen in zip(others, draw.sized(len(others)).chance(draw.one((0.3, 0.6, 1))), strict=True)
        if chosen
    ]


def _with_row_facts(parts: Parts, draw: Draw) -> Parts:
    for _ in range(draw.one((1, 1, 2, 4))):
        make, seed = draw.one(_OF_THE_ROW), int(draw.rng.integers(2**31))
        columns = [make(draw.sized(values.height), np.random.default_rng(seed)) for values, _ in parts]
        parts = [
            (values.with_columns(column.cast(pl.String).alias(f"fact_{seed}")), entity)
            for (values, entity), column in zip(parts, columns, strict=True)
        ]
    return parts


def _shuffle(column: pl.Series, share: float, draw: Draw) -> pl.Series:
    moved = pl.Series(draw.sized(len(column)).chance(share))
    return column.gather(draw.rng.permutation(len(column))).zip_with(moved, column)


def _changed(parts: Parts, columns: list[str], change: Callable[[pl.Series], pl.Series]) -> Parts:
    return [(values.with_columns(change(values[c]) for c in columns if c in values.columns), e) for values, e in parts]


def _with_echoes(parts: Parts, draw: Draw) -> Parts:
    """More columns like those that there are, with the values of other rows."""
    return _changed(parts, _some_columns(parts, draw)[:4], lambda c: _shuffle(c, 1, draw).alias(f"other {c.name}"))


def _shuffled(parts: Parts, draw: Draw) -> Parts:
    share = draw.one((0.3, 0.6, 1))
    return _changed(parts, _some_columns(parts, draw), lambda column: _shuffle(column, share, draw))


def _foreign(parts: Parts, draw: Draw) -> Parts:
    """The last table writes some columns in another language or unit."""
    cipher = dict(
        zip(
            ascii_lowercase + digits,
            map(str, [*draw.rng.permutation(list(ascii_lowercase)), *draw.rng.permutation(10)]),
            strict=True,
        )
    )
    columns = _some_columns(parts, draw) if len(parts) > 1 else []
    return [*parts[:-1], *_changed(parts[-1:], columns, lambda c: c.str.to_lowercase().str.replace_many(cipher))]


def _blanked(parts: Parts, draw: Draw) -> Parts:
    def blank(column: pl.Series) -> pl.Series:
        return draw.sized(len(column)).sometimes(draw.one((0.05, 0.2, 0.5, 1)), column)

    return _changed(parts, _some_columns(parts, draw), blank)

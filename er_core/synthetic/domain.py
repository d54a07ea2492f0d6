"""What a domain declares: the facts about its entities, how they resemble one another, and how tables show them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from er_core.synthetic.draw import Draw, Pool
from er_core.synthetic.slips import TEXT, Slip

Facts = dict[str, pl.Series]
Alter = Callable[[pl.Series, Draw], pl.Series]


@dataclass(frozen=True)
class Column:
    """A column that a table may have.

    `headers` are its possible names, between spaces. `forms` are its possible templates (see `forms`), between bars.
    `chooser` says whose habit picks the form. A table may have the `parts` in its place.
    """

    headers: str
    forms: str
    slips: tuple[Slip, ...] = TEXT
    chooser: Literal["source", "entity", "row"] = "source"
    parts: tuple["Column", ...] = ()

    @property
    def templates(self) -> list[str]:
        return [form.strip() for form in self.forms.split("|")]


@dataclass(frozen=True)
class Variation:
    """At some `rate`, the facts that `takes` names, between spaces, are taken from a donor, and then some altered."""

    rate: float
    takes: str = ""
    alters: Mapping[str, Alter] = field(default_factory=dict)


@dataclass(frozen=True)
class Domain:
    """A kind of entity.

    `facts` draws unrelated entities, and `details` adds what follows from a row's facts or belongs to the row alone.
    Two entities differ in at least one fact of `identity`. Every table has three of the first five `columns`, among
    them as many from the front as are `essential`.

    `relatives` are the hard negatives: the donor is another entity, and the rates are weights. `changes` make the rows
    of one entity disagree: the donor is nobody in the task, and the rates are those at moderate damage.
    """

    name: str
    facts: Callable[[Draw], Facts]
    identity: str
    columns: tuple[Column, ...]
    relatives: tuple[Variation, ...]
    changes: tuple[Variation, ...]
    essential: int = 1
    blank: tuple[float, ...] = ()  # the share of each column, where that is not left to chance
    details: Callable[[pl.DataFrame, Draw], Facts] = lambda facts, draw: {}


def shifted(low: int, high: int) -> Alter:
    """Add a whole number, which for a date is of days."""
    return lambda values, draw: (values.to_physical() + draw.integers(low, high)).cast(values.dtype)


def scaled(spread: float) -> Alter:
    """Multiply by about one, give or take `spread`."""
    return lambda values, draw: values * draw.amounts(1, spread)


def jittered(spread: float) -> Alter:
    """Add about nothing, give or take `spread`."""
    return lambda values, draw: values + pl.Series(draw.rng.normal(0, spread, draw.n))


def one_of(pool: Pool) -> Alter:
    """Put a value from the pool in its place."""
    return lambda values, draw: draw.pick(pool)


def unknown(values: pl.Series, draw: Draw) -> pl.Series:
    """Leave it out."""
    return values.clear(draw.n)


def ending(masks: str) -> Alter:
    """Give a code another end, in the shape of one of the masks."""

    def alter(values: pl.Series, draw: Draw) -> pl.Series:
        ends = draw.codes(masks)
        return values.str.head(-ends.str.len_chars().cast(pl.Int64)) + ends

    return alter

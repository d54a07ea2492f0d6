"""Which columns the tables have, and how each source writes them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Literal

import numpy as np
import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts
from er_core.synthetic.draw import Draw
from er_core.synthetic.forms import chosen, mentioned
from er_core.synthetic.slips import CHOICE, CODE, DATE, NUMBER, TEXT
from er_core.synthetic.words import english

Shape = Literal["text", "short", "some", "full", "wide"]
Layout = list[Column]

WIDEST = 30
CLUTTER = (
    lambda draw: draw.pick(draw.sized(1).codes("2024-0%-1#T0#:3#:00")).alias("exported_at"),
    lambda draw: (draw.dates(2021, 900).cast(pl.String) + draw.codes("T1#:2#:4#")).alias("updated_at"),
    lambda draw: draw.pick(draw.sized(draw.one((1, 3))).pick(english("noun"), skew=0)).alias("source"),
    lambda draw: draw.codes(draw.one(("@@#####", "%#######", "#@#@#@##-@#@#"))).alias("row_code"),
)


def layouts(domain: Domain, shape: Shape, tables: int, aligned: bool, draw: Draw) -> list[Layout]:
    """The columns of each table, each with one header and with the table's own form first.

    Tables that are not `aligned` name, split and omit columns in their own ways.
    """
    columns = domain.columns
    others = draw.rng.choice(range(domain.essential, 5), 3 - domain.essential, replace=False)
    essential = draw.one(([0, 1, 2], [*range(domain.essential), *others]))
    share = {"text": 0.25, "short": 0, "some": 0.5}.get(shape, 1)
    kept = draw.sized(len(columns)).chance(share)

    def pick(omitted: float) -> Layout:
        present = kept & ~draw.sized(len(columns)).chance(omitted)
        present[essential] = True
        return _named(
            list(compress(columns, present)), shape != "text" and (shape != "short" or draw.one((True, False))), draw
        )

    named = [pick(0)] * tables if aligned else [pick(0.25) for _ in range(tables)]
    return [[_styled(column, draw) for column in layout] for layout in named]


def _named(columns: Layout, may_split: bool, draw: Draw) -> Layout:
    ways = [draw.one(((column,), column.parts)) if column.parts and may_split else (column,) for column in columns]
    return [replace(column, headers=draw.one(column.headers.split())) for way in ways for column in way]


def _styled(column: Column, draw: Draw) -> Column:
    if column.chooser != "source":
        return column
    forms = column.templates
    [first] = draw.sized(1).ranks(len(forms))
    return replace(column, forms="|".join(forms[first:] + forms[:first]))


def shown(tables: Sequence[Layout]) -> set[str]:
    """The facts that every table shows as a rule."""
    return set.intersection(
        *({fact for column in layout for fact in mentioned(column.templates[0])} for layout in tables)
    )


def sparse_attributes(count: int, draw: Draw) -> tuple[Facts, Layout]:
    """Further facts of the sort that fill a wide table, known for few entities, with a column for each."""
    kinds = (
        (CHOICE, lambda: draw.pick("no, yes")),
        (CHOICE, lambda: draw.pick(draw.sized(draw.one((3, 8, 40))).pick(english("adjective"), skew=0))),
        (NUMBER, lambda: draw.amounts(draw.one((3, 50, 2000)), 1).cast(pl.Int64)),
        (DATE, lambda: draw.dates(2010, 5000)),
        (CODE, lambda: draw.codes(draw.one(("@#", "@@-###", "%#####")))),
        (TEXT, lambda: draw.several(english("noun", "verb"), 1, 4)),
    )
    facts, columns = {}, []
    for noun in draw.rng.choice(english("noun"), max(count, 0), replace=False):
        slips, values = draw.one(kinds)
        facts[f"x_{noun}"] = draw.sometimes(draw.rng.uniform(0.05, 0.6), values())
        columns.append(Column(f"x_{noun}", f"{{x_{noun}}}", slips))
    return facts, columns


def rendered(facts: pl.DataFrame, layout: Layout, sources: int, lapses: float, draw: Draw) -> pl.DataFrame:
    """The facts as a table of text, gathered from some sources that keep to their own forms but for some `lapses`."""
    draw = draw.sized(facts.height)
    source = draw.ranks(sources)
    columns = []
    for column in layout:
        forms = column.templates
        choice = draw.ranks(len(forms))
        if column.chooser == "entity":
            choice = facts["habit"].to_numpy() % len(forms)
        elif column.chooser == "source":
            own = draw.sized(sources).ranks(len(forms)) * (np.arange(sources) > 0)
            choice = np.where(draw.chance(lapses), choice, own[source])
        columns.append(chosen(forms, choice).alias(column.headers))
    return facts.select(columns)


def cluttered(table: pl.DataFrame, count: int, draw: Draw) -> pl.DataFrame:
    """The table with up to four more columns, which say nothing about its entities."""
    return table.with_columns(make(draw.sized(table.height)) for make in CLUTTER[:count])

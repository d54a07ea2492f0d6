"""Generate labelled tasks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.errors import UserError
from er_core.read.tasks import Task
from er_core.synthetic.assemble import Part, assemble
from er_core.synthetic.damage import damaged, joined
from er_core.synthetic.domain import Domain
from er_core.synthetic.domains import DOMAINS
from er_core.synthetic.domains.people import REGISTER
from er_core.synthetic.draw import Draw
from er_core.synthetic.layout import WIDEST, Layout, Shape, cluttered, layouts, rendered, shown, sparse_attributes
from er_core.synthetic.population import MODERATE_DAMAGE, as_recorded, with_relatives
from er_core.synthetic.regimes import Dedupe, Link, Regime, random_regime

FAMILY = "generated"
_COMMONEST = ("people", "contacts", "contacts", "contacts", "companies", "vendors", "premises", "products", "stock")


def generate(
    domain: str | Domain,
    rows: int = 2000,
    seed: int = 0,
    *,
    regime: Regime = Link(),  # noqa: B008 (it is frozen)
    damage: float = MODERATE_DAMAGE,
    relatives: float = 0.2,
    shape: Shape = "some",
    aligned: bool = True,
    clutter: int = 0,
) -> Task:
    """A task from one of `DOMAINS`, with `rows` in all its tables but for the few that could not be decided.

    `damage` is about the share of values with a slip, from 0 to a heavy 0.5. `relatives` is about the share of entities
    that resemble another. `shape` gives one column of free "text", three "short" ones, "some" of the domain's, the
    "full" set, or a "wide" and sparse thirty. Two tables that are not `aligned` have different columns. `clutter` adds
    up to four columns that say nothing.
    """
    if isinstance(domain, str):
        if domain not in DOMAINS:
            raise UserError(f"There is no domain {domain!r}. Choose from {', '.join(DOMAINS)}.")
        domain = DOMAINS[domain]
    draw = Draw(np.random.default_rng(seed), rows)
    members = regime.entities(rows, draw.rng)
    tables = layouts(domain, shape, len(members), aligned, draw)
    parts = [
        (cluttered(table.select(text=joined(table.columns)) if shape == "text" else table, clutter, draw), entity)
        for table, entity in recorded(domain, tables, members, damage, relatives, draw, WIDEST * (shape == "wide"))
    ]
    return assemble(f"{domain.name}-{seed}", FAMILY, parts, draw.rng)


def recorded(
    domain: Domain,
    tables: list[Layout],
    members: list[Ints],
    damage: float,
    relatives: float,
    draw: Draw,
    width: int = 0,
) -> Iterator[Part]:
    """Each table, with a row for each of its `members`, and with sparse columns added up to `width`."""
    count = max(entity.max() for entity in members) + 1
    # A third are the entities, a third replace those that cannot be told apart, and a third lend what changes.
    draw = draw.sized(3 * count)
    attributes, sparse = sparse_attributes(width - max(map(len, tables)), draw)
    facts = pl.DataFrame(domain.facts(draw) | attributes | {"habit": draw.integers(0, 2**16)})
    entities = with_relatives(domain, facts.head(-count), relatives, shown(tables), draw)
    # Of two tables, one is often much the cleaner. A table on its own is often gathered from several sources.
    levels = draw.rng.permutation([damage, damage * draw.one((0.1, 1, 1)), *[damage] * len(tables)][: len(tables)])
    sources = draw.one((1, 2, 3)) if len(tables) == 1 else 1
    for layout, entity, level in zip(tables, members, levels, strict=True):
        entity, columns = entity[entity < entities.height], layout + sparse
        rows = as_recorded(domain, entities, facts.tail(count), entity, damage, draw)
        table = rendered(rows, columns, sources, level / 2, draw)
        yield damaged(table, [column.slips for column in columns], level, draw, domain.blank), entity


def random_task(seed: int, rows: int = 2000, domain: str | None = None) -> Task:
    """A task whose domain, columns, damage and regime are all drawn at random. The name says what was drawn."""
    draw = Draw(np.random.default_rng([seed, 1]), 1)
    domain, regime = domain or draw.one((*DOMAINS, *_COMMONEST)), random_regime(draw)
    shape: Shape = draw.one(("text", "short", "short", "short", "some", "some", "some", "full", "full", "wide"))
    task = generate(
        domain,
        rows,
        seed,
        regime=regime,
        damage=draw.one((0.005, 0.02, 0.05, 0.1, 0.15, 0.25, 0.4)),
        relatives=draw.one(
            (0.15, 0.3, 0.5, 0.6) if domain in ("contacts", "vendors") else (0, 0.03, 0.1, 0.15, 0.3, 0.4, 0.5)
        ),
        shape=shape,
        aligned=draw.one((True, True, False)),
        clutter=draw.one((0, 0, 0, 0, 0, 1, 2, 4)),
    )
    return replace(task, name=f"{domain}-{seed}/{shape}/{regime}")


def generate_people(rows: int, seed: int = 0) -> Task:
    """One table of people to time tools on, at any size. Half of its rows are duplicates.

    The columns are always `first_name`, `surname`, `dob` (ISO), `birth_place`, `postcode_fake` and `occupation`.
    """
    return generate(REGISTER, rows, seed, regime=Dedupe(0.5), damage=0.3, relatives=0.15, shape="full")

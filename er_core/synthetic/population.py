"""The facts behind each row: entities with their relatives, and what has changed from one row to the next."""

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Ints
from er_core.synthetic.domain import Domain, Variation
from er_core.synthetic.draw import Draw

MODERATE_DAMAGE = 0.15


def with_relatives(domain: Domain, facts: pl.DataFrame, share: float, shown: set[str], draw: Draw) -> pl.DataFrame:
    """Entities of which about `share` take after another, each family's together.

    An entity is left out if none of the `shown` facts tells it from an earlier one.
    """
    draw = draw.sized(facts.height)
    related = draw.chance(share) & (np.arange(draw.n) > 0)
    founders = np.flatnonzero(~related)
    family = np.where(related, founders[draw.ranks(len(founders), skew=0.5)], np.arange(draw.n))
    weights = draw.rng.dirichlet([8 * relative.rate for relative in domain.relatives])
    kinds = draw.rng.choice(len(weights), draw.n, p=weights)
    donors = facts[family]
    for kind, relative in enumerate(domain.relatives):
        facts = _varied(facts, donors, relative, related & (kinds == kind), draw)
    order = np.lexsort((related, draw.rng.permutation(draw.n)[family]))
    telling = [fact for fact in domain.identity.split() if fact in shown] or domain.identity.split()
    return facts[order].unique(telling, keep="first", maintain_order=True)


def as_recorded(
    domain: Domain, entities: pl.DataFrame, others: pl.DataFrame, entity: Ints, damage: float, draw: Draw
) -> pl.DataFrame:
    """The facts of each row's `entity` when the row was written. `others` has the second value of each that changes."""
    draw = draw.sized(len(entity))
    facts, donors = entities[entity], others[entity]
    for change in domain.changes:
        rate = change.rate * max(damage / MODERATE_DAMAGE, 0.5) * draw.rng.uniform(0, 2)
        facts = _varied(facts, donors, change, draw.chance(rate), draw)
    return facts.with_columns(**domain.details(facts, draw))


def _varied(facts: pl.DataFrame, donors: pl.DataFrame, variation: Variation, where: Bools, draw: Draw) -> pl.DataFrame:
    new = {fact: donors[fact] for fact in variation.takes.split()}
    new |= {fact: alter(new.get(fact, facts[fact]), draw) for fact, alter in variation.alters.items()}
    mask = pl.Series(where)
    return facts.with_columns(**{fact: values.zip_with(mask, facts[fact]) for fact, values in new.items()})

"""What a merge, a split or an undo did to the entities."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.decisions import EntityDecision
from er_core.evaluate.entity_index import EntityIndex
from er_core.evaluate.headline import counted, listed
from er_core.evaluate.named_rows import names_of
from er_core.runtime.terminal import printable

_MOST_SHOWN = 10  # entities


@dataclass(frozen=True, repr=False)
class Change:
    """`entities` are those that the decision was about, and `others` any more that changed, each with its records' ids.

    `overrode` counts the earlier labels that a new decision contradicts.
    """

    decision: EntityDecision
    entities: dict[int, list[str]]
    others: dict[int, list[str]]
    undone: bool = False
    overrode: int = 0

    def __repr__(self) -> str:
        return "\n".join(
            map(printable, [self.heading, *_lines(self.entities), self.side_effects, *_lines(self.others)])
        )

    @property
    def heading(self) -> str:
        overrides = f" It overrides {counted(self.overrode, 'earlier label')}." * bool(self.overrode)
        return f"{'Undid' if self.undone else 'Saved'} {self.decision}.{overrides}"

    @property
    def side_effects(self) -> str:
        count = len(self.others)
        return (
            f"It also changed {count:,} {'entity' if count == 1 else 'entities'}:" if count else "Nothing else changed."
        )


def grouped(after: EntityIndex, rows: Ints) -> dict[int, list[str]]:
    """The entities of these rows, in their order, each with the ids of all its records."""
    firsts = after.one_of_each(rows)
    found: dict[int, list[str]] = {entity: [] for entity in after.entity[firsts].tolist()}
    members = after.members(*firsts)
    for entity, name in zip(after.entity[members].tolist(), names_of(after.originals, members), strict=True):
        found[entity].append(name)
    return {entity: sorted(names, key=lambda name: (len(name), name)) for entity, names in found.items()}


def regrouped(one: Ints, other: Ints) -> Ints:
    """The rows whose entity has other records in one result than in the other."""
    both = pl.DataFrame({"one": one, "other": other})
    same = (pl.col(own).min().over(by) == pl.col(own).max().over(by) for own, by in (both.columns, both.columns[::-1]))
    return np.flatnonzero(~both.select(pl.all_horizontal(same)).to_series().to_numpy())


def _lines(entities: dict[int, list[str]]) -> list[str]:
    shown = list(entities.items())[:_MOST_SHOWN]
    lines = [f"  Entity {entity} has {counted(len(ids), 'record')}: {listed(ids)}" for entity, ids in shown]
    return lines + [f"  and {len(entities) - len(shown):,} more"] * (len(entities) > len(shown))

"""Records for the report to show: the largest entities, and the least certain entities and pairs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from er_core.core.arrays import Ints
from er_core.core.logistic import sigmoid
from er_core.evaluate.entity_index import EntityIndex
from er_core.evaluate.named_rows import names_of
from er_core.prepare.originals import Line
from er_core.resolve.outcome import Weighted

_LARGEST, _DOUBTFUL = 10, 6  # examples
_MOST_RECORDS = 5


@dataclass(frozen=True)
class Example:
    """A pair with its probability, or some of an entity's `size` records with the lowest confidence among them all."""

    rows: tuple[int, ...]
    ids: tuple[str, ...]
    lines: tuple[Line, ...]
    probability: float
    size: int


@dataclass(frozen=True)
class Examples:
    """`doubtful` has links or clusters, and `near_misses` the likeliest pairs that were left out."""

    largest: tuple[Example, ...]
    doubtful: tuple[Example, ...]
    near_misses: tuple[Example, ...]


def examples(index: EntityIndex, left_out: Weighted, fields: Collection[str]) -> Examples:
    """Each shows only these `fields`."""
    outcome = index.outcome

    def example(rows: Sequence[int], chance: float, size: int) -> Example:
        lines = tuple(line for line in index.originals.lines(rows) if line.field in fields)
        return Example(tuple(rows), tuple(names_of(index.originals, rows)), lines, float(chance), size)

    def of_pairs(pairs: Weighted) -> tuple[Example, ...]:
        ends = np.column_stack(outcome.records.ends(pairs.pairs[:_DOUBTFUL])).tolist()
        return tuple(
            example(rows, chance, 2) for rows, chance in zip(ends, sigmoid(pairs.logit[:_DOUBTFUL]), strict=True)
        )

    def of_entities(firsts: Ints) -> tuple[Example, ...]:
        members = [index.members(row) for row in firsts]
        return tuple(example(_varied(index, rows), index.confidence[rows].min(), len(rows)) for rows in members)

    largest = index.largest[:_LARGEST]
    if not outcome.records.linking:
        return Examples(of_entities(largest), of_entities(index.doubtful[:_DOUBTFUL]), of_pairs(left_out))
    links = outcome.matched[np.isfinite(outcome.matched.logit)]
    doubtful = of_pairs(links[np.argsort(links.logit, kind="stable")])
    return Examples(of_entities(largest[index.size[largest] > 2]), doubtful, of_pairs(left_out))


def _varied(index: EntityIndex, rows: Ints) -> list[int]:
    """A few of an entity's rows, evenly from the surest to the least sure, so that a wrong merge shows."""
    if len(rows) > _MOST_RECORDS:  # copies would show nothing new
        rows = rows[np.unique(index.outcome.records.record_of_row[rows], return_index=True)[1]]
    rows = rows[np.argsort(-index.confidence[rows], kind="stable")]
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_RECORDS)).round().astype(int)].tolist()

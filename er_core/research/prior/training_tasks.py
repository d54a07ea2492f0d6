"""What the prior learns from: real tasks, the regimes derived from them, and generated tasks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.block import block
from er_core.compare import compare
from er_core.core.arrays import Bools
from er_core.core.pairs import Pairs
from er_core.core.truth import oracle
from er_core.match.similarity.passes import Target
from er_core.prepare import prepare
from er_core.read.tasks import Task
from er_core.runtime.progress import track
from er_core.synthetic import derived, random_task
from er_core.synthetic.decoys import hidden

_SIZES = (4, 8, 16, 40, 100, 200, 400, 800, 1200, 2500)  # of generated tasks, in turn
_LARGE_SIZES, _LARGE_EVERY = (40_000, 60_000, 100_000), 58
_DECOYS = 80_000


@dataclass(frozen=True)
class Example:
    """A task's candidates, and which of them are matches."""

    family: str
    target: Target
    is_match: Bools


def examples(tasks: Sequence[Task], generated: int) -> Iterator[Example]:
    """Examples from those of the tasks that have a complete truth, and from so many generated ones."""
    for task in track(tasks, "Real tasks"):
        small_link = task.linking and sum(len(table.ids) for table in task.tables) < _DECOYS
        yield from _of([task, *derived(task, seed=0, max_rows=3000), *([hidden(task, _DECOYS)] if small_link else [])])
    for seed in track(range(generated), "Generated tasks"):
        yield from _of([random_task(seed, _SIZES[seed % len(_SIZES)])])
    for number in range(generated // _LARGE_EVERY):
        yield from _of([random_task(generated + number, _LARGE_SIZES[number % len(_LARGE_SIZES)])])


def _of(tasks: Iterable[Task]) -> Iterator[Example]:
    for task in tasks:
        if task.truth is not None and (example := _example(task, task.truth)):
            yield example


def _example(task: Task, truth: pl.DataFrame) -> Example | None:
    records = prepare(task.tables)
    of_rows = oracle(records, truth)

    def is_match(pairs: Pairs) -> Bools:
        return of_rows(records.rows_of(pairs))

    pairs = block(records, scorer=lambda pairs: np.where(is_match(pairs), 6.0, -8.0))  # there is no prior to scorer yet
    return Example(task.family, Target.of(records, compare(records, pairs)), is_match(pairs)) if len(pairs) else None

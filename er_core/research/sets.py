"""The labelled sets in a folder, as the benchmark and the prior's training take them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from er_core.core.graph import components
from er_core.core.pairs import Pairs
from er_core.errors import UserError
from er_core.read import read_labels
from er_core.read.tasks import SEVERAL, Task, load_task
from er_core.synthetic.assemble import Part, assemble, parts_of


@dataclass(frozen=True)
class LabelledSet:
    """A task, and the labelled `pairs` by which it is judged if it has no complete truth.

    A *wide* set has an about.txt. One with three or more tables is also `stacked` into one, for the prior's training
    and for the tasks that are derived from it.
    """

    folder: Path
    task: Task
    pairs: pl.DataFrame | None
    wide: bool
    stacked: Task | None = None

    def parts(self) -> list[Part]:
        """Its rows with their entities. With no complete truth, only the labelled rows, joined by their matches."""
        if self.task.truth is not None or self.pairs is None:
            return parts_of(self.stacked or self.task)
        left, right = self.task.tables
        ends = [
            self.pairs[side].replace_strict(t.ids, np.arange(len(t.ids))).to_numpy()
            for side, t in (("left_id", left), ("right_id", right))
        ]
        split, matched = len(left.ids), self.pairs["label"].to_numpy() == 1
        entity = components(split + len(right.ids), Pairs(ends[0], split + ends[1])[matched])
        return [
            (table.values[rows], entity[start + rows])
            for table, rows, start in zip((left, right), map(np.unique, ends), (0, split), strict=True)
        ]


def sets_in(data: Path) -> list[LabelledSet]:
    """By name."""
    folders = sorted(
        {*(table.parent for table in data.glob("*/table*.csv")), *(each.parent for each in data.glob(f"*/{SEVERAL}"))}
    )
    if not folders:
        raise UserError(f"{data} holds no sets, such as dblp_acm/tableA.csv. `er download {data}` fetches some.")
    return [_load(folder) for folder in folders]


def _load(folder: Path) -> LabelledSet:
    wide = (folder / "about.txt").is_file()
    task = load_task(folder)
    if task.tables[0].short_name:
        return LabelledSet(folder, task, None, wide, _stacked(task))
    if (folder / "pairs.csv").is_file():
        return LabelledSet(folder, task, read_labels(folder / "pairs.csv"), wide)
    return LabelledSet(folder, task, pl.concat(task.splits.values()) if task.truth is None else None, wide)


def _stacked(task: Task) -> Task:
    """On the columns that most of its tables have."""
    tables, entities = zip(*parts_of(task), strict=True)
    rows = pl.concat(tables, how="diagonal")
    common = [name for name in rows.columns if 2 * sum(name in table.columns for table in tables) > len(tables)]
    return assemble(task.name, task.family, [(rows.select(common), np.concatenate(entities))], np.random.default_rng(0))

"""The labelled sets in a folder, as the benchmark and the prior's training take them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from er_core.core.graph import components
from er_core.core.pairs import Pairs
from er_core.errors import UserError
from er_core.read import read_frame, read_labels, read_table
from er_core.read.tasks import Task, family_of, load_task
from er_core.synthetic.assemble import Part, assemble, parts_of


@dataclass(frozen=True)
class LabelledSet:
    """A task, and the labelled `pairs` by which it is judged if it has no complete truth.

    A *wide* set has an about.txt. One with three or more tables is `stacked` into one.
    """

    folder: Path
    task: Task
    pairs: pl.DataFrame | None
    wide: bool
    stacked: bool = False

    def parts(self) -> list[Part]:
        """Its rows with their entities. With no complete truth, only the labelled rows, joined by their matches."""
        if self.task.truth is not None or self.pairs is None:
            return parts_of(self.task)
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
        {*(table.parent for table in data.glob("*/table*.csv")), *(each.parent for each in data.glob("*/sources"))}
    )
    if not folders:
        raise UserError(f"{data} holds no sets, such as dblp_acm/tableA.csv. `er download {data}` fetches some.")
    return [_load(folder) for folder in folders]


def _load(folder: Path) -> LabelledSet:
    wide = (folder / "about.txt").is_file()
    if (folder / "sources").is_dir():
        return LabelledSet(folder, _stacked(folder), None, wide, stacked=True)
    task = load_task(folder)
    if (folder / "pairs.csv").is_file():
        return LabelledSet(folder, task, read_labels(folder / "pairs.csv"), wide)
    return LabelledSet(folder, task, pl.concat(task.splits.values()) if task.truth is None else None, wide)


def _stacked(folder: Path) -> Task:
    """On the columns that most of its tables have."""
    tables = {file.stem: read_table(file) for file in sorted(folder.glob("sources/*.csv"))}
    rows = pl.concat(
        [table.values.with_columns(table=pl.lit(name), id=table.ids) for name, table in tables.items()], how="diagonal"
    )
    rows = rows.join(read_frame(folder / "entities.csv"), on=["table", "id"], maintain_order="left")
    common = [
        name
        for name in rows.columns
        if 2 * sum(name in table.values.columns for table in tables.values()) > len(tables)
    ]
    part = rows.select(common), rows["entity"].rank("dense").to_numpy().astype(np.int64)
    return assemble(folder.name, family_of(folder), [part], np.random.default_rng(0))

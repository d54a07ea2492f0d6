"""The benchmark sets as the papers use them: columns as published, and only the labelled candidates."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from er_core.core.pairs import Pairs
from er_core.errors import UserError
from er_core.match.dtal.examples import Examples
from er_core.read.tasks import SPLITS, load_task


@dataclass(frozen=True)
class Benchmark:
    """`values` has the rows of the first table, then those of the second. `splits` are pairs of those rows."""

    values: pl.DataFrame
    splits: dict[str, Examples]


def load_benchmark(folder: Path) -> Benchmark:
    task = load_task(folder)
    first, last = task.tables[0], task.tables[-1]
    if first.values.columns != last.values.columns:
        raise UserError(f"{folder}: the two tables have different columns. The experiments need the same in both.")
    values = pl.concat(table.values for table in task.tables)
    splits = {}
    for name in SPLITS:
        labels = task.splits[name].drop_nulls("label")
        left, right = (
            labels[side].replace_strict(table.ids, pl.arange(len(table.ids), eager=True) + start, default=None)
            for side, table, start in (("left_id", first, 0), ("right_id", last, len(values) - len(last.ids)))
        )
        if left.has_nulls() or right.has_nulls():
            raise UserError(f"{folder / name}.csv names records that are not in the tables. Download the set again.")
        splits[name] = Examples(Pairs.of(left.to_numpy(), right.to_numpy()), labels["label"].to_numpy(writable=True))
    return Benchmark(values, splits)

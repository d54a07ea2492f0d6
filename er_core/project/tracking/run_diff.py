"""The entities that differ between two runs."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.graph import components
from er_core.core.pairs import Pairs

KINDS = ("merged", "split", "regrouped")


@dataclass(frozen=True)
class EntityDiff:
    """`rows` has each record, of those in both runs, whose entity does not hold the same such records in both.

    Its columns are `difference`, `change`, `table`, `id`, `before` and `after`. A difference is a set of entities that
    pass records among themselves; they are numbered from 1, largest first. `change` is one of `KINDS`, and the last two
    are entity ids. `id` is the second run's. `gone` and `new` count the records that only one run has.
    """

    rows: pl.DataFrame
    same: int
    gone: int
    new: int


def diff_entities(before: pl.DataFrame, after: pl.DataFrame) -> EntityDiff:
    """Each frame is a run's `entities_in`. Entities are compared by their records, and not by their ids."""
    both = after.rename({"entity": "after"}).join(before.select("key", before="entity"), on="key")
    old, new = (both[side].rank("dense").to_numpy().astype(np.int32) for side in ("before", "after"))
    count = int(old.max(initial=0))
    group = components(count + int(new.max(initial=0)) + 1, Pairs(old, count + new))[old]
    olds, news = (pl.col(side).n_unique().over("group") for side in ("before", "after"))
    change = pl.when(news == 1).then(pl.lit("merged")).when(olds == 1).then(pl.lit("split"))
    both = both.with_columns(group=group).with_columns(change=change.otherwise(pl.lit("regrouped")))
    rows = both.filter((olds > 1) | (news > 1)).with_columns(size=pl.len().over("group"))
    rows = rows.sort(-pl.col("size").cast(pl.Int64), "group", "after", "before", "table", "id")
    rows = rows.select((pl.col("group").rle_id() + 1).alias("difference"), "change", "table", "id", "before", "after")
    same = both["group"].n_unique() - rows["difference"].n_unique()
    return EntityDiff(rows, same, len(before) - len(both), len(after) - len(both))

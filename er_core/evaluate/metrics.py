"""How well links, clusters and candidates agree with the truth, counted in pairs of rows."""

import polars as pl

from er_core.core.f1 import scores
from er_core.core.graph import components
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.core.truth import oracle


def quality(frame: pl.DataFrame, truth: pl.DataFrame) -> dict[str, float]:
    """Pairwise precision, recall and F1 of links or clusters. An empty result with an empty truth scores 1."""
    if "cluster" in frame.columns:
        found = _pairs_within(frame, "cluster")
        if "entity" in truth.columns:
            true, right = _pairs_within(truth, "entity"), _pairs_within(frame.join(truth, on="id"), "cluster", "entity")
        else:
            ends = pl.col("left_id"), pl.col("right_id")
            matches = truth.select(id=pl.min_horizontal(ends), other=pl.max_horizontal(ends)).unique()
            both = matches.join(frame, on="id").join(frame, left_on="other", right_on="id")
            true, right = matches.height, int((both["cluster"] == both["cluster_right"]).sum())
    else:
        matches = truth.select("left_id", "right_id").unique()
        found, true, right = frame.height, matches.height, frame.join(matches, on=["left_id", "right_id"]).height
    return scores(right, found, true)


def blocking_recall(records: Records, pairs: Pairs, truth: pl.DataFrame) -> float:
    """The share of true links that are candidates or, for clusters, that a path of true candidates joins."""
    rows = records.rows
    if records.linking:
        left, right = (rows.filter(table=table).select("id", "record") for table in (0, 1))
        found = pl.DataFrame({"key": pairs.keys})
        true = truth.join(left, left_on="left_id", right_on="id").join(right, left_on="right_id", right_on="id")
        true = true.with_columns(key=Pairs.of(true["record"].to_numpy(), true["record_right"].to_numpy()).keys)
        return quality(true.join(found, on="key", how="semi"), truth)["recall"]
    true_pairs = pairs[oracle(records, truth)(records.rows_of(pairs))]
    cluster = components(len(records), true_pairs)[records.record_of_row]
    return quality(rows.select("id", cluster=cluster), truth)["recall"]


def _pairs_within(frame: pl.DataFrame, *groups: str) -> int:
    size = frame.group_by(groups).agg(size=pl.len().cast(pl.Int64))["size"]
    return int((size * (size - 1) // 2).sum())

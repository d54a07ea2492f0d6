"""A second search for matches, on a sample of records and by another method, to estimate what blocking missed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.resolve.outcome import Outcome, Weighted

_SEARCHED = 1500  # records
_VISITS = 2000  # the most records visited for each one, through its words, rarest first
_KEPT = 20


@dataclass(frozen=True)
class MissedPairs:
    """Pairs that were not candidates, with weights that scale the sample up to the whole table.

    `reach` is this search's recall on the result's weakest matches.
    """

    found: Weighted
    reach: float


def search_missed_pairs(outcome: Outcome, score: Callable[[Pairs], Floats], seed: int = 0) -> MissedPairs:
    """`score` gives the log odds of any sorted pairs of records."""
    records, group = outcome.records, outcome.group
    searched = np.zeros(len(records), np.bool_)
    searched[np.random.default_rng(seed).permutation(len(records))[:_SEARCHED]] = True
    own, other = _nearest(records, searched)
    pairs = Pairs.of(own, other)
    rows = records.rows_of(pairs)
    groups = outcome.groups_of(rows)
    known = np.concatenate([outcome.groups_of(p).keys for p in (records.rows_of(outcome.pairs), outcome.answers.pairs)])
    new = np.flatnonzero((groups.left != groups.right) & ~np.isin(groups.keys, known) & outcome.rules.leave_open(rows))
    # A pair stands for the record's copies times the other's group, halved because either end could have found it.
    theirs = group[records.row_start[other]]
    new = new[np.unique(Pairs(own[new], theirs[new]).keys, return_index=True)[1]]
    weight = np.diff(records.row_start)[own[new]] * np.diff(outcome.members[0])[theirs[new]] / (2 * searched.mean())
    keys, which = np.unique(pairs.keys[new], return_inverse=True)
    logit = score(Pairs.from_keys(keys))[which] if len(keys) else np.zeros(0)
    return MissedPairs(Weighted(rows[new], weight, logit), _reach(outcome, searched, Pairs(own, other)))


def _nearest(records: Records, searched: np.ndarray) -> tuple[Ints, Ints]:
    """Each searched record's nearest neighbours, by the cosine of IDF-weighted words."""
    text = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)
    words = (
        records.text.select(record=pl.int_range(pl.len(), dtype=pl.Int32), word=text.str.split(" ").list.unique())
        .explode("word")
        .filter(pl.col("word") != "")
        .with_columns(uses=pl.len().over("word").cast(pl.Int64))
        # Whole numbers add up the same in any order.
        .with_columns(weight=(10 * (1 + len(records) / pl.col("uses")).log() ** 2).cast(pl.Int64))
        .with_columns(length=pl.col("weight").sum().over("record").sqrt())
    )
    asked = words.filter(pl.col("record").is_in(pl.Series(np.flatnonzero(searched), dtype=pl.Int32).implode()))
    asked = asked.sort("record", "uses", "word").filter(pl.col("uses").cum_sum().over("record") <= _VISITS)
    own, other = pl.col("own"), pl.col("record")
    near = (
        asked.select("word", own="record")
        .join(words, on="word")
        .filter((own < records.split) != (other < records.split) if records.linking else own != other)
        .group_by("own", "record")
        .agg(cosine=pl.col("weight").sum() / pl.col("length").first())
        .sort("own", "cosine", "record", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("own") < _KEPT)
    )
    return near["own"].to_numpy(), near["record"].to_numpy()


def _reach(outcome: Outcome, searched: np.ndarray, found: Pairs) -> float:
    """The search's recall on the weakest tenth of the matches, which are the most like those that blocking misses."""
    records, matched = outcome.records, outcome.matched
    ends = records.records_of(matched.pairs[np.argsort(matched.logit, kind="stable")])
    own, other = np.column_stack([ends.left, ends.right]).ravel(), np.column_stack([ends.right, ends.left]).ravel()
    tried = np.flatnonzero(searched[own] & (own != other))
    tried = tried[: max(20, len(tried) // 10)]
    group = outcome.group[records.row_start[:-1]]
    hit = np.isin(Pairs(own[tried], group[other[tried]]).keys, Pairs(found.left, group[found.right]).keys)
    return float((hit.sum() + 1) / (len(hit) + 2))

"""A second search for matches, on a sample of records and by another method, to estimate what blocking missed.

A record's nearest neighbours are not enough, since an entity may have thousands of records. So the search is repeated
in ever smaller random parts of the table, down to one that is taken whole. Every pair then has a known chance of being
found, whose inverse is its weight (the HIP estimator of Cohen 2014).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.resolve.outcome import Outcome, Weighted

THINNING = 4  # each depth searches one in this many of the records that the last one did
_SEARCHED = 1500  # records
_VISITS = 2000  # the most records visited for each one at each depth, through its words, rarest first
_KEPT = 20


@dataclass(frozen=True)
class MissedPairs:
    """Pairs that were not candidates, with weights that scale the sample up to the whole table.

    A pair at `depth` 0 is among a record's nearest neighbours.
    """

    found: Weighted
    depth: Ints


def search_missed_pairs(outcome: Outcome, score: Callable[[Pairs], Floats], seed: int = 0) -> MissedPairs:
    """`score` gives the log odds of any sorted pairs of records."""
    records, rng = outcome.records, np.random.default_rng(seed)
    searched = np.zeros(len(records), np.bool_)
    searched[rng.permutation(len(records))[:_SEARCHED]] = True
    own, other, depth = (column.to_numpy() for column in _neighbours(records, searched, rng))
    pairs = Pairs.of(own, other)
    rows = records.rows_of(pairs)
    groups = outcome.groups_of(rows)
    known = np.concatenate([outcome.groups_of(p).keys for p in (records.rows_of(outcome.pairs), outcome.answers.pairs)])
    new = np.flatnonzero((groups.left != groups.right) & ~np.isin(groups.keys, known) & outcome.rules.leave_open(rows))
    # A pair stands for its records' copies too. It is halved because either end could have found it.
    copies = np.diff(records.row_start).astype(np.float64)
    weight = copies[own[new]] * copies[other[new]] * float(THINNING) ** depth[new] / (2 * searched.mean())
    keys, which = np.unique(pairs.keys[new], return_inverse=True)
    logit = score(Pairs.from_keys(keys))[which] if len(keys) else np.zeros(0)
    return MissedPairs(Weighted(rows[new], weight, logit), depth[new])


def _neighbours(records: Records, searched: np.ndarray, rng: np.random.Generator) -> pl.DataFrame:
    """Each searched record (`own`) with another (`record`), and the first `depth` at which it found that one."""
    # A search and a record meet at a depth if their random numbers are equal modulo `THINNING ** depth`.
    everyone = pl.DataFrame({"record": np.arange(len(records), dtype=np.int32), "lot": rng.permutation(len(records))})
    own = np.flatnonzero(searched).astype(np.int32)
    searches = pl.DataFrame({"own": own, "lot": rng.integers(2**62, size=len(own))})
    words = _words(records)
    asked = words.select("word", "uses", own="record").join(searches, on="own").sort("own", "uses", "word")
    words = words.join(asked, on="word", how="semi").drop("uses").join(everyone, on="record")
    one, other = pl.col("own"), pl.col("record")
    comparable = (one < records.split) != (other < records.split) if records.linking else one != other
    found, depth = [], 0
    while len(records) > _KEPT * (parts := THINNING**depth):
        part = pl.col("lot") % parts
        near = (
            asked.filter(pl.col("uses").cum_sum().over("own") <= _VISITS * parts)
            .select("own", "word", part)
            .join(words.with_columns(part), on=["word", "lot"])
            .filter(comparable)
            .group_by("own", "record")
            .agg(cosine=pl.col("weight").sum() / pl.col("length").first())
            .sort("own", "cosine", "record", descending=[False, True, False])
            .filter(pl.int_range(pl.len()).over("own") < _KEPT)
        )
        found.append(near.select("own", "record", depth=depth))
        depth += 1
    part = pl.col("lot") % parts
    rest = searches.with_columns(part).join(everyone.with_columns(part), on="lot").filter(comparable)
    found.append(rest.select("own", "record", depth=depth))
    return pl.concat(found).group_by("own", "record").min().sort("own", "record")


def _words(records: Records) -> pl.DataFrame:
    """Each record's words, with the `uses` and IDF `weight` of each, and the record's `length`."""
    text = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)
    return (
        records.text.select(record=pl.int_range(pl.len(), dtype=pl.Int32), word=text.str.split(" ").list.unique())
        .explode("word")
        .filter(pl.col("word") != "")
        .with_columns(uses=pl.len().over("word").cast(pl.Int64))
        # Whole numbers add up the same in any order.
        .with_columns(weight=(10 * (1 + len(records) / pl.col("uses")).log() ** 2).cast(pl.Int64))
        .with_columns(length=pl.col("weight").sum().over("record").sqrt())
    )

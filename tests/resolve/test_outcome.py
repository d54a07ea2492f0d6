import numpy as np
import polars as pl

from er_core.core.pairs import Answers, Pairs
from er_core.prepare import prepare
from er_core.read import read_table
from er_core.resolve.outcome import Outcome, count_matched


def clustered(sizes, pairs=None, logit=()):
    records = prepare([read_table(pl.DataFrame({"name": [f"name {n}" for n in range(sum(sizes))]}))])
    frame = records.rows.select("id", cluster=np.repeat(np.arange(len(sizes)), sizes))
    return Outcome(records, pairs or Pairs(), np.array(logit, float), Answers(), frame)


def test_a_small_clusters_pairs_are_listed_and_a_large_ones_are_sampled():
    outcome = clustered([1, 4, 2000])
    matched = outcome.matched
    small = matched[matched.pairs.left < 5]
    assert sorted(zip(small.pairs.left, small.pairs.right, strict=True)) == [
        (a, b) for a in range(1, 5) for b in range(a + 1, 5)
    ]
    assert round(matched.weight.sum()) == count_matched(outcome.frame) == 6 + 1_999_000
    assert outcome.holds(matched.pairs).all()
    assert len(set(matched.pairs.keys)) == len(matched) < 70_000


def test_two_clusters_are_kept_apart_by_their_best_candidate():
    outcome = clustered([2, 3], Pairs.of(np.array([0, 0, 1]), np.array([1, 2, 4])), [5, -3, -1])
    apart = outcome.apart()
    assert (apart.pairs.right.tolist(), apart.weight.tolist(), apart.logit.tolist()) == ([4], [6], [-1])

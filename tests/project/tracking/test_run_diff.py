import numpy as np
import polars as pl
import pytest

from er_core.project.tracking.run_diff import diff_entities


def run(entities, keys=None):
    keys = np.arange(len(entities)) if keys is None else np.array(keys, np.int64)
    return pl.DataFrame({"table": "t", "id": keys.astype(str), "key": keys, "entity": np.array(entities, np.int64)})


def test_entities_are_compared_by_their_records_and_not_their_ids():
    diff = diff_entities(run([1, 1, 2, 3, 4, 4, 4, 5, 5, 6, 6]), run([9, 9, 1, 1, 2, 2, 3, 7, 8, 7, 8]))
    found = diff.rows.group_by("difference", "change", maintain_order=True).agg(pl.col("id").cast(int).sort()).rows()
    assert found == [(1, "regrouped", [7, 8, 9, 10]), (2, "split", [4, 5, 6]), (3, "merged", [2, 3])]
    assert diff.same == 1


def test_two_runs_with_no_record_in_common():
    diff = diff_entities(run([1, 1]), run([1], keys=[5]))
    assert (len(diff.rows), diff.same, diff.gone, diff.new) == (0, 0, 2, 1)


@pytest.mark.parametrize("seed", range(20))
def test_a_record_differs_when_its_companions_do(seed):
    random = np.random.default_rng(seed)
    before = random.integers(1, 25, 40)
    after = np.where(random.random(40) < 0.15, random.integers(1, 40, 40), before)
    diff = diff_entities(run(before[:35]), run(after[5:], keys=range(5, 40)).sample(fraction=1, shuffle=True, seed=0))
    a, b = before[5:35], after[5:35]
    assert sorted(diff.rows["id"].cast(int)) == [n + 5 for n in range(30) if ((a == a[n]) != (b == b[n])).any()]
    assert (diff.gone, diff.new) == (5, 5)

import numpy as np
import polars as pl
import pytest

import er_core
from er_core.core.logistic import sigmoid
from er_core.pipeline.stages.deciding import outcome_of
from er_core.read import read_frame
from er_core.synthetic import Dedupe, generate


@pytest.fixture(scope="module")
def task():
    return generate("people", 1500, damage=0.9, shape="short", regime=Dedupe(0.5))


@pytest.fixture(scope="module")
def table(task):
    return task.tables[0].values.with_columns(id=task.tables[0].ids)


def test_it_is_the_mean_probability_within_a_cluster_and_that_of_no_match_alone(table):
    result = er_core.dedupe(table[:300])
    outcome, found = outcome_of(result._run.fetch), dict(result.clusters.select("id", "confidence").rows())
    records, pairs, chance = outcome.records, outcome.pairs, sigmoid(outcome.logit / 1.6)
    cluster = outcome.group[records.row_start[:-1]]
    for row, (name, record) in enumerate(records.rows.select("id", "record").rows()):
        own = (pairs.left == record) | (pairs.right == record)
        inside = own & (cluster[pairs.left] == cluster[pairs.right])
        if np.count_nonzero(outcome.group == outcome.group[row]) == 1:
            assert found[name] == pytest.approx(np.prod(1 - chance[own]), abs=0.01)
        else:
            assert found[name] == pytest.approx(chance[inside].mean() if inside.any() else 1, abs=1e-3)


def test_records_in_the_wrong_entity_are_less_sure(task, table):
    found = er_core.dedupe(table).clusters.join(task.truth, on="id")
    exact = (pl.len().over("cluster") == pl.len().over("cluster", "entity")) & (
        pl.len().over("entity") == pl.len().over("cluster")
    )
    wrong, right = (found.filter(exact == value)["confidence"] for value in (False, True))
    assert len(wrong) > 20
    assert wrong.mean() < right.mean() - 0.1


def test_a_label_settles_it(table):
    before = er_core.dedupe(table)
    unsure = before.clusters.filter(pl.len().over("cluster") == 2).sort("confidence", "cluster")[:2]
    assert unsure["confidence"].max() < 0.9
    assert before.merge(*unsure["id"]).clusters.join(unsure, on="id")["confidence"].to_list() == [1, 1]


def test_the_result_files_have_it(er, register, shops, tmp_path):
    er("dedupe", register.table, "-o", tmp_path / "one")
    er("link", shops.left, shops.right, "-o", tmp_path / "two")
    for file, first in (
        ("one/results/clusters.csv", ["id", "cluster"]),
        ("two/results/entities.csv", ["table", "id", "entity"]),
    ):
        found = read_frame(tmp_path / file)
        assert found.columns == [*first, "confidence"]
        confidence = found["confidence"].cast(pl.Float64)
        assert confidence.is_between(0, 1).all(ignore_nulls=False) and confidence.median() > 0.9

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from er_core.core.records import Table
from er_core.read.tasks import Task
from er_core.synthetic import Dedupe, Link, derived, generate
from er_core.synthetic.assemble import assemble, parts_of
from er_core.synthetic.derive import stack


@pytest.fixture(scope="module", params=[Link(0.8, left=Dedupe(0.2)), Dedupe(0.6)], ids=str)
def task(request):
    return replace(generate("people", 1500, regime=request.param, damage=0.3), name="staff", family="hr")


@pytest.fixture(scope="module")
def regimes(task):
    return {each.name.removeprefix("staff/"): each for each in derived(task, seed=1, max_rows=600)}


def test_derived_tasks_keep_the_family_and_fit(task, regimes):
    assert ("stacked" if task.linking else "split") in regimes
    for each in regimes.values():
        assert each.family == "hr"
        assert 300 < sum(len(table.ids) for table in each.tables) <= 600


def test_rows_match_in_a_derived_task_just_when_they_did_before(task, regimes):
    before = {row: e for values, entity in parts_of(task) for row, e in zip(values.rows(), entity, strict=True)}
    for name in regimes.keys() - {"grown", "many-to-one", "fewer-columns", "one-column"}:
        tables = [
            dict(zip(table.ids, map(before.get, table.values.rows()), strict=True)) for table in regimes[name].tables
        ]
        truth = regimes[name].truth.rows()
        if len(tables) == 2:
            assert set(truth) == {(a, b) for a, x in tables[0].items() for b, y in tables[1].items() if x == y}
        else:
            both = {(tables[0][row], entity) for row, entity in truth}
            assert len(both) == len({old for old, _ in both}) == len({new for _, new in both})


@pytest.mark.parametrize("share", [0.1, 0.01, 0])
def test_duplicates_are_thinned_to_the_share_in_the_name(regimes, share):
    entities = regimes[f"duplicates-{share}"].truth["entity"]
    assert 1 - entities.n_unique() / len(entities) == pytest.approx(share, abs=0.003)


def test_overlap_is_removed_partly_or_wholly(regimes):
    assert regimes["overlap-0.2"].truth.height > 0
    assert regimes["overlap-0"].truth.height == 0


def test_grown_clusters_are_large_and_not_mere_copies(regimes):
    [(values, entity)] = parts_of(regimes["grown"])
    largest = values.filter(entity == np.bincount(entity).argmax())
    assert largest.n_unique() > 20


def test_columns_are_dropped_or_merged(task, regimes):
    assert 1 < regimes["fewer-columns"].tables[0].values.width < task.tables[0].values.width
    assert regimes["one-column"].tables[0].values.width == 1


def test_a_task_without_complete_truth_gives_nothing(task):
    assert derived(replace(task, truth=None)) == []


def test_tables_with_different_columns_are_stacked_as_text():
    left, right = pl.DataFrame({"first": ["Ann"], "last": ["Lee"]}), pl.DataFrame({"name": ["Lee, A"]})
    [(values, _)] = stack([(left, np.array([0])), (right, np.array([0]))])
    assert values.rows() == [("Ann Lee",), ("Lee, A",)]


def test_a_chain_of_links_is_one_entity():
    table = Table("t", pl.Series(["a", "b", "c"]), pl.DataFrame({"name": ["x", "y", "z"]}))
    truth = pl.DataFrame({"left_id": ["a", "b"], "right_id": ["c", "c"]})
    (_, left), (_, right) = parts_of(Task("t", "t", (table, table), truth))
    assert left[0] == left[1] == right[2]
    assert len({*left, *right}) == 4


def test_blank_rows_and_identical_rows_of_another_entity_are_left_out():
    values = pl.DataFrame({"name": ["Ann", "Ann", "Ann", None, "Bo"]})
    task = assemble("t", "t", [(values, np.array([0, 0, 1, 2, 3]))], np.random.default_rng(0))
    assert sorted(zip(task.tables[0].values["name"], task.truth["entity"], strict=True)) == [
        ("Ann", "0"),
        ("Ann", "0"),
        ("Bo", "3"),
    ]

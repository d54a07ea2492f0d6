import itertools

import numpy as np
import polars as pl
import pytest

from er_core.core.pairs import Answers, Pairs
from er_core.prepare import prepare
from er_core.read import read_table
from er_core.resolve import resolve
from er_core.resolve.clusters import MUST, NEVER, cluster
from er_core.resolve.links import between_rows, found_cardinality


def pairs_of(*pairs):
    return Pairs.of(*np.array(pairs).T)


def records_of(*tables):
    return prepare([read_table(pl.DataFrame({"name": names}).with_row_index("id")) for names in tables])


def test_one_strong_edge_does_not_join_two_cliques():
    edges = [*itertools.combinations(range(5), 2), *itertools.combinations(range(5, 10), 2), (4, 5)]
    logit = np.array([4.0] * 20 + [3.0])
    assert cluster(np.ones(10), pairs_of(*edges), logit).tolist() == [0] * 5 + [5] * 5


def test_a_record_joins_a_cluster_by_the_mean_of_its_edges():
    edges = pairs_of((0, 1), (0, 2), (1, 2))
    assert cluster(np.ones(3), edges, np.array([5.0, 2.0, -1.0])).tolist() == [0, 0, 0]
    assert cluster(np.ones(3), edges, np.array([5.0, 0.5, -2.0])).tolist() == [0, 0, 2]


@pytest.mark.parametrize("seed", range(20))
def test_clusters_obey_labels_that_agree_with_one_another(seed):
    random = np.random.default_rng(seed)
    entity, ends = random.integers(0, 8, 40), random.integers(0, 40, (2, 200))
    edges = Pairs.of(*ends[:, ends[0] != ends[1]])
    same, logit = entity[edges.left] == entity[edges.right], random.normal(1, 3, len(edges))
    logit[:50] = np.where(same[:50], MUST, NEVER)
    owner = cluster(np.ones(40), edges, logit)
    assert np.array_equal((owner[edges.left] == owner[edges.right])[:50], same[:50])
    assert (owner[owner] == owner).all() and (owner <= np.arange(40)).all()


@pytest.mark.parametrize("copies", [(1, 1), (2, 3), (4, 2), (3, 3)])
def test_a_pair_of_records_stands_for_every_pair_of_their_rows(copies):
    records = records_of(["ada"] * copies[0], ["ada b"] * copies[1])
    rows, _ = between_rows(records, pairs_of((0, 1)))
    assert len(np.unique(rows.keys)) == len(rows) == copies[0] * copies[1]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("cardinality", ["one-to-one", "many-to-one"])
def test_a_limit_holds_for_the_users_left_table_whichever_comes_first(seed, cardinality):
    random = np.random.default_rng(seed)
    records = records_of(*([f"{side} {n}" for n in random.integers(0, 12, random.integers(5, 15))] for side in "ab"))
    pairs = pairs_of(*itertools.product(range(records.split), range(records.split, len(records))))
    links = resolve(records, pairs, random.normal(0, 3, len(pairs)), Answers(), cardinality).frame
    assert links.height > 2 and links["left_id"].is_unique().all()
    assert cardinality == "many-to-one" or links["right_id"].is_unique().all()


def test_one_to_one_pairs_off_identical_rows():
    records = records_of(["ada"] * 3, ["ada"] * 3)
    links = resolve(records, pairs_of((0, 1)), np.array([-5.0]), Answers(), "one-to-one").frame
    assert sorted(links["left_id"]) == sorted(links["right_id"]) == ["0", "1", "2"]


def test_labels_outrank_the_limit_and_need_no_candidate():
    records = records_of(["a", "b"], ["c", "d", "e"])
    answers = Answers().with_round(pairs_of((0, 2), (0, 3), (1, 4)), np.array([1, 1, 0]))
    links = resolve(records, pairs_of((1, 2), (1, 4)), np.array([9.0, 9.0]), answers, "one-to-one").frame
    assert links["left_id"].to_list() == [records.rows["id"][0]] * 2 and links["probability"].to_list() == [1, 1]


def test_the_limit_is_found_from_the_links():
    once, twice = np.arange(100), np.arange(100) // 2
    assert found_cardinality(once, np.append(once[:98], [0, 1])) == "one-to-one"
    assert found_cardinality(once, twice) == "many-to-one"
    assert found_cardinality(twice, once) == "one-to-many"
    assert found_cardinality(twice, twice) == "many-to-many"

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from er_core.core.labels import NO_LABELS, to_answers
from er_core.core.pairs import Answers, Pairs
from er_core.core.truth import rows_named
from er_core.prepare import prepare
from er_core.read import read_table
from er_core.read.table_names import with_names
from er_core.resolve import resolve

SIZE = 100
FRAME = pl.DataFrame({"id": map(str, range(SIZE))})
RECORDS = prepare(
    with_names((read_table(FRAME.with_columns(name=name + " " + pl.col("id"))) for name in "abc"), list("abc"))
)
ACROSS = [(f"{one}:{n}", f"{other}:{n}", 6.0) for n in range(SIZE) for one, other in ("ab", "ac", "bc")]


def together(edges, one, other, answers=None, **schema):
    records = replace(RECORDS, schema=replace(RECORDS.schema, **schema))
    rows, frame = rows_named(records, pl.DataFrame(edges, ["left_id", "right_id", "logit"], orient="row"))
    pairs = records.records_of(rows)
    order = np.argsort(pairs.keys)
    clusters = dict(resolve(records, pairs[order], frame["logit"].to_numpy()[order], answers or Answers()).frame.rows())
    return clusters[one] == clusters[other]


def alike(n, logit):
    """Every pair between the entities `n` and `n + 1`."""
    return [(f"{one}:{n}", f"{other}:{n + 1}", logit) for one in "abc" for other in "abc"]


def test_look_alikes_stay_apart_in_tables_that_show_no_duplicates():
    assert not together(ACROSS + alike(0, 3.0), "a:0", "a:1")
    assert together(ACROSS + alike(0, 3.0), "a:0", "c:0")


def test_they_are_joined_in_tables_that_have_many():
    assert together(ACROSS + [edge for n in range(0, SIZE, 2) for edge in alike(n, 3.0)], "a:0", "a:1")


@pytest.mark.parametrize(("stated", "joined"), [((), True), (("a",), False)])
def test_a_sure_duplicate_overrides_what_was_found_but_not_what_was_stated(stated, joined):
    edges = [edge for edge in ACROSS if edge[0] not in ("a:0", "a:1")] + [("a:0", "a:1", 9.0)]
    assert together(edges, "a:0", "a:1", duplicate_free=stated) == joined


def test_a_label_overrides_both():
    label = pl.DataFrame([("a:0", "a:1", 1, 1, "asked")], NO_LABELS.schema, orient="row")
    assert together(ACROSS, "b:0", "c:1", to_answers(RECORDS, label), duplicate_free=("a", "b", "c"))


@pytest.mark.parametrize("seed", range(5))
def test_no_cluster_has_two_rows_of_a_table_that_is_stated_to_have_no_duplicates(seed):
    rng, records = np.random.default_rng(seed), replace(RECORDS, schema=replace(RECORDS.schema, duplicate_free=("b",)))
    pairs = Pairs.union(Pairs.of(*rng.integers(60, size=(2, 900))).keys)
    pairs = pairs[pairs.left != pairs.right]
    frame = resolve(records, pairs, rng.normal(5, 3, len(pairs)), Answers()).frame
    assert frame["cluster"].unique_counts().max() > 2
    assert frame.filter(pl.col("id").str.starts_with("b:"))["cluster"].is_unique().all()


def test_answers_that_lower_every_score_do_not_part_a_pair_that_has_no_rival():
    edges = [edge for edge in ACROSS if not edge[0].endswith(":0")] + [("a:0", "b:0", -1.0)]
    told = pl.DataFrame([(f"a:{n}", f"b:{n + 1}", 0, 1, "asked") for n in range(5, 10)], NO_LABELS.schema, orient="row")
    assert not together(edges, "a:0", "b:0")
    assert together(edges, "a:0", "b:0", to_answers(RECORDS, told))

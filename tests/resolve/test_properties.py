"""What holds of every result, on random tables, scores, labels and rules."""

import itertools

import numpy as np
import polars as pl
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from er_core.core.pairs import Answers, Pairs
from er_core.core.truth import rows_named
from er_core.prepare import ColumnOptions, prepare
from er_core.prepare.rule_codes import encode_rules, find_rules
from er_core.read import read_table
from er_core.resolve import resolve
from er_core.resolve.same_if import ties

NAMED = {"must_agree": ["country"], "never_differ": ["tax"]}


def task(*frames, named=NAMED):
    """Records of these tables, whose rules are on columns that are no evidence, and every pair of them."""
    tables = [read_table(frame.with_row_index("id")) for frame in frames]
    records = prepare(tables, ColumnOptions(ignore=[name for names in named.values() for name in names]))
    rules = encode_rules(tables, records, find_rules(tables, records.schema, named), {})
    pairs = Pairs.of(*np.triu_indices(len(records), 1))
    return records, rules, pairs[(pairs.right >= records.split) & (pairs.left < records.split) | (len(frames) == 1)]


def drawn(random, size):
    choices = {"name": list("abcdefgh"), "country": ["Peru"] * 5 + ["Mali", ""], "tax": ["x", "y", "z", "", ""]}
    return pl.DataFrame({name: random.choice(values, size) for name, values in choices.items()})


def breaks(one, other):
    taxes = {one["tax"], other["tax"]} - {""}
    return not one["country"] or one["country"] != other["country"] or len(taxes) > 1


def components(count, pairs):
    graph = coo_array((np.ones(len(pairs)), (pairs.left, pairs.right)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


@pytest.mark.parametrize("cardinality", ["clusters", "auto", "one-to-one", "many-to-one", "many-to-many"])
@pytest.mark.parametrize("seed", range(8))
def test_a_result_obeys_the_labels_and_otherwise_the_rules(seed, cardinality):
    random, linking = np.random.default_rng(seed), cardinality != "clusters"
    frames = [drawn(random, 20) for _ in range(1 + linking)]
    records, rules, pairs = task(*frames)
    values = [frames[table].row(int(at), named=True) for table, at in records.rows.select("table", "id").rows()]
    side, truth = records.rows["table"].to_numpy(), random.integers(0, 3, len(values))
    asked = Pairs.of(*np.triu_indices(len(values), 1))
    asked = asked[(side[asked.left] != side[asked.right]) | (not linking)]
    asked = asked[random.choice(len(asked), 12, replace=False)]
    same = truth[asked.left] == truth[asked.right]
    answers = Answers().with_round(asked, same.astype(int))

    limit = cardinality if linking else "auto"
    frame = resolve(records, pairs, random.normal(2, 3, len(pairs)), answers, limit, rules).frame

    if linking:
        links = rows_named(records, frame)[0]
        entity, obeyed = components(len(values), links), np.isin(asked.keys, links.keys) == same
    else:
        assert sorted(frame["id"]) == sorted(records.rows["id"])
        entity = records.rows.join(frame, on="id", maintain_order="left")["cluster"].to_numpy()
        obeyed = (entity[asked.left] == entity[asked.right]) == same
    assert obeyed.all()
    by_labels = components(len(values), asked[same])
    joined = [(a, b) for a, b in itertools.combinations(range(len(values)), 2) if entity[a] == entity[b]]
    unlabelled = [(a, b) for a, b in joined if by_labels[a] != by_labels[b]]
    assert unlabelled and not any(breaks(values[a], values[b]) for a, b in unlabelled)


@pytest.mark.parametrize("cardinality", ["clusters", "auto", "one-to-one"])
@pytest.mark.parametrize("seed", range(8))
def test_same_if_joins_what_no_label_and_no_other_rule_keeps_apart(seed, cardinality):
    random, linking = np.random.default_rng(seed), cardinality != "clusters"
    emails = ["a@x", "b@x", "c@x", "", "N/A"]
    frames = [drawn(random, 20).drop("tax").with_columns(email=random.choice(emails, 20)) for _ in range(1 + linking)]
    records, rules, pairs = task(*frames, named={"must_agree": ["country"], "same_if": ["email"]})
    values = [frames[table].row(int(at), named=True) for table, at in records.rows.select("table", "id").rows()]
    side = records.rows["table"].to_numpy()
    ruled = [
        (a, b)
        for (a, one), (b, other) in itertools.combinations(enumerate(values), 2)
        if "@" in one["email"] and one["country"] and (side[a] != side[b] or not linking)
        if (one["email"], one["country"]) == (other["email"], other["country"])
    ]
    denied = ruled.pop(random.integers(len(ruled)))
    answers = Answers().with_round(Pairs.of(np.array(denied[:1]), np.array(denied[1:])), np.array([0]))

    limit = cardinality if linking else "auto"
    frame = resolve(records, pairs, random.normal(-1, 3, len(pairs)), answers, limit, rules).frame

    if linking:
        links = rows_named(records, frame)[0]
        matched = set(zip(links.left.tolist(), links.right.tolist(), strict=True))
    else:
        entity = records.rows.join(frame, on="id", maintain_order="left")["cluster"].to_numpy()
        matched = {(a, b) for a, b in itertools.combinations(range(len(values)), 2) if entity[a] == entity[b]}
        apart = set(records.record_of_row[list(denied)])  # one of the two must leave the entity, with its copies
        ruled = [pair for pair in ruled if not apart & set(records.record_of_row[list(pair)])]
    assert denied not in matched and set(ruled) <= matched
    assert all(values[a]["country"] == values[b]["country"] != "" for a, b in matched)


@pytest.mark.parametrize("tables", [1, 2])
def test_same_if_needs_a_few_pairs_for_each_row_when_thousands_share_a_value(tables):
    frames = [
        pl.DataFrame({"name": [f"row {side} {n}" for n in range(3000)], "email": "a@x"}) for side in range(tables)
    ]
    given = [read_table(frame) for frame in frames]
    records = prepare(given)
    pairs = ties(records, encode_rules(given, records, find_rules(given, records.schema, {"same_if": ["email"]}), {}))
    assert len(pairs) < len(records.rows) and not components(len(records.rows), pairs).any()


@pytest.mark.parametrize("seed", range(8))
def test_rules_that_a_table_keeps_anyway_change_nothing(seed):
    random = np.random.default_rng(seed)
    frames = [drawn(random, 20).with_columns(country=pl.lit("Peru"), tax=pl.lit("x")) for _ in range(1 + seed % 2)]
    records, rules, pairs = task(*frames)
    scores = records, pairs, random.normal(0, 3, len(pairs)), Answers()
    assert resolve(*scores, rules=rules).frame.equals(resolve(*scores).frame)


@pytest.mark.parametrize("seed", range(8))
def test_every_likely_pair_of_rows_that_must_agree_and_do_is_linked(seed):
    frames = [drawn(np.random.default_rng([seed, side]), 20).drop("tax") for side in range(2)]
    records, rules, pairs = task(*frames, named={"must_agree": ["country"]})
    links = resolve(records, pairs, np.full(len(pairs), 5.0), Answers(), "many-to-many", rules).frame
    assert len(links) == len(frames[0].filter(pl.col("country") != "").join(frames[1], on="country"))


@pytest.mark.parametrize(
    ("cardinality", "taxes", "expected"),
    [
        ("one-to-one", ["x", "y", "y", "x"], [("0", "1"), ("1", "0")]),
        ("many-to-one", ["x", "y", "", "y"], [("0", "0"), ("1", "1")]),
    ],
)
def test_a_record_that_a_rule_keeps_from_its_best_link_takes_the_next(cardinality, taxes, expected):
    frames = pl.DataFrame({"name": ["a", "b"], "tax": taxes[:2]}), pl.DataFrame({"name": ["c", "d"], "tax": taxes[2:]})
    records, rules, pairs = task(*frames, named={"never_differ": ["tax"]})
    left, right = (records.rows["id"].gather(end).cast(int).to_numpy() for end in records.ends(pairs))
    links = resolve(records, pairs, 9.0 - left - 3 * right, Answers(), cardinality, rules).frame
    assert links.drop("probability").rows() == expected

"""Labels and entity ids stay with their records, whatever happens to the table."""

import numpy as np
import polars as pl
import pytest

from er_core.core.labels import IDS, named, to_answers, to_ask_again
from er_core.core.pairs import Pairs
from er_core.prepare import ColumnOptions, prepare
from er_core.publish.entities import name_entities
from er_core.read import read_table

FIELDS = ["name", "street", "email"]


def people(count, seed=0):
    """`who` is for the tests to know a record by, and is never shown to the code."""
    rng = np.random.default_rng(seed)
    words = {field: ["".join(rng.choice(list("abcdefghij"), 9)) for _ in range(count)] for field in FIELDS}
    frame = pl.DataFrame(words | {"town": rng.choice(["Ayr", "Bath"], count)})
    return frame.with_columns(id=pl.int_range(pl.len()).cast(pl.String) + f"/{seed}").with_columns(who="id")


def records_of(*frames, **options):
    return prepare([read_table(frame.drop("who")) for frame in frames], ColumnOptions(**options))


def renumbered(frame, seed=1):
    return frame.sample(fraction=1, shuffle=True, seed=seed).with_columns(id=pl.format("{}/0", pl.int_range(pl.len())))


def edited(frame, who, column="street"):
    return frame.with_columns(pl.when(who=who).then(pl.lit("somewhere new")).otherwise(column).alias(column))


def label(frame, count):
    """Labels on disjoint pairs, as a session stores them."""
    first = np.arange(0, 2 * count, 2)
    return named(records_of(frame), Pairs.of(first, first + 1)).with_columns(label=1, round=1)


def people_in(frame, records, pairs):
    ids = read_table(frame.drop("who")).ids
    who = dict(zip(ids, frame["who"], strict=True))
    return {frozenset(map(who.get, pair)) for pair in named(records, pairs).select(IDS).rows()}


def labelled(frame, labels, **options):
    records = records_of(frame, **options)
    return [people_in(frame, records, p) for p in (to_answers(records, labels).pairs, to_ask_again(records, labels))]


def stamped(frame, day):
    return frame.with_columns(exported=pl.format(f"2026-03-{day} 02:00:{{}}", pl.int_range(pl.len()) % 50 + 10))


CHANGES = {
    "renumbered": renumbered,
    "without ids": lambda frame: frame.drop("id").reverse(),
    "in another case": lambda frame: renumbered(frame).with_columns(pl.col("name").str.to_uppercase()),
    "with a new column": lambda frame: renumbered(frame).with_columns(note=pl.col("email").str.reverse()),
    "with renamed columns": lambda frame: renumbered(frame).rename({name: name.title() for name in [*FIELDS, "town"]}),
    "exported again": lambda frame: stamped(renumbered(frame), 12),
}


@pytest.mark.parametrize("count", [1, 12])
@pytest.mark.parametrize("change", CHANGES)
def test_labels_follow_their_records_and_are_not_asked_again(change, count):
    frame = stamped(people(60), 11)
    labels = label(frame, count)
    before, _ = labelled(frame, labels)
    assert len(before) == count
    assert labelled(CHANGES[change](frame), labels) == [before, set()]


def test_a_field_that_changes_in_every_row_does_not_matter():
    old, new = (people(60).with_columns(batch=people(60, seed)["name"]) for seed in (1, 2))
    labels = label(old, 6)
    assert labelled(renumbered(new), labels) == labelled(old, labels)


@pytest.mark.parametrize("change", [lambda frame: frame, renumbered, lambda frame: frame.drop("id")])
def test_a_label_is_set_aside_and_asked_again_once_its_record_is_edited(change):
    frame = people(60)
    labels = label(frame, 5)
    before, _ = labelled(frame, labels)
    pair = frozenset(labels.select(IDS).row(0))
    after = change(edited(frame, min(pair)))
    assert labelled(after, labels) == [before - {pair}, {pair}]
    assert labelled(after, labels, ignore=["street"]) == [before, set()]
    records = records_of(after)
    again = named(records, to_ask_again(records, labels)).with_columns(label=0, round=2)
    assert labelled(after, pl.concat([labels, again])) == [before, set()]


@pytest.mark.parametrize("seed", range(5))
def test_a_label_never_lands_on_a_stranger_or_a_relative_who_takes_its_id(seed):
    frame = people(60)
    labels = label(frame, 15)
    before, _ = labelled(frame, labels)
    kept = frame.sample(40, seed=seed)
    relatives = frame.join(kept, on="who", how="anti").with_columns(name=people(20, 9)["name"], who=pl.lit("kin"))
    after = pl.concat([kept, relatives, people(20, 7)])
    for table in (after, renumbered(after, seed)):
        assert labelled(table, labels)[0] == {pair for pair in before if pair <= set(kept["who"])}


def clustered(frame, groups, before=None):
    """The entities when these sets of people are clusters, and each person's id."""
    ids = read_table(frame.drop("who")).ids
    owner = frame["who"].replace({who: min(group) for group in groups for who in group})
    entities = name_entities(records_of(frame), pl.DataFrame({"id": ids, "cluster": owner.rank("dense")}), before)
    entity = dict(entities.frame(0).rows())
    return entities, {who: entity[record] for who, record in zip(frame["who"], ids, strict=True)}


@pytest.mark.parametrize("change", [*CHANGES, "edited"])
def test_entities_keep_their_ids(change):
    frame, groups = stamped(people(60), 11), [{"1/0", "2/0"}, {"3/0", "4/0", "5/0"}]
    first, ids = clustered(frame, groups)
    after = renumbered(edited(frame, "9/0")) if change == "edited" else CHANGES[change](frame)
    second, new_ids = clustered(after, groups, first)
    assert new_ids == ids
    assert second.changes.is_empty()


def test_changes_say_what_is_new_merged_split_and_gone_and_no_id_comes_back():
    frame = people(30)
    first, old = clustered(frame, [{"1/0", "2/0"}, {"3/0", "4/0", "5/0"}])
    after, groups = (
        pl.concat([frame.filter(pl.col("who") != "9/0"), people(1, 5)]),
        [{"1/0", "2/0", "7/0"}, {"3/0", "4/0"}],
    )
    second, new = clustered(after, groups, first)
    assert {new["5/0"], new["0/5"]} == {first.issued + 1, first.issued + 2}
    assert second.changes.rows() == [
        ("new", None, new["0/5"], 1),
        ("merged", old["7/0"], old["1/0"], 1),
        ("split", old["3/0"], new["5/0"], 1),
        ("gone", old["9/0"], None, 1),
    ]
    again, _ = clustered(after.reverse(), groups, second)
    assert (again.version, again.changes.rows()) == (2, second.changes.rows())
    assert clustered(frame, [], again)[1]["9/0"] > second.issued


@pytest.mark.parametrize("seed", range(4))
def test_linked_rows_share_an_entity_and_no_others_do(seed):
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    left, right = people(30 + 20 * (seed % 2)), people(40, 1)
    one, other = np.random.default_rng(seed).integers(30, size=(2, 45))
    links = pl.DataFrame({"left_id": left["id"][one], "right_id": right["id"][other]})
    entities = name_entities(records_of(left, right), links, None)
    names = [dict(entities.frame(n).rows())[id] for n, side in enumerate((left, right)) for id in side["id"]]
    count, expected = connected_components(coo_array((np.ones(45), (one, other + len(left))), (len(names),) * 2))
    assert len(set(names)) == len(set(zip(names, expected, strict=True))) == count

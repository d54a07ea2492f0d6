"""Labels and entity ids stay with their records, whatever happens to the table, and never pass to others."""

import numpy as np
import polars as pl
import pytest

from er_core.core.labels import DOUBTFUL, EDITED, GONE
from er_core.prepare import prepare
from er_core.publish.entities import name_entities
from er_core.read import read_table

PAIRS = [{f"0/{n}", f"0/{n + 1}"} for n in range(0, 24, 2)]
CHANGES = {
    "renumbered": lambda frame, change: change.renumbered(frame),
    "without ids": lambda frame, change: frame.drop("id").reverse(),
    "in another case": lambda frame, change: change.renumbered(frame).with_columns(pl.col("name").str.to_uppercase()),
    "with a new column": lambda frame, change: change.renumbered(frame).with_columns(n=pl.col("email").str.reverse()),
    "without a column": lambda frame, change: change.renumbered(frame).drop("phone"),
    "with renamed columns": lambda frame, change: change.renumbered(frame).rename({"name": "Name", "email": "mail"}),
    "exported again": lambda frame, change: change.stamped(change.renumbered(frame), 12),
    "with new phones": lambda frame, change: change.renumbered(frame).with_columns(pl.col("phone").str.reverse()),
}


def holding(pairs):
    return [(pair, None) for pair in pairs]


@pytest.mark.parametrize("count", [1, 12])
@pytest.mark.parametrize("name", CHANGES)
def test_labels_and_entity_ids_follow_their_records_and_nothing_is_asked_again(nights, people, change, name, count):
    night = nights(change.stamped(people(60), 11))
    labels, ids = night.label(PAIRS[:count]), night.publish(PAIRS)
    night.export(CHANGES[name](night.frame, change))
    assert night.found(labels) == holding(PAIRS[:count])
    assert night.publish(PAIRS) == ids and night.entities.changes.is_empty()
    # A version file's locks are made of whole rows, so a clone cannot open them once a column is no longer the same.
    opens = name not in ("without a column", "with renamed columns", "with new phones")
    assert night.clone().found(labels) == (holding(PAIRS[:count]) if opens else [(None, GONE)] * count)


@pytest.mark.parametrize("ids", ["kept", "renumbered", "absent"])
@pytest.mark.parametrize(
    ("label", "cells", "status"),
    [
        (1, {"email": pl.lit("new@mail.example")}, None),
        (1, {"phone": pl.lit("555")}, EDITED),
        (1, {"phone": None}, None),
        (0, {"phone": pl.lit("555")}, None),
        (0, {"email": pl.lit("shared@mail.example")}, EDITED),
        (0, {"email": None}, EDITED),
        (0, {"name": pl.col("name") + "s"}, EDITED),
    ],
)
def test_a_label_holds_through_an_edit_and_is_asked_again_if_that_bears_on_it(
    nights, people, change, ids, label, cells, status
):
    frame = change.edited(people(60), PAIRS[0], phone=pl.lit("1234567"))
    frame = change.edited(frame, "0/1", email=pl.lit("shared@mail.example"))
    night = nights(frame.drop("id") if ids == "absent" else frame)
    labels, after = night.label(PAIRS[:2], label), change.edited(night.frame, "0/0", **cells)
    night.export(change.renumbered(after) if ids == "renumbered" else after)
    assert night.found(labels) == [(PAIRS[0], status), (PAIRS[1], None)]


def test_a_clone_holds_an_edited_records_label_only_where_its_id_vouches_for_it(nights, people, change):
    night = nights(people(60))
    labels = night.label(PAIRS[:1])
    night.export(after := change.edited(night.frame, "0/0", phone=pl.lit("555")))
    assert night.clone().found(labels) == [(PAIRS[0], None)]
    assert night.export(change.renumbered(after)).clone().found(labels) == [(PAIRS[0], DOUBTFUL)]


def test_a_record_is_followed_through_edits_that_in_the_end_change_all_but_its_name(nights, people, change):
    night = nights(people(60))
    labels = night.label(PAIRS[:1], 0)
    for seed, column in enumerate(("street", "email", "phone")):
        night.export(change.renumbered(change.edited(night.frame, "0/0", **{column: pl.lit(f"{seed} new")}), seed))
    assert night.found(labels) == holding(PAIRS[:1])


@pytest.mark.parametrize("columns", [["name"], ["name", "town"]])
def test_in_a_narrow_table_a_corrected_name_is_the_same_record_and_another_name_is_not(nights, people, change, columns):
    night = nights(people(30).select("id", "who", *columns))
    labels, after = night.label(PAIRS[:2]), change.edited(night.frame, "0/0", name=pl.col("name") + "e")
    night.export(change.edited(after, "0/2", name=pl.lit("priya nair"), who=pl.lit("stranger")))
    assert night.found(labels) == [(PAIRS[0], EDITED), (None, GONE)]


def test_a_column_that_numbers_the_rows_is_no_evidence(nights, people):
    first, second = (people(20, seed).select("who", "phone", row=pl.row_index()) for seed in (0, 1))
    night = nights(first)
    before = night.keys()
    night.export(pl.concat([second[:1], first[1:].reverse()]).with_columns(row=pl.row_index()))
    assert night.keys()["1/0"] not in before.values() and night.keys()["0/1"] == before["0/1"]


def test_a_look_alike_who_slides_into_a_deleted_records_row_number_gets_nothing(nights, people, change):
    frame = people(40)
    son = frame[38].with_columns(email=pl.lit("son@mail.example"), who=pl.lit("son"))
    numbered = pl.row_index("id").cast(pl.String)
    night = nights(pl.concat([frame[:39], son]).with_columns(numbered))
    labels, before = night.label([{"0/0", "0/38"}, *PAIRS[1:]]), night.keys()
    night.export(night.frame.filter(pl.col("who") != "0/38").with_columns(numbered))
    assert night.found(labels)[0] == (None, GONE) and night.keys().items() <= before.items()
    assert night.clone().found(labels)[0][1] in (GONE, DOUBTFUL)


@pytest.mark.parametrize("seed", range(24))
def test_through_random_edits_renumberings_and_replacements_nothing_passes_to_another_person(
    nights, people, relative, change, seed
):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([8, 30, 150]))
    columns = [["name", "town"], ["name", "phone", "email"], ["name", "street", "email", "phone", "town"]][seed % 3]
    everyone, stamps = people(size), seed % 4 == 0

    def shown(frame, day):
        frame = frame.select("id", "who", *columns)
        return change.stamped(frame, 10 + day) if stamps else frame

    def some(frame):
        return frame.sample(fraction=rng.choice([0, 0.05, 0.15, 0.6]), seed=int(rng.integers(1000)))

    night, away = nights(shown(everyone, 0)), everyone.clear()
    pairs = [set(pair) for pair in rng.permutation(everyone["who"].to_list()).reshape(-1, 2).tolist()][:10]
    labels, keys, entities = night.label(pairs), night.keys(), night.publish()
    for day in range(1, 5):
        gone = some(everyone)
        newcomers = people(len(gone), 100 * seed + day).with_columns(id=gone["id"], town=gone["town"])
        # Those who take over an id are strangers or, where the table could tell, relatives.
        newcomers = relative(gone) if len(columns) > 2 and rng.random() < 0.5 else newcomers
        back = away.head(int(rng.integers(len(away) + 1))).with_columns(id=f"{day} " + pl.col("who"))
        everyone = everyone.join(gone, on="who", how="anti")
        if len(columns) > 2:
            column = rng.choice(["phone", "email"])
            edits = everyone.sample(fraction=0.15, seed=day)["who"]
            everyone = change.edited(everyone, edits, **{column: str(day) + pl.col(column).str.reverse()})
        newcomers = newcomers.join(pl.concat([away, everyone]), on="who", how="anti")
        everyone, away = pl.concat([everyone, newcomers, back]), pl.concat([away[len(back) :], gone])
        everyone = change.renumbered(everyone, day) if rng.random() < 0.5 else everyone
        night.export(shown(everyone, day))

        now, ids = night.keys(), night.publish()
        for known, today in ((keys, now), (entities, ids)):
            owners = {value: who for who, value in known.items()}
            assert all(owners.get(value, who) == who for who, value in today.items())
            kept = [known[who] == value for who, value in today.items() if who in known]
            assert size < 30 or np.mean(kept or 1) >= 0.95
            known |= today
        for pair, (found, status) in zip(pairs * 2, night.found(labels) + night.clone().found(labels), strict=True):
            assert status in (GONE, DOUBTFUL) or found == pair
        assert (
            all(
                (found == pair) == (pair <= set(now))
                for pair, (found, _) in zip(pairs, night.found(labels), strict=True)
            )
            or size < 30
        )


def test_changes_say_what_is_new_merged_split_and_gone_and_ids_return_to_their_records(nights, people):
    night, first_groups = nights(frame := people(30)), [{"0/1", "0/2"}, {"0/3", "0/4", "0/5"}]
    old, issued = night.publish(first_groups), night.entities.issued
    after, groups = (
        pl.concat([frame.filter(pl.col("who") != "0/9"), people(1, 5)]),
        [{"0/1", "0/2", "0/7"}, {"0/3", "0/4"}],
    )
    new = night.export(after).publish(groups)
    assert {new["0/5"], new["5/0"]} == {issued + 1, issued + 2}
    changes = [
        ("new", None, new["5/0"], 1),
        ("merged", old["0/7"], old["0/1"], 1),
        ("split", old["0/3"], new["0/5"], 1),
        ("gone", old["0/9"], None, 1),
    ]
    assert night.entities.changes.rows() == changes
    night.export(after.reverse()).publish(groups)
    assert (night.entities.version, night.entities.changes.rows()) == (2, changes)
    assert night.export(frame).publish(first_groups) == old


@pytest.mark.parametrize("wrong", ["other people", "other columns", "cut short"])
def test_a_night_on_the_wrong_file_costs_no_id_and_no_label(nights, people, change, wrong):
    night, other = nights(change.stamped(frame := people(60), 11)), people(60, 1).with_columns(id=people(60)["id"])
    labels, ids = night.label(PAIRS), night.publish(PAIRS)
    tables = {"other people": other, "other columns": other.select("id", "who", code="phone"), "cut short": frame[:3]}
    assert not set(night.export(tables[wrong]).publish().values()) & set(ids.values()) or wrong == "cut short"
    night.export(change.stamped(change.renumbered(change.edited(frame, "0/7", phone=pl.lit("555"))), 13))
    assert night.publish(PAIRS) == ids and night.found(labels) == holding(PAIRS)


@pytest.mark.parametrize("seed", range(4))
def test_linked_rows_share_an_entity_and_no_others_do(people, seed):
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    left, right = people(30 + 20 * (seed % 2)), people(40, 1)
    one, other = np.random.default_rng(seed).integers(30, size=(2, 45))
    links = pl.DataFrame({"left_id": left["id"][one], "right_id": right["id"][other]})
    records = prepare([read_table(frame.drop("who")) for frame in (left, right)])
    entities = name_entities(records, links, None)
    names = [dict(entities.frame(records, n).rows())[id] for n, side in enumerate((left, right)) for id in side["id"]]
    count, expected = connected_components(coo_array((np.ones(45), (one, other + len(left))), (len(names),) * 2))
    assert len(set(names)) == len(set(zip(names, expected, strict=True))) == count

"""Merges and splits, in Python."""

import numpy as np
import polars as pl
import pytest

import er_core
from er_core import UserError
from er_core.synthetic import generate


def entities(result):
    """Each entity as the set of its records' names."""
    name = "id" if result.entities["table"].n_unique() == 1 else pl.format("{}:{}", "table", "id")
    return {frozenset(names) for names in result.entities.group_by("entity").agg(name=name)["name"].to_list()}


def entity_of(result, name):
    return next(each for each in entities(result) if name in each)


def by_size(result):
    return sorted(map(sorted, entities(result)), key=lambda names: (-len(names), names))


@pytest.fixture(scope="module")
def people(register):
    return pl.read_csv(register.table, infer_schema=False)


@pytest.fixture(scope="module")
def deduped(people):
    return er_core.dedupe(people)


@pytest.fixture(scope="module")
def linked(shops):
    return er_core.link(shops.left, shops.right)


@pytest.fixture(scope="module")
def several(people, tmp_path_factory):
    folder = tmp_path_factory.mktemp("several")
    for start, name in enumerate("abc"):
        people.gather_every(3, start).write_csv(folder / f"{name}.csv")
    return er_core.link(*sorted(folder.iterdir()))


@pytest.mark.parametrize("task", ["deduped", "linked", "several"])
def test_random_decisions_are_obeyed_report_every_change_and_are_undone_exactly(task, request):
    history, random = [request.getfixturevalue(task)], np.random.default_rng(1)
    for step in range(8):
        before = history[-1]
        # The largest entities are those that earlier decisions made, so later ones override those.
        one, other = (by_size(before)[at] for at in random.choice(3, 2, replace=False))
        if step % 2:
            leaving = set(random.choice(one, random.integers(1, len(one)), replace=False).tolist())
            after, stayed = before.split(*leaving), set(one) - leaving
            for part, rest in ((leaving, stayed), (stayed, leaving)):
                found = {entity_of(after, name) for name in part}
                assert not any(rest & each for each in found)
                assert len(found) == 1 or (task == "linked" and len({name.split(":")[0] for name in part}) == 1)
        else:
            after = before.merge(one[0], other[-1])
            assert entity_of(after, one[0]) >= {*one, *other}
        reported = {frozenset(ids) for ids in (after.change.entities | after.change.others).values()}
        assert entities(after) - entities(before) <= reported <= entities(after)
        assert (after.metrics["contradictions"], after.metrics["decisions"]) == (0, step + 1)
        history.append(after)
    result = history.pop()
    while history:
        result = result.undo()
        assert entities(result) == entities(history.pop())
    assert result.decisions == []


@pytest.mark.parametrize("options", [{}, {"precision": 0.99}, {"budget": 10}], ids=str)
def test_decisions_teach_the_model_nothing_and_leave_other_entities_alone(register, options):
    before = er_core.dedupe(register.table, truth=register.truth, **options)
    first, second, third = by_size(before)[:3]
    after = before.split(first[0]).merge(second[0], third[0])
    assert entities(after) - entities(before) == set(map(frozenset, (first[:1], first[1:], second + third)))
    assert (repr(after.change).splitlines()[-1], after.metrics["labels"]) == (
        "Nothing else changed.",
        before.metrics["labels"],
    )
    others = ~pl.col("id").is_in([*first, *second, *third])
    assert (
        after.clusters.filter(others)
        .drop("cluster")
        .sort("id")
        .equals(before.clusters.filter(others).drop("cluster").sort("id"))
    )


def test_an_answer_that_a_decision_agrees_with_goes_on_teaching(deduped, people):
    names = by_size(deduped)[0]
    taught = er_core.dedupe(people, labels=pl.DataFrame({"left_id": names[0], "right_id": names[1:3], "label": 1}))
    confirmed = taught.merge(*names[:2])
    assert (confirmed.metrics["labels"], entities(confirmed)) == (2, entities(taught))


def test_a_result_s_labels_carry_its_decisions_with_who_made_them_to_another_model(deduped, people, register):
    first, second = by_size(deduped)[:2]
    decided = deduped.merge([first[0], second[0]], by="Ann").split(first[0], second[0], by="Bo")
    again = er_core.dedupe(people.reverse(), labels=decided.labels, truth=register.truth, budget=20)
    assert entity_of(again, first[0]) == {first[0], second[0]}
    assert entity_of(again, first[1]) == {*first[1:], *second[1:]}
    assert [(each.number, each.kind, each.by) for each in again.decisions] == [(1, "merge", "Ann"), (2, "split", "Bo")]
    assert [each.time for each in again.decisions] == [each.time for each in decided.decisions]
    assert entity_of(again.undo(1), first[0]) == {first[0], second[0]}


def test_the_rest_of_an_entity_stays_together_when_the_record_that_joined_it_leaves(deduped, people):
    a, b, c = (names[0] for names in by_size(deduped)[-3:])
    labels = pl.DataFrame({"left_id": [a, b], "right_id": [b, c], "label": 1})
    chain = er_core.dedupe(people, labels=labels, model=deduped.model)
    after = chain.split(b)
    assert (entity_of(after, a), entity_of(after, b), after.change.overrode) == ({a, c}, {b}, 2)


def test_decisions_outrank_rules_and_identical_rows(people):
    copies = pl.concat([people[:1].with_columns(id=pl.lit(f"copy {n}")) for n in range(40)])
    table = pl.concat([people[1:], copies]).with_columns(group=pl.col("id").str.starts_with("copy").cast(pl.String))
    result, leaving = er_core.dedupe(table, must_agree=["group"]), {f"copy {n}" for n in range(0, 40, 2)}
    result = result.split(*leaving)
    assert (entity_of(result, "copy 0"), entity_of(result, "copy 1")) == (leaving, set(copies["id"]) - leaving)
    assert len(result.labels) < 20 * 20 / 2
    stranger = next(names for names in by_size(result) if not names[0].startswith("copy"))
    assert entity_of(result.merge("copy 0", stranger[0]), "copy 0") == {*leaving, *stranger}


def test_show_gives_the_records_the_golden_record_and_the_reasons(deduped, people):
    names, alone = by_size(deduped)[0], by_size(deduped)[-1][0]
    shown = deduped.show(names[1])
    assert (shown.records[0].id, sorted(each.id for each in shown.records)) == (names[1], names)
    assert {(shown.id, each.id, each.confidence) for each in shown.records} <= set(
        deduped.clusters["cluster", "id", "confidence"].rows()
    )
    assert shown.golden == deduped.tables["golden"].filter(entity=shown.id)[:, 2:].row(0, named=True)
    assert all(each.reason.split()[-1] in set(names) - {each.id} for each in shown.records)
    assert "it matches no other record" in repr(deduped.show(alone))
    merged = deduped.merge(names[0], alone, by="Ann").show(alone)
    assert "by a decision" in merged.records[0].reason
    assert "decision 1, a merge by Ann on 20" in repr(merged)


def test_mistakes_name_their_remedy(deduped, linked):
    one, other, *_, alone = by_size(deduped)
    lefts = [names[0] for names in by_size(linked) if len(names) == 1 and names[0].startswith("left:")]
    for mistake, words in (
        (lambda: deduped.show("nobody"), "has the id 'nobody'"),
        (lambda: deduped.merge(one[0], one[0]), "two different records"),
        (lambda: deduped.split(), "at least one"),
        (lambda: deduped.split(*one), "all the records of their entity"),
        (lambda: deduped.split(*alone), "alone in its entity"),
        (lambda: deduped.split(one[0], other[0]), "different entities"),
        (lambda: deduped.undo(), "no merge or split"),
        (lambda: deduped.split(one[0]).undo(7), "no decision 7"),
        (lambda: linked.merge(*lefts[:2]), "er dedupe"),
    ):
        with pytest.raises(UserError, match=words):
            mistake()


def test_an_id_that_both_tables_have_needs_its_side():
    left, right = (table.values.with_row_index("id") for table in generate("people", 60).tables)
    result = er_core.link(left, right)
    with pytest.raises(UserError, match="Write left:3 or right:3"):
        result.split(3)
    assert [result.show(name).records[0].id for name in ("left:3", "right:3")] == ["left:3", "right:3"]

import polars as pl
import pytest

import er_core


def test_each_columns_part_is_shown_with_the_rivals(shops):
    result = er_core.link(shops.left, shops.right)
    left, right, probability = result.links.sort("probability").row(len(result.links) // 2)
    why = result.explain(left, right)
    assert (why.matched, why.was_candidate, why.path) == (True, True, ())
    assert why.probability == pytest.approx(probability, abs=1e-4)
    assert max(part.weight or 0 for part in why.parts) > 1
    assert {rival.id for rival in why.rivals} == {left, right}
    assert all(part.column in str(why) for part in why.parts)
    with pytest.raises(er_core.UserError, match="no record with the id 'nobody'"):
        result.explain(left, "nobody")


def test_a_pair_that_was_never_a_candidate_is_scored_anyway(shops):
    result = er_core.link(shops.left, shops.right, block={"neighbours": 1})
    why = result.explain(result.links["left_id"][0], result.links["right_id"][-1])
    assert (why.matched, why.was_candidate) == (False, False)
    assert 0 < why.probability < 0.1
    assert min(part.weight or 0 for part in why.parts) < 0
    assert "never a candidate" in str(why)


def test_two_records_of_a_cluster_have_a_path():
    names = ["Ann Lee", "Ann Lee", "Mrs Stone", "Zoë Quick", "Bob Hale"]
    labels = pl.DataFrame({"left_id": ["b", "c"], "right_id": ["c", "d"], "label": [1, 1]})
    result = er_core.dedupe(pl.DataFrame({"id": list("abcde"), "name": names}), labels=labels)
    path = result.explain("a", "d").path
    assert [(step.id, step.other, step.note) for step in path] == [
        ("a", "b", "identical"),
        ("b", "c", "labelled"),
        ("c", "d", "labelled"),
    ]
    assert "rows are identical" in result.explain("a", "b").verdict
    assert "as a label says" in result.explain("d", "c").verdict


def test_the_papers_network_is_taught_explained_and_audited_too(register):
    table = pl.read_csv(register.table, infer_schema=False)[:40, :3]
    result = er_core.dedupe(table, matcher="dtal", dtal={"transfer": "none", "seen_in_a_round": 20})
    replies = iter([True, False] * 3)
    result = result.label(lambda *_: next(replies))
    assert len(result.suspects) == result.progress.answers == 6
    why = result.explain(*result.labels.row(0)[:2])
    assert all(part.weight == pytest.approx(0, abs=0.05) for part in why.parts if part.left == part.right)
    assert any(part.weight for part in why.parts)
    assert result.audit(lambda *_: False, 5).estimate.answered == 5


def test_the_parts_of_a_tiny_table_say_what_speaks_for_and_against():
    left = {"name": ["Carla Diaz", "Dev Patel"], "city": ["Bath", "York"], "email": ["cd@z.org", None]}
    right = {"name": ["Carla Dias", "Omar Khan"], "city": ["Leeds", "York"], "email": ["cd@z.org", "ok@x.org"]}
    result = er_core.link(*(pl.DataFrame(table).with_row_index("id") for table in (left, right)))
    alike, unlike = ({part.column: part.weight for part in result.explain(n, n).parts} for n in range(2))
    assert min(alike["name"], alike["email"]) > 1 and alike["city"] < -1
    assert unlike["name"] < -1 and unlike["city"] > 1 and unlike["email"] == 0

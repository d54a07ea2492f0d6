"""`er show`, `er merge`, `er split` and `er undo`."""

import json
import re

import polars as pl
import pytest

from er_core.read import read_frame


def clusters(project):
    return dict(read_frame(project / "results/clusters.csv").select("id", "cluster").rows())


def largest(project):
    found = read_frame(project / "results/clusters.csv").group_by("cluster").agg(pl.col("id").sort())["id"].to_list()
    return sorted(found, key=lambda ids: (-len(ids), ids))


@pytest.fixture
def project(er, register, tmp_path):
    er("dedupe", register.table, "-o", tmp_path / "p")
    return tmp_path / "p"


def test_a_decision_updates_the_results_and_undoing_it_gives_the_ids_back(er, project):
    before, (first, second, *_) = clusters(project), largest(project)
    said = er("merge", project, first[0], second[0], "--by", "Ann").out
    after = clusters(project)
    assert {after[each] for each in (*first, *second)} == {after[first[0]]}
    assert {each for each in before if before[each] != after[each]} in (set(first), set(second))
    assert said.startswith("Saved decision 1, a merge by Ann on 20")
    assert f"Entity {after[first[0]]} has {len(first + second)} records" in said
    assert said.endswith(f"Nothing else changed.\nTo take it back: er undo {project} 1\n")
    metrics = json.loads((project / "results/metrics.json").read_text())
    assert (metrics["labels"], metrics["decisions"]) == (0, 1)

    shown = er("show", project, second[0]).out
    assert all(words in shown for words in (*first, "Golden record", "by a decision", "a merge by Ann"))
    assert er("show", project, "--decisions").out.splitlines()[1].split()[:3] == ["1", "merge", "Ann"]
    assert er("undo", project).out.startswith("Undid decision 1")
    assert clusters(project) == before
    assert "no merges or splits" in er("show", project, "--decisions").out


def test_a_split_holds_through_new_ids_an_edit_a_deletion_labels_and_a_saved_model(er, project, register, tmp_path):
    first, second, *_ = largest(project)
    er("merge", project, first[0], second[0])
    leaving, staying = [*first[:2], second[0]], [*first[2:], *second[1:]]
    er("split", project, *leaving)
    table = read_frame(register.table)
    values = {value for row in table.filter(pl.col("id").is_in(leaving)).drop("id").rows() for value in row if value}
    stored = (project / "data/labels.csv").read_text()
    assert not [value for value in values if len(value) > 8 and value in stored]

    edited = pl.when(pl.col("id") == leaving[1]).then(pl.nth(-1).fill_null("") + "x").otherwise(pl.nth(-1))
    table = table.with_columns(edited.alias(table.columns[-1])).filter(pl.col("id") != leaving[0])
    table.with_columns(id="new " + pl.col("id")).reverse().write_csv(tmp_path / "later.csv")
    truth = read_frame(register.truth).with_columns(id="new " + pl.col("id"))
    truth.write_csv(tmp_path / "truth.csv")
    er("dedupe", register.table, "-o", tmp_path / "other", "--truth", register.truth, "--budget", 20)
    for options in (
        ["--truth", tmp_path / "truth.csv", "--budget", 20],
        ["--budget", 0, "--model", tmp_path / "other"],
    ):
        er("dedupe", tmp_path / "later.csv", "-o", project, *options)
        found = clusters(project)
        [left], [stayed] = ({found[f"new {each}"] for each in part} for part in (leaving[1:], staying))
        assert left != stayed


def test_linked_tables_are_split_and_merged_by_side(er, shops, tmp_path):
    er("link", shops.left, shops.right, "-o", tmp_path)
    before = read_frame(tmp_path / "results/links.csv").sort("probability").select("left_id", "right_id").rows()
    (a, b), (c, d) = before[-2:]

    def links():
        return set(read_frame(tmp_path / "results/links.csv").select("left_id", "right_id").rows())

    er("merge", tmp_path, f"left:{a}", f"{shops.right.stem}:{d}")
    assert links() == {*before, (a, d), (c, b)}
    er("split", tmp_path, f"left:{a}", f"right:{d}")
    assert links() == {*before[:-2], (a, d), (c, b)}
    assert f"right:{d}" in er("show", tmp_path, a).out


def test_several_tables_name_a_record_with_its_table(er, register, tmp_path):
    table = read_frame(register.table)
    for start, name in enumerate("abc"):
        table.gather_every(3, start).write_csv(tmp_path / f"{name}.csv")
    er("link", *sorted(tmp_path.iterdir()), "-o", project := tmp_path / "p")
    names = [f"{name}:{table['id'][row]}" for name, row in (("a", 0), ("a", 3), ("c", 5))]

    def distinct():
        found = read_frame(project / "results/entities.csv")
        return found.filter(pl.format("{}:{}", "table", "id").is_in(names))["entity"].n_unique()

    er("merge", project, *names)
    assert distinct() == 1
    er("split", project, names[0])
    assert distinct() == 2
    assert names[2] in er("show", project, names[1]).out
    assert "NAME:ID" in er("show", project, table["id"][0], status=2).err
    er("undo", project, 2)
    assert distinct() == 1


def test_labels_say_how_many_entities_they_changed(er, project, tmp_path):
    one, other = next(ids for ids in largest(project) if len(ids) == 2)
    (tmp_path / "no.csv").write_text(f"left_id,right_id,label\n{one},{other},no\n")
    said = er("label", project, "--import", tmp_path / "no.csv").out
    split = read_frame(project / "results/changes.csv").filter(change="split")["before"].n_unique()
    assert re.search(rf"The entities had \d+ merges? and {split} splits?. To see them: er show", said)
    assert "The entities had" not in er("label", project, "--import", tmp_path / "no.csv").out


def test_a_mistake_stores_nothing(er, project, tmp_path):
    stored = (project / "data/labels.csv").read_bytes()
    assert "'nobody'" in er("merge", project, largest(project)[0][0], "nobody", status=2).err
    assert (project / "data/labels.csv").read_bytes() == stored
    for command in (["show", "1"], ["split", "1"], ["undo"]):
        assert "is not a project" in er(command[0], tmp_path / "none", *command[1:], status=2).err
    assert not (tmp_path / "none").exists()

"""A person's labels, audit and entity ids, through all that happens to a project and to its git repository."""

import io
import json
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from xxhash import xxh32_hexdigest

import er_core
from er_core.read import read_table, row_hashes

FIRST = Path(__file__).parents[1] / "fixtures" / "format-1"
JANUARY = ["Ann Lee", "Anne Lee", "Bob Stone", "Rob Stone", "Cy Dunn", "Cyril Dunn", "Eve Moss"]
FEBRUARY = ["Ann Lee", "Anne Lee", "Priya Nair", "Tom Walsh", "Mei Zhang", "Omar Haddad", "Eve Moss"]


def text(file):
    return pl.read_csv(file, infer_schema=False)


def git(folder, *arguments):
    who = "-c", "user.name=test", "-c", "user.email=test@example.org"
    return subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def renumbered(frame):
    return frame.with_columns(id=frame["id"].shuffle(seed=1))


@pytest.fixture
def labelled(night, tmp_path):
    """The project with labels that join unrelated rows. `pairs` gives what labels are in force, by rows' positions."""
    table = night.table.filter(pl.struct(pl.exclude("id")).is_unique())
    ids = table["id"]
    pl.DataFrame({"left_id": ids[0:12:2], "right_id": ids[1:12:2], "label": 1}).write_csv(
        given := tmp_path / "given.csv"
    )
    night.export(table)
    night.run("--labels", given)

    def pairs(frame=table, root=night.project.root):
        place = {record: n for n, record in enumerate(read_table(frame).ids)}
        return {frozenset(map(place.get, row[:2])) for row in text(root / "results/labels.csv").rows()}

    def entities(frame=table, root=night.project.root):
        cluster = dict(text(root / "results/clusters.csv")["id", "cluster"].rows())
        return [cluster[record] for record in frame["id"]]

    return SimpleNamespace(**vars(night) | {"table": table, "pairs": pairs, "entities": entities, "all": pairs()})


@pytest.mark.parametrize("command", ["dedupe", "link"])
def test_other_people_in_the_same_row_numbers_get_neither_the_labels_nor_the_ids(er, tmp_path, command):
    def run(names, *options):
        table = pl.DataFrame({"id": range(1, 8), "name": names, "country": ["UK"] * 6 + ["IE"]})
        parts = [table] if command == "dedupe" else [table[::2], table[1::2]]
        for n, part in enumerate(parts):
            part.write_csv(tmp_path / f"{n}.csv")
        out = er(command, *(tmp_path / f"{n}.csv" for n in range(len(parts))), "-o", tmp_path / "p", *options).out
        rows = text(tmp_path / "p/results" / ("clusters.csv" if command == "dedupe" else "entities.csv"))
        return out, rows.sort("id").drop("confidence").to_series(-1).to_list()

    (given := tmp_path / "given.csv").write_text("left_id,right_id,label\n1,2,1\n3,4,1\n5,6,1\n")
    _, before = run(JANUARY, "--labels", given)
    out, after = run(FEBRUARY, "--labels", given)
    assert "2 labels set aside" in out
    assert after[:2] == before[:2] and len(set(after[2:6]) - set(before)) == 4


def test_tables_that_are_swapped_keep_their_labels_and_ids(er, shops, tmp_path):
    def run(left, right, *options):
        er("link", left, right, "-o", tmp_path / "p", *options)
        return [text(tmp_path / f"p/results/{name}.csv") for name in ("entities", "labels")]

    text(shops.truth)[:5].with_columns(label=0).write_csv(given := tmp_path / "given.csv")
    entities, labels = run(shops.left, shops.right, "--labels", given)
    swapped, turned = run(shops.right, shops.left)
    assert set(swapped.with_columns(pl.col("table").replace({"left": "right", "right": "left"})).rows()) == set(
        entities.rows()
    )
    assert set(turned.select("right_id", "left_id").rows()) == set(labels[:, :2].rows())
    run(shops.left, shops.left)
    assert [frame.equals(was) for frame, was in zip(run(shops.left, shops.right), (entities, labels), strict=True)] == [
        True
    ] * 2


@pytest.mark.parametrize("top", ["the project", "above it"])
@pytest.mark.parametrize("committed", [False, True])
def test_after_git_clean_the_ids_and_labels_are_as_they_were(labelled, top, committed):
    root = labelled.project.root
    repository = root if top == "the project" else root.parent
    git(repository, "init")
    labelled.run()
    git(repository, "add", root if committed else root / "params.yaml", root / "data/labels.csv")
    git(repository, "commit", "-m", "Start")
    before = labelled.entities()
    git(repository, "clean", "-fdx", root)
    assert not (root / "state").exists()
    labelled.export(after := renumbered(labelled.table))
    labelled.run()
    assert labelled.entities(after) == before and labelled.pairs(after) == labelled.all


def test_a_clone_follows_the_labels_and_issues_no_id_that_the_original_has_or_will(labelled, er, tmp_path):
    root, table = labelled.project.root, labelled.table
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(root, *arguments)
    git(tmp_path, "clone", root, clone := tmp_path / "clone")
    strangers = table.tail(40).with_columns(pl.exclude("id").str.reverse(), id="new " + pl.col("id"))
    labelled.export(pl.concat([table, strangers]))
    labelled.run()
    labelled.export(after := renumbered(table.head(-20)))
    er("dedupe", labelled.file, "-o", clone)
    assert labelled.pairs(after, clone) == labelled.all
    assert not set(labelled.entities(after, clone)) & set(labelled.result("clusters")["cluster"])

    git(tmp_path, "clone", root, other := tmp_path / "other")
    labelled.export(table.with_columns(pl.exclude("id").str.reverse()))
    assert "given for other tables" in er("dedupe", labelled.file, "-o", other).err
    assert labelled.pairs(root=other) == set()


def test_a_clone_that_gets_the_same_result_has_the_same_ids_and_changes_no_file(er, register, tmp_path):
    er("dedupe", register.table, "-o", first := tmp_path / "first")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(first, *arguments)
    git(tmp_path, "clone", first, clone := tmp_path / "clone")
    er("dedupe", register.table, "-o", clone)
    assert text(clone / "results/clusters.csv").equals(text(first / "results/clusters.csv"))
    assert git(clone, "status", "--short") == ""


@pytest.mark.parametrize("loss", ["deleted", "reverted", "cleaned"])
def test_labels_that_are_lost_are_kept_and_the_message_says_how_to_restore_them(labelled, er, monkeypatch, loss):
    root, file = labelled.project.root, labelled.project["labels"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(root, *arguments)
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\nz\nn\n"))
    er("label", root, "--terminal")
    was, used = text(file), labelled.pairs()
    file.unlink() if loss == "deleted" else git(root, "checkout", ".")
    if loss == "cleaned":
        git(root, "clean", "-fdx")
    labelled.export(after := renumbered(labelled.table))
    [command] = re.findall(r"restore them: er (.*)", labelled.run().err)
    assert "restore" not in labelled.run().err
    for _ in range(2):
        er(*command.split())
    assert labelled.pairs(after) == used
    assert text(file).drop("round", "^.*_(version|mark)$").equals(was.drop("round", "^.*_(version|mark)$"))


def test_typed_labels_that_come_back_without_their_marks_are_about_the_same_records(labelled):
    typed = text(labelled.project["labels"])[:, :3]
    labelled.export(after := renumbered(labelled.table))
    labelled.run()
    typed.write_csv(labelled.project["labels"])
    labelled.run()
    assert labelled.pairs(after) == labelled.all


def test_a_mistyped_id_is_named_and_never_goes_to_a_record_that_gets_it_later(labelled):
    file, ids = labelled.project["labels"], labelled.table["id"]
    file.write_text(file.read_text() + f"{ids[20]},nobody,1,,,,,,,,\n")
    assert "row 8: no record had the right_id 'nobody'" in labelled.run().err
    labelled.export(after := labelled.table.with_columns(pl.col("id").replace(ids[30], "nobody")))
    assert "'nobody'" in labelled.run().err and labelled.pairs(after) == labelled.all
    file.write_text(file.read_text().replace(",nobody,1", f",{ids[21]},1").replace(f"\n{ids[0]},", f"\n{ids[40]},"))
    assert f"row 2: it is still about the left_id {ids[0]!r}" in labelled.run().err
    assert labelled.pairs(after) == labelled.all | {frozenset((20, 21))}


def test_another_projects_labels_are_taken_only_for_the_same_records(labelled, er, shops, tmp_path):
    er("label", ".", "--export", sheet := tmp_path / "sheet.csv", "--count", 3)
    text(sheet).with_columns(label=pl.lit("yes")).write_csv(sheet)
    er("dedupe", shops.left, "-o", other := tmp_path / "other")
    for file in (sheet, labelled.project["labels"]):
        assert "another project's" in er("label", other, "--import", file, status=2).err
        assert "another project's" in er("dedupe", shops.left, "-o", tmp_path / "new", "--labels", file, status=2).err
    assert text(other / "data/labels.csv").is_empty() and not (tmp_path / "new").exists()

    er("dedupe", labelled.file, "-o", same := tmp_path / "same", "--labels", sheet)
    assert len(labelled.pairs(root=same)) == 3
    labelled.export(after := renumbered(labelled.table))
    er("dedupe", labelled.file, "-o", later := tmp_path / "later", "--labels", labelled.project["labels"])
    assert labelled.pairs(after, later) == labelled.all
    assert (
        er_core.dedupe(after, labels=labelled.project["labels"])
        .labels[:, :2]
        .equals(text(later / "results/labels.csv")[:, :2])
    )


def hashes_in(files, table):
    """The hashes of cells and of rows that these files hold, as text or as bytes."""
    cells = {
        " ".join(re.findall(r"\w+", cell.lower()))
        for row in table.drop("id", strict=False).rows()
        for cell in row
        if cell
    }
    hashes = {*(xxh32_hexdigest(cell.encode()) for cell in cells), *row_hashes(read_table(table))}
    contents = [
        pl.read_parquet(file).write_csv() if file.suffix == ".parquet" else file.read_text("latin-1") for file in files
    ]
    return hashes & set(re.findall("[0-9a-f]{8,16}", "\n".join(contents)))


@pytest.mark.parametrize("ids", [True, False])
def test_nothing_that_goes_into_git_holds_a_hash_of_a_cell_or_a_row(er, register, tmp_path, monkeypatch, ids):
    (table := text(register.table).drop([] if ids else ["id"])).write_csv(file := tmp_path / "people.csv")
    er("dedupe", file, "-o", root := tmp_path / "p")
    for command in ("label", "audit"):
        monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n"))
        er(command, root, "--terminal")
    er("label", root, "--export", sheet := tmp_path / "sheet.csv")
    git(root, "init")
    git(root, "add", ".")
    assert len(text(root / "results/labels.csv")) == 4
    assert not hashes_in([root / name for name in git(root, "ls-files").split()] + [sheet] * ids, table)


@pytest.mark.parametrize("night_before", [False, True])
def test_labels_of_the_first_format_lose_their_hashes_and_follow_records_that_are_edited(er, tmp_path, night_before):
    old, left = shutil.copytree(FIRST, tmp_path / "old"), text(FIRST / "left.csv")
    assert hashes_in([old / "data/labels.csv"], left)
    link = "link", old / "left.csv", old / "right.csv", "-o", old, "--model", FIRST  # so that no link changes
    if night_before:
        er(*link)
    phone = pl.when(pl.col("id").is_in(["1", "2"])).then(pl.lit("0100 000 0") + pl.col("id")).otherwise("phone")
    left.with_columns(id="new " + pl.col("id"), phone=phone).reverse().write_csv(old / "left.csv")
    er(*link)
    labels = text(old / "results/labels.csv").with_columns(pl.col("left_id").str.strip_prefix("new "))
    assert set(labels[:, :3].rows()) == set(text(FIRST / "data/labels.csv")[:, :3].rows())
    assert text(old / "data/labels.csv")[:, :6].equals(text(FIRST / "data/labels.csv")[:, :6])
    assert not hashes_in([old / "data/labels.csv"], left) and "_hash" not in (old / "data/labels.csv").read_text()
    entities = text(old / "results/entities.csv").drop("confidence").with_columns(pl.col("id").str.strip_prefix("new "))
    assert set(entities.filter(table="left").rows()) == set(
        text(FIRST / "results/entities.csv").filter(table="left").rows()
    )


def test_a_finished_audit_stands_until_the_next_has_its_answers_and_an_open_one_outlasts_a_renumbering(
    night, er, tmp_path
):
    def audit(answered, *options):
        er("audit", ".", "--export", sheet := tmp_path / "audit.csv", "--count", 40, *options)
        asked = text(sheet)
        asked[:answered].with_columns(label=pl.lit("no")).write_csv(sheet)
        er("audit", ".", "--import", sheet)
        return len(asked), json.loads((night.project["publish"] / "metrics.json").read_text()).get("audit_precision")

    _, first = audit(40)
    assert first is not None and audit(0) == audit(5, "--new") == (40, first)
    night.export(renumbered(night.table))
    night.run()
    asked, second = audit(35)
    assert asked == 35 and second not in (None, first)


def test_an_audit_of_the_first_format_loses_its_hashes_and_keeps_its_answers(night, er, tmp_path):
    er("audit", ".", "--export", sheet := tmp_path / "audit.csv", "--count", 30)
    text(sheet).with_columns(label=pl.lit("no")).write_csv(sheet)
    er("audit", ".", "--import", sheet)
    metrics, files = (
        (night.project["publish"] / "metrics.json").read_text(),
        list(night.project["audit"].glob("*.parquet")),
    )
    hashes = dict(zip(night.table["id"], row_hashes(read_table(night.table)), strict=True))
    for file in files:
        ids = pl.read_parquet(file).select("left_id", "right_id")
        ids.with_columns(pl.all().replace(hashes).name.replace("_id", "_hash")).write_parquet(file)
    assert hashes_in(files, night.table)
    night.run()
    assert not hashes_in(files, night.table)
    assert "audit_precision" in metrics == (night.project["publish"] / "metrics.json").read_text()

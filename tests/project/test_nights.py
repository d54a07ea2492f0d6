"""A project whose table changes from one night to the next."""

import polars as pl
import pytest

from er_core.params import Gates
from er_core.project.drift import drift
from er_core.project.history import Profile
from er_core.read import read_table


def renumbered(frame):
    return frame.with_columns(id=frame["id"].shuffle(seed=1)).reverse()


@pytest.mark.parametrize("ids", ["kept", "renumbered", "absent"])
def test_with_a_tenth_more_rows_the_old_records_keep_their_entities(register, er, tmp_path, ids):
    table = pl.read_csv(register.table, infer_schema=False).sample(fraction=1, shuffle=True, seed=0)
    old, entities = len(table) * 10 // 11, []
    for day, rows in enumerate((old, len(table))):
        frame = table.head(rows).with_columns(exported=pl.lit(f"2026-03-1{day}T02:00:00"))
        frame = {"kept": frame, "absent": frame.drop("id")}.get(ids, frame.with_columns(frame["id"].shuffle(seed=day)))
        frame.reverse().write_csv(file := tmp_path / "people.csv")
        er("dedupe", file, "-o", tmp_path / "p")
        cluster = dict(pl.read_csv(tmp_path / "p/results/clusters.csv", infer_schema=False)["id", "cluster"].rows())
        entities.append(pl.Series([cluster[record] for record in read_table(file).ids.reverse()[:old]]))
    assert (entities[0] == entities[1]).mean() >= 0.95
    assert "new" in pl.read_csv(tmp_path / "p/results/changes.csv")["change"]


def test_typed_imported_and_exported_labels_all_follow_a_renumbered_table(night, er, tmp_path):
    night.export(night.table.with_columns(exported=pl.lit("2026-03-11")))
    ids = night.table["id"]
    (given := tmp_path / "given.csv").write_text(f"left_id,right_id,label\n{ids[0]},{ids[1]},1\n")
    night.run("--labels", given)
    with night.project["labels"].open("a") as file:
        print(f"{ids[2]},{ids[3]},1,,,,,,,,", file=file)
    er("label", ".", "--export", sheet := tmp_path / "sheet.csv", "--count", 1)
    asked = pl.read_csv(sheet, infer_schema=False).with_columns(label=pl.lit("no"))
    asked.write_csv(sheet)

    night.export((after := renumbered(night.table)).with_columns(exported=pl.lit("2026-03-12")))
    night.run("--labels", given)
    er("label", ".", "--import", sheet)
    now = dict(zip(ids, after["id"].reverse(), strict=True))
    expected = {(ids[0], ids[1]): "1", (ids[2], ids[3]): "1", asked.row(0)[:2]: "0"}
    used = {frozenset(row[:2]): row[2] for row in night.result("labels").rows()}
    assert used == {frozenset(map(now.get, pair)): label for pair, label in expected.items()}


def test_a_label_that_an_edit_bears_on_holds_and_is_the_first_question(night, er, tmp_path):
    first = night.table.filter(pl.all_horizontal(pl.all().is_not_null()))[0]
    column = max(first.drop("id").columns, key=lambda name: night.table[name].n_unique())
    night.export(pl.concat([night.table, first.with_columns(id=pl.lit("copy"))]))
    (given := tmp_path / "given.csv").write_text(f"left_id,right_id,label\n{first['id'][0]},copy,1\n")
    night.run("--labels", given)
    night.export(pl.concat([night.table, first.with_columns(pl.col(column) + "1", id=pl.lit("copy"))]))
    assert "1 label to check" in night.run().out
    assert len(night.result("labels")) == 1
    er("label", ".", "--export", sheet := tmp_path / "sheet.csv", "--count", 1)
    asked = pl.read_csv(sheet, infer_schema=False).with_columns(label=pl.lit("yes"))
    assert set(asked.row(0)[:2]) == {first["id"][0], "copy"}
    asked.write_csv(sheet)
    assert "to check" not in er("label", ".", "--import", sheet).out
    assert len(night.result("labels")) == 1


def stock(rows, seed):
    number = pl.int_range(rows, eager=True).shuffle(seed=seed)
    return pl.DataFrame({"n": number}).select(
        name=pl.format("item {}", pl.col("n").hash(seed) % 9000),
        price=pl.col("n").hash(seed + 1) % 400 / 4 + 100,
        size=(pl.col("n") % 3).replace_strict({0: "small", 1: "large", 2: "giant"}),
        code=pl.format("{}", 10_000 + pl.col("n").hash(seed + 2) % 80_000),
        exported=pl.lit(f"2026-03-1{seed} 02:00"),
    )


DRIFTS = {
    "there are 200 rows, and there were 500": lambda frame: frame.head(200),
    "the column 'code' is gone": lambda frame: frame.drop("code"),
    "the column 'note' is new": lambda frame: frame.with_columns(note=1),
    "'name', 50% of the values are blank, and 0% were": lambda frame: frame.with_columns(
        pl.when(pl.int_range(pl.len()) % 2 == 0).then("name")
    ),
    "'price', 100% of the values are above its old median": lambda frame: frame.with_columns(pl.col("price") * 3),
    "'size', 0% of the values are among the few": lambda frame: frame.with_columns(pl.col("size").str.reverse()),
    "'code', 100% of the values are written with a letter": lambda frame: frame.with_columns(code="name", name="code"),
    "'name', 100% of the values are one and the same": lambda frame: frame.with_columns(name=pl.lit("item 1234")),
}


def drifts(frame, ignored=()):
    watched = {*frame.columns, *stock(1, 1).columns} - {*ignored}
    return "\n".join(
        each.what for each in drift(Profile.of(read_table(stock(500, 1))), read_table(frame), Gates(), watched)
    )


@pytest.mark.parametrize("cause", DRIFTS)
def test_a_gate_names_the_column_and_the_cause(cause):
    assert cause in drifts(DRIFTS[cause](stock(500, 2)))


def test_lost_rows_are_named_first_where_they_can_explain_a_shift():
    phones = pl.DataFrame({"phone": [f"555-{n:04}" if n < 440 else None for n in range(1000)]}).with_row_index("id")
    before, lost = Profile.of(read_table(phones)), read_table(phones[297:])
    found = [each.what for each in drift(before, lost, Gates(), ["phone"])]
    assert found[0] == "there are 703 rows, and there were 1,000 (29.7% fewer). That is the likeliest cause of the rest"
    assert "'phone'" in found[1]
    assert "rows" not in drifts(stock(490, 2).with_columns(pl.col("size").str.reverse()))


def test_other_rows_of_the_same_kind_pass_and_so_does_a_column_that_is_ignored():
    assert drifts(stock(550, 2)) == ""
    assert drifts(stock(500, 3).with_columns(price=0), ignored=["price"]) == ""


def test_a_refused_table_is_published_by_nothing_but_accept(night, er, contents):
    before = contents(night.project["publish"])
    night.export(night.table.head(100))
    er("refresh", ".")
    assert f"there are 100 rows, and there were {len(night.table)}" in er("stage", "validate", status=2).err
    assert "er accept" in er("status", ".", status=1).out
    (sheet := night.file.with_name("none.csv")).write_text("left_id,right_id,label\n")
    assert "er accept" in er("label", ".", "--import", sheet, status=2).err
    assert contents(night.project["publish"]) == before

    night.export(night.table.head(10))
    er("accept", ".")
    assert len(night.result("clusters")) == 100
    er("status", ".")
    night.export(night.table.head(100))
    night.gated()
    assert "nothing to accept" in er("accept", ".").out


def test_a_result_that_merges_far_more_than_usual_is_refused_unless_it_is_an_experiment(
    night, er, contents, monkeypatch
):
    before, history = contents(night.project["publish"]), contents(night.project["history"])
    ids = night.result("clusters").unique("cluster", maintain_order=True)["id"]
    with night.project["labels"].open("a") as file:
        file.writelines(f"{ids[n]},{ids[n + 1]},1,,,,,,,,\n" for n in range(0, 60, 2))
    refusal = night.gated(status=2).err
    assert "entities would be merged; the usual is 0" in refusal
    assert "the likeliest cause: the labels went from 0 to 30" in refusal and "Correct the labels" in refusal
    assert contents(night.project["publish"]) == before

    with monkeypatch.context() as experiment:
        experiment.setenv("DVC_EXP_BASELINE_REV", "0" * 40)
        night.gated()
    assert len(night.result("changes").filter(change="merged")) > 10
    assert contents(night.project["history"]) == history
    er("accept", ".")
    assert contents(night.project["history"]) != history
    assert not (night.project["publish"] / "EXPERIMENT.txt").exists()


def test_questions_that_somebody_has_answered_are_put_aside_and_not_overwritten(night):
    from er_core.label.nightly_questions import write_questions
    from er_core.project.settings import open_settings

    file, params = night.project["questions"], open_settings(night.project).params
    write_questions(night.project, params)
    pl.read_csv(file, infer_schema=False).with_columns(label=pl.lit("no")).write_csv(file)
    answered = file.read_bytes()
    for rows in (-1, -2):
        night.export(night.table.head(rows))
        night.run()
        write_questions(night.project, params)
    assert [aside.read_bytes() for aside in file.parent.glob("questions-*")] == [answered]
    assert pl.read_csv(file)["label"].is_null().all()

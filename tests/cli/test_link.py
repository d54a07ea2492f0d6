import json
import shutil

import polars as pl
import pytest

from er_core.pipeline.table import STAGES

BY_DEFAULT = ["validate", "block", "compare", "pretrain", "resolve", "evaluate", "publish"]


def text(path):
    return pl.read_csv(path, infer_schema=False)


def ran(printed):
    return [name for name, stage in STAGES.items() if stage.description in printed.err.splitlines()]


@pytest.fixture
def project(er, shops, tmp_path):
    er("link", shops.left, shops.right, "-o", tmp_path / "p", "--truth", shops.truth, "--budget", 20)
    return tmp_path / "p"


def test_linking_needs_no_settings_and_says_what_it_found(er, shops, tmp_path):
    printed = er("link", shops.left, shops.right, "-o", tmp_path / "p")
    links = text(tmp_path / "p/results/links.csv")
    assert links.columns == ["left_id", "right_id", "probability"]
    assert len(set(links.drop("probability").rows()) & set(text(shops.truth).rows())) > len(text(shops.truth)) / 2
    assert ran(printed) == BY_DEFAULT
    assert printed.out.startswith(f"Found {len(links)} links")
    assert f"er label {tmp_path / 'p'}" in printed.out
    assert not (tmp_path / "p/dvc.lock").exists()


def test_deduplication_gives_every_record_a_cluster(er, register, tmp_path):
    er("dedupe", register.table, "-o", tmp_path, "--truth", register.truth, "--budget", 15)
    clusters = text(tmp_path / "results/clusters.csv")
    metrics = json.loads((tmp_path / "results/metrics.json").read_text())
    assert clusters.columns == ["id", "cluster", "confidence"]
    assert sorted(clusters["id"]) == sorted(text(register.table)["id"])
    assert (metrics["clusters"], metrics["labels"]) == (clusters["cluster"].n_unique(), 15)
    assert metrics["f1"] > 0.6
    assert text(tmp_path / "results/plots/learning.csv")["labels"].to_list() == ["0", "10", "15"]


def test_simulated_labels_are_published_but_never_stored(project):
    assert text(project / "results/labels.csv")["origin"].to_list() == ["simulated"] * 20
    assert text(project / "data/labels.csv").is_empty()


def test_the_published_labels_in_any_order_give_the_same_links(er, shops, project, tmp_path):
    text(project / "results/labels.csv")[::-1, :3].write_csv(tmp_path / "bare.csv")
    for number, labels in enumerate([project / "results/labels.csv", tmp_path / "bare.csv"]):
        er("link", shops.left, shops.right, "-o", tmp_path / str(number), "--labels", labels)
        assert text(tmp_path / str(number) / "results/links.csv").equals(text(project / "results/links.csv"))


def test_shuffled_rows_and_columns_give_the_same_links(er, shops, project, tmp_path):
    for name, path in {"a.csv": shops.left, "b.csv": shops.right}.items():
        text(path).sample(fraction=1, shuffle=True, seed=1)[:, ::-1].write_csv(tmp_path / name)
    er("link", tmp_path / "a.csv", tmp_path / "b.csv", "-o", tmp_path / "q", "--truth", shops.truth, "--budget", 20)
    for file in ("results/links.csv", "results/labels.csv"):
        assert (tmp_path / "q" / file).read_bytes() == (project / file).read_bytes()


def test_a_saved_model_gives_the_same_links_and_learns_nothing(er, shops, project, tmp_path, contents):
    options = ["--model", project / "results/model", "--labels", project / "results/labels.csv"]
    er("link", shops.left, shops.right, "-o", tmp_path / "q", *options)
    assert text(tmp_path / "q/results/links.csv").equals(text(project / "results/links.csv"))
    assert contents(tmp_path / "q/results/model") == contents(project / "results/model")


def test_a_rerun_does_only_what_changed(er, shops, project, tmp_path, contents, monkeypatch):
    def again(*options):
        return ran(er("link", shops.left, shops.right, "-o", project, *options))

    def times():
        return {file: file.stat().st_mtime_ns for file in (*(project / "data").rglob("*"), *project.glob("*.yaml"))}

    before, results = times(), contents(project / "results")
    (project / "results/links.csv").unlink()
    assert again() == ["publish"]
    assert (times(), contents(project / "results")) == (before, results)
    assert again("--one-to-one") == ["resolve", "evaluate", "publish"]
    text(shops.truth).head(1).with_columns(label=0).write_csv(tmp_path / "one.csv")
    assert again("--labels", tmp_path / "one.csv") == ["learn", "resolve", "evaluate", "publish"]
    assert text(shops.truth).row(0) not in text(project / "results/links.csv").drop("probability").rows()
    monkeypatch.setattr("er_core.project.driver.code_version", lambda: "another")
    assert again() == [*BY_DEFAULT[:4], "learn", *BY_DEFAULT[4:]]


def test_a_label_whose_record_has_gone_is_kept_unused(er, shops, tmp_path):
    label = text(shops.truth).head(1).with_columns(label=1)
    label.write_csv(tmp_path / "one.csv")
    er("link", shops.left, shops.right, "-o", tmp_path / "p", "--labels", tmp_path / "one.csv")
    text(shops.left).filter(pl.col("id") != label[0, 0]).write_csv(tmp_path / "fewer.csv")
    er("link", tmp_path / "fewer.csv", shops.right, "-o", tmp_path / "p")
    assert [len(text(tmp_path / "p" / folder / "labels.csv")) for folder in ("data", "results")] == [1, 0]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (None, ["link", "bad.csv", "right"], "bad.csv cannot be read"),
        ("id,name\n", ["link", "bad.csv", "right"], "has no rows"),
        ("id,name\n1,Ann\n1,Bo\n", ["link", "left", "bad.csv"], "'1' in 'id' is repeated"),
        ("left_id,right_id,label\nghost,1,1\n", ["link", "left", "right", "--labels", "bad.csv"], "left_id 'ghost'"),
        ("id,entity\n1,1\n", ["link", "left", "right", "--truth", "bad.csv"], "truth for linking"),
        ("left_id,right_id\nx,y\n", ["link", "left", "right", "--truth", "bad.csv"], "no left_id is an id"),
        (None, ["link", "left", "right", "--budget", "-1"], "--budget: should be greater"),
        (None, ["link", "left", "right", "--precision", "2"], "--precision: should be less"),
        (None, ["link", "left", "right", "--type", "name=sound"], "--type: should be 'text'"),
        (None, ["link", "left", "right", "--ignore", "nothing"], "nothing"),
        (None, ["link", "left", "right", "--model", ".", "--budget", "0"], "does not hold a saved model"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(
    er, shops, project, tmp_path, monkeypatch, contents, content, arguments, message
):
    monkeypatch.chdir(tmp_path)
    if content:
        (tmp_path / "bad.csv").write_text(content)
    before = contents(project)
    for folder in (project, tmp_path / "new"):
        printed = er(*(vars(shops).get(word, word) for word in arguments), "-o", folder, status=2)
        assert printed.err.startswith("er: ")
        assert message in printed.err
    assert contents(project) == before
    assert not (tmp_path / "new").exists()


def test_a_linking_project_is_not_turned_into_another_kind(er, shops, project):
    assert "was made by `er link`" in er("dedupe", shops.left, "-o", project, status=2).err


@pytest.mark.parametrize("theirs", ["params.yaml", "dvc.yaml", "results/thesis.txt", "data/labels.csv"])
def test_a_folder_that_is_someone_elses_is_left_alone(er, register, tmp_path, contents, theirs):
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_text("rate: 0.1\n")
    assert "Name another folder" in er("dedupe", register.table, "-o", tmp_path, status=2).err
    assert contents(tmp_path) == {theirs: b"rate: 0.1\n"}


def test_a_table_that_a_run_would_replace_is_refused(er, shops, project):
    table = shutil.copy(shops.left, project / "results/mine.csv")
    assert "Move it" in er("link", table, shops.right, "-o", project, status=2).err
    assert table.exists()


def test_a_project_that_holds_its_tables_can_be_moved(er, register, tmp_path):
    (tmp_path / "here").mkdir()
    (tmp_path / "here/.gitignore").write_text("mine\n")
    er("dedupe", shutil.copy(register.table, tmp_path / "here/people.csv"), "-o", tmp_path / "here")
    er("refresh", (tmp_path / "here").rename(tmp_path / "there"))
    assert (tmp_path / "there/.gitignore").read_text().startswith("mine\n")


def test_a_failed_write_leaves_the_last_results_whole(er, shops, project, contents, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    before = contents(project / "results")
    monkeypatch.setattr("er_core.pipeline.stages.publishing.render", full_disk)
    assert "No space" in er("link", shops.left, shops.right, "-o", project, "--budget", 5, status=1).err
    assert contents(project / "results") == before


def test_linking_imports_none_of_the_heavy_libraries(shell, shops, tmp_path):
    def imported(*arguments):
        lines = shell("er", *arguments, PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    heavy = {"torch", "pandas", "sklearn", "prefect", "dvc", "mlflow", "great_expectations", "matplotlib"}
    linking = imported("link", shops.left, shops.right, "-o", tmp_path)
    assert "polars" in linking
    assert not linking & heavy
    assert not imported("link", "--help") & {"polars", "numpy", "pydantic"}

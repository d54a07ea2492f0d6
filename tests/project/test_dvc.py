"""Real DVC, on a project outside the checkout."""

import json
import re
import shutil

import polars as pl
import psycopg
import pytest

from er_core.pipeline.table import STAGES
from er_core.project.folder import Project
from er_core.project.refresh import refreshed
from er_core.project.settings import change_settings, open_settings
from er_core.project.tracking.retention import prune
from er_core.read import read_frame
from er_flows.stages import open_pipeline

ODD = "${oc.env:HOME} ${seed} $(touch pwned) `touch pwned` 'a' \"b\""


def reproduce(shell, project, *targets):
    return re.findall(r"Running stage '(\w+)'", shell("dvc", "repro", *targets, cwd=project).stdout)


@pytest.fixture(scope="module")
def made(shell, shops, tmp_path_factory, contents):
    """A project that `er link` made and DVC made again with no git, and the results of the first."""
    folder = tmp_path_factory.mktemp("dvc")
    left, right = folder / f"{ODD} [1].csv", folder / "right.csv"
    for table, file in ((shops.left, left), (shops.right, right)):
        pl.read_csv(table, infer_schema=False).with_columns(pl.lit("x").alias(ODD)).write_csv(file)
    columns = "--ignore", ODD, "--type", f"{ODD}=text", "--never-differ", ODD
    project = folder / "my $project"
    shell("er", "link", left, right, "-o", project, "--truth", shops.truth, "--budget", 10, *columns)
    results = contents(project / "results")
    for name in ("results", "work"):
        shutil.rmtree(project / name)
    assert reproduce(shell, project) == ["code", *STAGES]
    return project, results


@pytest.fixture
def project(made, tmp_path):
    return shutil.copytree(made[0], tmp_path / "copy", symlinks=True)


def test_dvc_gives_the_same_results_and_then_has_nothing_to_do(shell, made, project, contents):
    assert contents(project / "results") == made[1]
    assert json.loads(shell("dvc", "status", "--json", cwd=project).stdout) == {}
    assert reproduce(shell, project) == []


def test_no_name_is_expanded_or_run(made):
    assert open_settings(Project(made[0])).params.rules.never_differ == [ODD]
    assert ODD in read_frame(made[0] / "results/tables/left.csv").columns
    assert not list(made[0].parent.rglob("pwned"))


def test_a_new_label_reruns_learn_and_what_follows(shell, shops, project):
    with (project / "data/labels.csv").open("a") as file:
        print(shops.truth.read_text().splitlines()[1] + ",0,,,,,,,,", file=file)
    assert reproduce(shell, project) == ["learn", "rank", "baselines", "resolve", "evaluate", "publish"]


def test_dvc_writes_to_the_database_unless_that_fails_or_it_is_an_experiment(shell, project, warehouse, contents):
    def entities():
        with psycopg.connect(warehouse) as database:
            return database.execute("select count(*) from er_entities").fetchone()[0]

    results, wrong = contents(project / "results"), warehouse.replace("night", "day")
    (project / "params.yaml").write_text(change_settings(Project(project), {"export.database": "env:WAREHOUSE"}).text)
    failed = shell("dvc", "repro", cwd=project, status=255, WAREHOUSE=wrong)
    assert "password authentication failed" in failed.stderr and "s3cret" not in failed.stdout + failed.stderr
    assert contents(project / "results") == results
    shell("dvc", "repro", cwd=project, WAREHOUSE=warehouse)
    assert entities() == len(read_frame(project / "results/entities.csv"))
    shell("er", "stage", "publish", cwd=project, WAREHOUSE=wrong, DVC_EXP_BASELINE_REV="x")
    assert not any(b"s3cret" in content for content in contents(project).values())


def test_a_change_to_our_code_makes_every_stage_stale(shell, project):
    (change := shell.site / "er_core/change.py").touch()
    try:
        assert reproduce(shell, project, "code") == ["code"]
    finally:
        change.unlink()
    assert json.loads(shell("dvc", "status", "--json", cwd=project).stdout).keys() >= STAGES.keys()


def test_compiling_our_code_makes_no_stage_stale(shell, project):
    (shell.site / "er_core/__pycache__/more.pyc").touch()
    assert json.loads(shell("dvc", "status", "--json", cwd=project).stdout) == {}


def test_an_experiment_after_git_init_changes_the_metrics_but_not_the_labels_or_ids(shell, shops, project, contents):
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        shell("git", *command, cwd=project)
    with (project / "data/labels.csv").open("a") as file:
        print(shops.truth.read_text().splitlines()[1] + ",1,,,,,,,,", file=file)
    labels, params = (project / "data/labels.csv").read_text(), open_settings(Project(project)).params
    history = contents(project / "state/entities")

    shell("dvc", "exp", "run", "-S", "learn.budget=30", cwd=project)

    diff = json.loads(shell("dvc", "metrics", "diff", "--json", cwd=project).stdout)
    assert diff["results/metrics.json"]["labels"] == {"old": 10, "new": 30, "diff": 20}
    assert (project / "data/labels.csv").read_text() == labels
    assert contents(project / "state/entities") == history
    assert (project / "results/EXPERIMENT.txt").exists()
    assert open_settings(Project(project)).params.model_copy(update={"learn": params.learn}) == params
    plots = json.loads(shell("dvc", "plots", "show", "--json", cwd=project).stdout)
    assert plots.keys() == {"data"}
    assert {"learning", "scores"} <= plots["data"].keys()
    committed = set(shell("git", "log", "--all", "--name-only", "--format=", cwd=project).stdout.split())
    assert {name for name in committed if name.startswith(("data/", "results/", "work/"))} == {
        "data/audit/index.json",
        "data/entity-ids.json",
        "data/labels.csv",
        "results/metrics.json",
        "results/plots/learning.csv",
        "results/plots/scores.csv",
    }


def test_dvc_finds_a_repository_that_is_made_around_the_project(shell, project):
    shell("git", "init", cwd=project.parent)
    shell("er", "refresh", project)
    for command in (["add", "."], ["commit", "-m", "Start"]):
        shell("git", *command, cwd=project.parent)
    shown = json.loads(shell("dvc", "metrics", "diff", "--all", "--json", cwd=project).stdout)
    assert shown["results/metrics.json"]["labels"]["old"] == 10


def test_retention_takes_a_deleted_records_values_out_of_the_cache(shell, project, tmp_path, monkeypatch):
    def cached_ids():
        files = [file.read_bytes() for file in (project / ".dvc/cache/files").rglob("*") if file.is_file()]
        frames = [pl.read_parquet(file) for file in files if file.startswith(b"PAR1")]
        return sorted(len(frame) for frame in frames if "record" in frame.columns)

    (theirs := project / ".dvc/cache/files/md5/00" / ("0" * 30)).parent.mkdir(exist_ok=True)
    theirs.write_text("an old version of something else")
    [before], params = cached_ids(), open_settings(Project(project)).params
    read_frame(params.tables["right"].path).head(-1).write_csv(tmp_path / "fewer.csv")
    paths = {"tables.left.path": params.tables["left"].path, "tables.right.path": str(tmp_path / "fewer.csv")}
    settings = change_settings(Project(project), paths)
    with refreshed(Project(project), settings):
        reproduce(shell, project, "validate")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    for days, left in ((1, [before - 1, before]), (0, [before - 1])):
        with open_pipeline(Project(project)) as pipeline:
            prune(Project(project), pipeline, days)
        assert cached_ids() == left
    assert theirs.exists()

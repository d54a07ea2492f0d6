"""`er run` on a real Prefect server, with real DVC, Great Expectations and MLflow, and without the extras."""

import json
import shutil
import sqlite3
import warnings
from contextlib import closing
from types import SimpleNamespace

import httpx
import pandas as pd
import psutil
import pytest

import er_core
from er_core.pipeline.table import STAGES
from er_core.project.folder import Project
from er_core.project.registry import local_uri
from er_core.project.settings import change_settings
from er_core.project.tracking.mlflow_ui import mlflow_ui
from er_core.project.tracking.runs import track

ROUNDS = ["round 0", "round 1", "round 2"]


@pytest.fixture(scope="module")
def first(bare_shell, shops, tmp_path_factory, contents):
    shell = bare_shell
    folder = tmp_path_factory.mktemp("flow") / "my $HOME 50%20 [a]?#:@"
    database = folder.with_name("warehouse.db")
    shell(
        "er",
        "link",
        shops.left,
        shops.right,
        "-o",
        folder,
        "--truth",
        shops.truth,
        "--budget",
        20,
        "--database",
        database,
    )
    in_process = contents(folder / "results")
    for name in ("results", "work"):
        shutil.rmtree(folder / name)
    database.unlink()
    printed = shell("er", "run", folder)
    return SimpleNamespace(project=Project(folder), in_process=in_process, printed=printed, tasks=tasks(folder))


def tasks(folder):
    """The state of each task of the last flow run, from Prefect's own records."""
    query = """select name, state_name from task_run
        where flow_run_id = (select id from flow_run order by created desc limit 1) order by expected_start_time"""
    with closing(sqlite3.connect(folder / "tracking/prefect/prefect.db")) as database:
        return {name.rpartition("-")[0]: state for name, state in database.execute(query)}


def runs(uri):
    import mlflow

    client = mlflow.MlflowClient(uri)
    return client, client.search_runs([experiment.experiment_id for experiment in client.search_experiments()])


def test_the_flow_gives_the_same_results_with_a_task_for_each_stage(first, contents):
    assert contents(first.project["publish"]) == first.in_process
    assert first.tasks == dict.fromkeys(["code", *STAGES, *ROUNDS, "questions", "track"], "Completed")


def test_the_flow_writes_to_the_database(first):
    with closing(sqlite3.connect(first.project.root.with_name("warehouse.db"))) as database:
        found = pd.read_sql("select * from er_entities", database)
    assert len(found) == first.in_process["entities.csv"].count(b"\n") - 1


def test_a_run_prints_no_librarys_noise_and_leaves_no_server(first):
    stages = (stage.description for name, stage in STAGES.items() if name not in ("embed", "rank", "baselines"))
    ours = ["Starting Prefect", *stages, "Tracking the run in MLflow"]
    ours.append("Version 1 of the model my-HOME-50-20-a is now the champion: there was none")
    assert [line for line in first.printed.stderr.splitlines() if not line.endswith(" of 20 labels")] == ours
    assert first.printed.stdout.startswith("Found ")
    folders = [process.info["cwd"] or "" for process in psutil.process_iter(["cwd"])]
    assert not [folder for folder in folders if folder.startswith(str(first.project.root))]


def test_mlflow_has_the_run_and_a_model_that_links_new_tables(first, shops, request):
    import mlflow

    client, [run] = runs(local_uri(first.project))
    assert run.data.params["learn.budget"] == "20"
    assert {"version.tables", "version.labels", "version.code"} <= run.data.params.keys()
    assert run.data.metrics["f1"] == json.loads(first.in_process["metrics.json"])["f1"]
    series = client.get_metric_history(run.info.run_id, "labels")
    assert sorted((point.step, point.value) for point in series) == [(0, 0), (10, 10), (20, 20)]
    assert {f"seconds.{name}" for name in STAGES} <= run.data.metrics.keys()
    assert f'Tracked in MLflow as "1: first run", with the id {run.info.run_id}' in first.printed.stdout
    assert "report.html" in [file.path for file in client.list_artifacts(run.info.run_id)]
    assert not list(first.project["tracking"].rglob("*.pkl"))

    mlflow.set_tracking_uri(local_uri(first.project))
    request.addfinalizer(lambda: mlflow.set_tracking_uri(None))  # it sets the variable, which later tests would obey
    with warnings.catch_warnings(action="ignore"):
        model = mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/model")
    left, right = (pd.read_csv(path, dtype=str).head(100) for path in (shops.left, shops.right))
    links = model.predict({"left": left, "right": right})
    assert len(links)
    assert links.equals(er_core.link(left, right, model=first.project.root).links)


def values_in(folder, shops):
    """Those of the tables' values, too long to be there by chance, that the databases and logs in a folder hold."""
    files = [file for file in folder.rglob("*") if file.is_file() and file.suffix in (".db", ".db-wal", ".log")]
    held = b"".join(file.read_bytes() for file in files)
    tables = (pd.read_csv(path, dtype=str).fillna("") for path in (shops.left, shops.right))
    values = {value for table in tables for value in table.to_numpy().flat if len(value) >= 12}
    assert held and values
    return {value for value in values if value.encode() in held}


def test_prefect_is_told_no_records(first, shops):
    assert not values_in(first.project["tracking"] / "prefect", shops)


def test_a_remote_server_gets_no_records_unless_it_is_asked_to(first, shops, tmp_path, monkeypatch):
    remote, project = Project(tmp_path / "remote"), Project(shutil.copytree(first.project.root, tmp_path / "p"))
    remote["tracking"].mkdir(parents=True)
    shutil.copy(project["tracking"] / "mlflow.db", remote["tracking"])
    with mlflow_ui(remote, None) as server:
        user, password = remote["password"].read_text().split(":")
        assert remote["password"].stat().st_mode & 0o077 == 0
        for path in ("/", "/ajax-api/2.0/mlflow/experiments/search?max_results=1", "/get-artifact"):
            for login in (None, (user, "guess")):
                assert httpx.get(server.url + path, auth=login, trust_env=False, timeout=60).status_code == 401
        monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", user)
        monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", password)
        monkeypatch.setenv("MLFLOW_TRACKING_URI", server.url)
        for send_data, files in ((False, set()), (True, {"report.html", "MLmodel"})):
            run_id = track(project, change_settings(project, {"tracking.send_data": send_data}).params)
            assert runs(server.url)[0].get_run(run_id).data.metrics["labels"] == 20
            assert {file.name for file in remote["tracking"].rglob("*")} & {"report.html", "MLmodel"} == files
    assert server.process.poll() is not None
    assert not values_in(remote["tracking"], shops)


def test_a_failed_expectation_stops_the_run_and_leaves_the_results(shell, first, tmp_path, contents):
    project = Project(shutil.copytree(first.project.root, tmp_path / "p"))
    project["expectations"].write_text("right: [{type: expect_table_row_count_to_equal, value: 1}]")
    lines = shell("er", "run", project.root, status=2).stderr.splitlines()
    assert len(lines) == 4
    assert lines[1].startswith("er: The tables are not as expectations.yaml expects")
    assert "expect_table_row_count_to_equal" in lines[2]
    assert contents(project["publish"]) == first.in_process
    assert tasks(project.root) == {"code": "Skipped", "validate": "Failed"}
    assert "expect_table_row_count_to_equal" in shell("er", "status", project.root, status=1).stdout

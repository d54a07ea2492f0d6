"""Comparing a project's runs, in MLflow and with `er diff`. The tests follow one another."""

import json
import shutil
import time

import httpx
import polars as pl
import pytest

from er_core.project.provenance import Change
from er_core.project.registry import local_uri, model_folder
from er_core.project.settings import change_settings
from er_core.project.tracking.addresses import page_of
from er_core.project.tracking.mlflow_ui import mlflow_ui, runs_page
from er_core.project.tracking.retention import prune
from er_core.project.tracking.run_entries import run_name
from er_core.project.tracking.timing import Timing
from er_flows.stages import open_pipeline


@pytest.fixture(scope="module")
def people(tracked, register, tmp_path_factory):
    import mlflow

    people = tracked(tmp_path_factory.mktemp("runs") / "people")
    people.first = people.run("--truth", register.truth, timing=Timing(time.time() - 60, {"block": 1.5}))
    people.second = people.run("--budget", 25)
    people.figures = json.loads((people.project["publish"] / "metrics.json").read_text())
    people.client = mlflow.MlflowClient(local_uri(people.project), local_uri(people.project))
    return people


def test_a_run_has_its_time_its_datasets_its_plots_and_each_setting_once(people):
    first, second = (people.client.get_run(run.id) for run in (people.first, people.second))
    assert [run.info.run_name for run in (first, second)] == ["1: first run", "2: learn.budget=25"]
    assert first.info.end_time - first.info.start_time > 60_000
    assert first.data.metrics["seconds.block"] == 1.5
    assert (second.data.tags["changed"], second.data.tags["task"]) == ("settings", "dedupe")
    assert [key for key in second.data.params if "neighbours" in key] == ["block.neighbours"]
    datasets = {each.dataset.name: each.dataset.profile for each in second.inputs.dataset_inputs}
    assert datasets.keys() == {"table", "truth"}
    assert json.loads(datasets["table"]) == {"num_rows": people.figures["records"]}
    files = {file.path for file in people.client.list_artifacts(second.info.run_id)}
    assert files >= {"learning-curve.png", "scores.png", "entity-sizes.png"}


def test_a_curves_step_is_the_number_of_labels(people):
    curve = pl.read_csv(people.project["publish"] / "plots/learning.csv")
    points = sorted((point.step, point.value) for point in people.client.get_metric_history(people.second.id, "f1"))
    assert points == curve.select("labels", "f1").rows()
    assert [step for step, _ in points] == [0, 10, 20, 25]


def test_a_model_has_the_final_figures_and_its_version(people):
    [output] = people.client.get_run(people.second.id).outputs.model_outputs
    model = people.client.get_logged_model(output.model_id)
    figures = [(metric.key, metric.value) for metric in model.metrics if metric.key != "expected_matches"]
    assert sorted(figures) == sorted(item for item in people.figures.items() if item[0] != "confidence")
    assert people.client.get_run(people.second.id).data.tags["confidence"] == people.figures["confidence"]
    assert json.loads(model.tags["mlflow.modelVersions"]) == [{"name": "people", "version": 2}]


def test_the_pages_open_on_the_runs_and_set_their_plots_side_by_side(people):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium")
    with mlflow_ui(people.project, None) as server, playwright.sync_playwright() as driver:
        user, password = people.project["password"].read_text().split(":")
        loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = driver.chromium.launch(executable_path=chromium, args=[loopback])
        page = browser.new_page(http_credentials={"username": user, "password": password})
        page.set_default_timeout(120_000)
        page.goto(runs_page(people.project, server))
        page.get_by_text("2: learn.budget=25").wait_for()
        page.get_by_role("columnheader", name="f1").first.wait_for()
        assert not page.get_by_text("Welcome").count()
        page.locator("label:has([value=CHART])").click()
        page.wait_for_function("[...document.images].filter(image => image.naturalWidth > 200).length >= 6")
        page.goto(page_of(server.url, [people.first, people.second]))
        page.get_by_text("Comparing 2 Runs").wait_for()
        browser.close()
        assistant = f"{server.url}/ajax-api/3.0/mlflow/assistant/config"
        assert httpx.get(assistant, auth=(user, password), trust_env=False, timeout=60).status_code == 404


def test_diff_follows_records_through_a_renumbered_table(people, er, tmp_path):
    table, clusters = (
        pl.read_csv(f, infer_schema=False) for f in (people.file, people.project["publish"] / "clusters.csv")
    )
    one, other, gone = clusters.filter(pl.col("cluster").is_unique())["id"][:3]
    assert not people.run()
    (labels := tmp_path / "labels.csv").write_text(f"left_id,right_id,label\n{one},{other},1\n")
    merged = people.run("--labels", labels, "--budget", 0)
    table.filter(pl.col("id") != gone).with_columns(id="r" + pl.col("id")).reverse().write_csv(people.file)
    (truth := tmp_path / "truth.csv").write_text(f"id,entity\nr{one},1\nr{other},1\n")
    renumbered = people.run("--truth", truth)
    assert merged.name == "3: learn.budget=0, 1 label"
    assert "table -1 row" in people.client.get_run(renumbered.id).info.run_name

    printed = er("diff", people.project.root, 1, renumbered.id[:8], "-o", tmp_path / "diff.csv").out
    assert "the labels went from 0 to 1" in printed and "1 gone, and 0 new" in printed
    rows = pl.read_csv(tmp_path / "diff.csv")
    assert rows.filter(pl.col("id").is_in([f"r{one}", f"r{other}"]))["change"].to_list() == ["merged"] * 2
    assert len(rows) < 20
    printed = er("diff", people.project.root, 1, "2: learn.budget=25").out
    assert "learn.budget  0  ->  25" in printed and "+25" in printed
    assert er("diff", people.project.root, 2, 2).out.count("the same") == 4
    for file in (people.file, truth, people.project["labels"]):
        assert "Give -o another name" in er("diff", people.project.root, 1, 2, "-o", file, status=2).err
    assert "The latest are:\n  1: first run" in er("diff", people.project.root, 1, 9, status=2).err


def test_accept_logs_the_run_that_a_gate_refused(people, er, monkeypatch):
    monkeypatch.chdir(people.project.root)
    pl.read_csv(people.file, infer_schema=False).head(100).write_csv(people.file)
    people.project["params"].write_text(change_settings(people.project, {"truth": None}).text)
    er("refresh", ".")
    er("stage", "validate", status=2)
    assert 'Tracked in MLflow as "5: truth=None, table -' in er("accept", ".").out
    latest = people.client.search_runs([people.first.experiment_id])[0]
    assert (latest.data.metrics["records"], latest.data.tags["mlflow.source.name"]) == (100, "er accept")
    assert "seconds.block" in latest.data.metrics


def test_a_deleted_experiment_stays_deleted_and_a_new_one_takes_the_runs(people, tmp_path, monkeypatch):
    people.client.delete_experiment(people.first.experiment_id)
    run = people.run()
    assert run.name == "6: no change"
    assert [each.info.run_id for each in people.client.search_runs([run.experiment_id])] == [run.id]
    assert people.client.get_experiment(run.experiment_id).name == "people"
    assert people.client.get_experiment(people.first.experiment_id).lifecycle_stage == "deleted"
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path))
    with open_pipeline(people.project) as pipeline:
        prune(people.project, pipeline, 0)
    with model_folder(people.project, "models:/people@champion") as folder:
        assert (folder / "index.json").exists()


def test_a_name_stays_short_however_much_changed():
    changed = [Change("settings", "query", f"query{n}=select\n{'x' * 100}", "") for n in range(5)]
    assert run_name(12, changed) == f"12: query0=select {'x' * 28}... and 4 more"

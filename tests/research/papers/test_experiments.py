from dataclasses import replace

import polars as pl
import pytest
from mlflow import MlflowClient

from er_core.project.folder import Project
from er_core.project.registry import local_uri
from er_core.read.tasks import save_task
from er_core.research.papers import dvc_pipeline, network_speed
from er_core.research.papers.figures import draw_figures
from er_core.research.papers.paper_tables import tables
from er_core.research.papers.plan import SETS, plan
from er_core.research.papers.published import ALL, F1
from er_core.research.papers.results import COLUMNS, results
from er_core.research.papers.scale import SETTINGS, Setting
from er_core.synthetic import generate


@pytest.fixture(scope="module")
def data(tmp_path_factory, write_set):
    folder = tmp_path_factory.mktemp("data")
    for seed, name in enumerate(("fodors_zagats", "zomato_yelp")):
        write_set(folder / name, seed)
    for seed, name in enumerate(("staff", "patients")):
        save_task(replace(generate("people", 60, seed, shape="short"), family="people"), folder / name)
    return folder


def test_the_full_setting_has_five_seeds_of_every_published_line():
    runs = plan(SETTINGS["full"], "data", SETS, None)
    for target, method, labels in F1:
        made = [run.arguments for run in runs if run.name.startswith(f"{target}-{method.replace('SVM', 'baselines')}")]
        assert sum(arguments.get("seeds", 1) for arguments in made) == 5
        assert (None if labels == ALL else labels) in made[0].get("sizes", range(made[0].get("budget", 0) + 1))
    assert sum(run.method == "ranking" for run in runs) == 8
    names = [run.name for run in runs]
    assert all(names.index(needed) < names.index(run.name) for run in runs for needed in run.needs)


def test_a_set_with_no_source_beside_it_has_no_transfer():
    methods = {run.method for run in plan(SETTINGS["cpu"], "data", ["dblp_acm"], None)}
    assert methods == {"embed", "DL", "DAL", "baselines", "ranking", "speed"}


def test_every_kind_of_run_reaches_the_tables(data, tmp_path, monkeypatch):
    monkeypatch.setattr(network_speed, "_TRAINING_PAIRS", 16)
    brief = Setting(1, 1, 64, seen_of_sources=1, seen_in_a_round=1, seen_of_random_labels=1, ranking_pairs=60)
    runs = plan(brief, str(data), ["fodors_zagats", "zomato_yelp"], None, ["staff", "patients"])
    dvc_pipeline.write_pipeline(tmp_path, runs)
    assert {run.function.partition(":")[0] for run in runs} == dvc_pipeline.CODE.keys()
    for run in runs:
        dvc_pipeline.run_stage(tmp_path, run.name)
    rows = results(tmp_path, runs)
    asked = rows.filter(method="DTAL")
    assert asked.select(pl.sum_horizontal("fp", "tp", "fn", "tn")).to_series().equals(asked["labels"])
    assert rows.filter(network="float32")["difference"].max() < 1e-4
    text = tables(rows)
    for line in ("Table 5", "| fodors_zagats | + adaptation | 0 | 1 |", "70.13 ± 19.89", "| LambdaMART | all four |"):
        assert line in text
    assert "Table 3" not in text
    published, ours, _ = text.split("## Ranking our own candidates")
    assert "| people |" not in published
    assert [line.split()[1] for line in ours.splitlines()[4:] if line] == ["people"]
    changed = plan(Setting(), str(data), ["fodors_zagats", "zomato_yelp"], None)
    assert "DTAL" not in results(tmp_path, changed)["method"]


def test_tables_and_figures_show_the_mean_of_the_seeds(tmp_path):
    known = {
        "target": "dblp_acm",
        "method": "DTAL",
        "all_labels": False,
        "precision": 1,
        "recall": 0.5,
        "cpu_seconds": 60,
    }
    lines = [known | {"run": str(f1), "labels": labels, "f1": f1} for labels in (200, 400) for f1 in (0.9, 0.8)]
    rows = pl.DataFrame(lines, COLUMNS)
    assert "| dblp_acm | DTAL | 400 | 2 | 100.0 | 50.0 | 85.00 ± 7.07 | 97.89 ± 0.33 |" in tables(rows)
    assert "2 runs took 2 CPU minutes" in tables(rows)
    draw_figures(rows, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["figure-3.png"]


def test_the_command_makes_a_run_once_and_logs_it_once(er, data, tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "dvc"))
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    folder = tmp_path / "papers"
    command = "papers", "--data", data, "-o", folder, "--only", "*-baselines"
    assert "left out as targets and as sources: dblp_acm" in er(*command).err
    made = (folder / "runs/fodors_zagats-baselines/rows.json").stat().st_mtime_ns
    er(*command)
    assert (folder / "runs/fodors_zagats-baselines/rows.json").stat().st_mtime_ns == made

    rows = pl.read_csv(folder / "results/rows.csv")
    client = MlflowClient(local_uri(Project(folder)))
    logged = client.search_runs([client.get_experiment_by_name("papers").experiment_id])
    assert len(logged) == len(rows) == 6 * SETTINGS["cpu"].seeds
    [svm] = [run for run in logged if run.info.run_name == "fodors_zagats SVM 0"]
    [point] = client.get_metric_history(svm.info.run_id, "f1")
    assert (point.step, point.value) == rows.filter(method="SVM", seed=0)["labels", "f1"].row(0)


def test_mistakes_are_named_and_nothing_is_written(er, data, tmp_path):
    assert "er download" in er("papers", "--data", tmp_path, "-o", tmp_path / "out", status=2).err
    assert "No run is called" in er("papers", "--data", data, "-o", tmp_path / "out", "--only", "x", status=2).err
    assert "holds other things" in er("papers", "--data", data, "-o", data, status=2).err
    assert not any(tmp_path.iterdir())

"""A project's runs in a real MLflow store: the champion, rebuilding, and retention. The tests follow one another."""

import shutil
from types import SimpleNamespace

import polars as pl
import pytest

import er_core
from er_core.cli import main
from er_core.project.folder import Project
from er_core.project.registry import local_uri, mlflow_client, model_folder
from er_core.project.relocation import relocate
from er_core.project.settings import change_settings, open_settings
from er_core.project.tracking.retention import prune
from er_core.project.tracking.runs import track
from er_core.read import read_frame, read_truth
from er_flows.stages import open_pipeline


@pytest.fixture(scope="module")
def team(shops, tmp_path_factory):
    import mlflow

    folder = tmp_path_factory.mktemp("registry")
    project, left, right = Project(folder / "shops"), folder / "left.csv", folder / "right.csv"
    tables = {left: read_frame(shops.left), right: read_frame(shops.right)}
    for seed, (file, table) in enumerate(tables.items()):
        table.with_columns(shelf=pl.format("shelf {}", pl.col("id").hash(seed) % 5000)).write_csv(file)
    link, matches = ["link", str(left), str(right), "-o", str(project.root)], read_truth(shops.truth).rows()
    telling = sorted({name for table in tables.values() for name in table.columns} - {"id"})

    def run(answers=slice(0), day=1, blinkered=False):
        """Confirm some matches on that day, and track the run. A blinkered one sees only a column of noise."""
        with project["labels"].open("a") as file:
            file.writelines(f"{a},{b},1,{day},asked,2026-03-0{day}T12:00:00Z,,,,,\n" for a, b in matches[answers])
        settings = change_settings(project, {"columns.ignore": telling if blinkered else []})
        project["params"].write_text(settings.text or project["params"].read_text())
        assert main(link) == 0
        return track(project, settings.params)

    assert main(link) == 0
    first = run(blinkered=True)
    links = (project["publish"] / "links.csv").read_text()
    client = mlflow.MlflowClient(local_uri(project), local_uri(project))
    return SimpleNamespace(project=project, left=left, right=right, run=run, first=first, links=links, client=client)


def champion(team):
    return int(team.client.get_registered_model("shops").aliases["champion"])


def verdict(team, version):
    return team.client.get_model_version("shops", version).tags["verdict"]


def test_the_first_model_is_champion_and_a_few_labels_do_not_unseat_it(team):
    assert champion(team) == 1
    team.run(slice(0, 5), day=1)
    assert champion(team) == 1
    assert "5 labels are newer than the champion, and it takes 20" in verdict(team, 2)


def test_a_better_model_takes_the_alias(team):
    team.run(slice(5, 25), day=2)
    assert "on 25 newer labels" in verdict(team, 3)
    assert champion(team) == 3


def test_others_follow_the_alias_wherever_it_goes(team, er, tmp_path, monkeypatch):
    follow = ("link", team.left, team.right, "-o", tmp_path / "follower", "--model")
    assert "MLFLOW_TRACKING_URI" in er(*follow, "models:/shops@champion", status=2).err
    monkeypatch.setenv("MLFLOW_TRACKING_URI", local_uri(team.project))
    assert "models:/shops@nobody" in er(*follow, "models:/shops@nobody", status=2).err
    team.client.set_registered_model_alias("shops", "champion", 1)
    er(*follow, "models:/shops@champion")
    assert (tmp_path / "follower/results/links.csv").read_text() == team.links
    team.client.set_registered_model_alias("shops", "champion", 3)
    er(*follow[:-1])
    expected = er_core.link(team.left, team.right, model=team.project.root).links.write_csv()
    assert (tmp_path / "follower/results/links.csv").read_text() == expected != team.links
    assert open_settings(Project(tmp_path / "follower")).params.model == "models:/shops@champion"


def test_a_model_that_is_worse_out_of_fold_does_not_though_its_results_obey_every_label(team):
    team.run(slice(25, 50), day=3, blinkered=True)
    assert "on 25 newer labels" in verdict(team, 4)
    assert champion(team) == 3


def test_a_champion_that_cannot_be_loaded_fails_no_run_and_keeps_its_alias(team, tmp_path):
    copy = Project(shutil.copytree(team.project.root, tmp_path / "shops", symlinks=True))
    for file in (copy["tracking"] / "artifacts").rglob("index.json"):
        file.unlink()
    track(copy, open_settings(copy).params)
    with mlflow_client(copy, "") as client:
        assert "the champion cannot be loaded" in client.get_model_version("shops", 5).tags["verdict"]
        assert int(client.get_registered_model("shops").aliases["champion"]) == 3


def test_a_past_result_is_rebuilt_after_its_table_has_changed(team, er, tmp_path):
    read_frame(team.left).head(-20).write_csv(team.left)
    team.run()
    er("rebuild", team.project.root, team.first[:8], "-o", tmp_path / "then")
    assert (tmp_path / "then/results/links.csv").read_text() == team.links


@pytest.mark.parametrize("store", ["its own", "the original's"])
def test_a_copy_prunes_nothing_of_the_original(team, tmp_path, contents, monkeypatch, store):
    team.client.set_registered_model_alias("shops", "champion", 3)
    copy = Project(shutil.copytree(team.project.root, tmp_path / "copy"))
    before = contents(team.project["tracking"] / "artifacts")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path))
    if store == "the original's":
        monkeypatch.setenv("MLFLOW_TRACKING_URI", local_uri(team.project))
    with open_pipeline(copy) as pipeline:
        prune(copy, pipeline, 0)
    assert contents(team.project["tracking"] / "artifacts") == before
    assert len(team.client.search_model_versions()) == 5
    assert len(list(copy["runs"].glob("*/data"))) == 1
    if store == "its own":
        assert [len(list(copy["tracking"].rglob(name))) for name in ("report.html", "MLmodel")] == [1, 2]


def test_the_runs_and_models_of_a_project_that_moved_still_open(team, tmp_path):
    moved = Project(team.project.root.rename(tmp_path / "moved 50%"))
    try:
        with mlflow_client(moved, "") as client:
            assert "report.html" in [file.path for file in client.list_artifacts(team.first)]
        with model_folder(moved, "models:/shops@champion") as folder:
            assert (folder / "index.json").exists()
    finally:
        relocate(Project(moved.root.rename(team.project.root)))


def test_retention_leaves_the_last_run_the_champion_the_labels_and_the_ids(team, er, tmp_path, contents, monkeypatch):
    project = team.project
    team.client.set_registered_model_alias("shops", "champion", 3)
    kept = project["labels"].read_bytes(), contents(project["history"])
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path))
    with open_pipeline(project) as pipeline:
        prune(project, pipeline, 30)
        assert len(list(project["runs"].iterdir())) == 5
        prune(project, pipeline, 0)
    assert len(team.client.search_runs([team.client.get_experiment_by_name("shops").experiment_id])) == 2
    assert sorted(int(model.version) for model in team.client.search_model_versions()) == [3, 5]
    assert [len(list(project["tracking"].rglob(name))) for name in ("report.html", "tables", "MLmodel")] == [1, 1, 2]
    assert (project["labels"].read_bytes(), contents(project["history"])) == kept
    assert "has kept no run" in er("rebuild", project.root, team.first, "-o", tmp_path / "then", status=2).err

"""Projects on a team's MLflow server: a real one, which keeps the artifacts itself."""

import shutil

import pytest

from er_core.project.folder import Project
from er_core.project.registry import model_folder
from er_core.project.settings import change_settings, open_settings
from er_core.project.tracking.archive import last_tracked
from er_core.project.tracking.experiments import OWNER
from er_core.project.tracking.runs import track
from er_core.runtime.servers import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    from mlflow.server import constants

    folder = tmp_path_factory.mktemp("server")
    variables = {
        constants.BACKEND_STORE_URI_ENV_VAR: f"sqlite:///{folder}/mlflow.db",
        constants.ARTIFACT_ROOT_ENV_VAR: "mlflow-artifacts:/",
        constants.ARTIFACTS_DESTINATION_ENV_VAR: str(folder / "artifacts"),
        constants.SERVE_ARTIFACTS_ENV_VAR: "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    with serving("mlflow.server.fastapi_app:app", folder / "server.log", variables) as server:
        server.wait_until_up("/health")
        yield server


@pytest.fixture
def client(server, monkeypatch):
    from mlflow import MlflowClient

    monkeypatch.setenv("MLFLOW_TRACKING_URI", server.url)
    return MlflowClient(server.url, server.url)


def send(project, **settings):
    """Track the project's results as they are, with its model."""
    changes = {"tracking.send_data": True} | {f"tracking.{key}": value for key, value in settings.items()}
    project["params"].write_text(change_settings(project, changes).text or project["params"].read_text())
    track(project, open_settings(project).params)
    return last_tracked(project)


def champion(client, name):
    return client.get_model_version_by_alias(name, "champion").run_id


def test_two_projects_with_one_folder_name_have_a_champion_each_unless_they_ask_to_share(
    client, tracked, tmp_path, capsys
):
    ours, theirs = tracked(tmp_path / "a/people"), tracked(tmp_path / "b/people")
    ours.run(), theirs.run()
    assert "Another project in this MLflow is named people" in capsys.readouterr().err
    copy = Project(shutil.copytree(ours.project.root, tmp_path / "c/people", symlinks=True))
    runs = [send(project) for project in (ours.project, theirs.project, copy)]
    names = [client.get_experiment(run.experiment_id).name for run in runs]
    assert names[0] == "people" and len(set(names)) == 3
    assert [champion(client, name) for name in names] == [run.id for run in runs]
    with model_folder(ours.project, f"models:/{names[1]}@champion") as folder:
        assert (folder / "index.json").exists()

    shared = send(theirs.project, name="people")
    assert shared.experiment_id == runs[0].experiment_id
    assert (len(client.search_model_versions("name = 'people'")), champion(client, "people")) == (2, runs[0].id)

    client.delete_experiment(runs[0].experiment_id)
    again = send(ours.project)
    assert again.id != runs[0].id and client.get_experiment(again.experiment_id).name == "people"


def test_a_name_with_no_owner_is_taken_only_by_a_project_that_has_logged_there(client, tracked, tmp_path):
    client.create_registered_model("strangers")
    assert client.get_experiment(tracked(tmp_path / "strangers").run().experiment_id).name.startswith("strangers-")
    earlier = tracked(tmp_path / "earlier")
    first = earlier.run()
    client.delete_experiment_tag(first.experiment_id, OWNER)
    assert earlier.run("--seed", 1).experiment_id == first.experiment_id
    assert OWNER in client.get_experiment(first.experiment_id).tags


def test_a_runs_address_is_the_servers_and_holds_no_password(client, server, tracked, tmp_path, er, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server.url.replace("//", "//ann:secret@"))
    people = tracked(tmp_path / "addressed")
    run = people.run()
    printed = er("ui", people.project.root, 1, "--no-browser").out
    assert printed.startswith(f"MLflow is at {server.url}/#/experiments/{run.experiment_id}/runs/{run.id}")
    assert "secret" not in (people.project["runs"] / run.id / "run.json").read_text()
    assert {file.path for file in client.list_artifacts(run.id)} == {
        *("images", "entity-sizes.png", "learning-curve.png", "scores.png")
    }


def test_an_artifact_store_that_cannot_be_written_costs_only_the_plots(client, tracked, tmp_path, capsys):
    (tmp_path / "file").touch()
    client.create_experiment("elsewhere", (tmp_path / "file/artifacts").as_uri())
    people = tracked(tmp_path / "people-elsewhere")
    people.run()
    changed = change_settings(people.project, {"tracking.name": "elsewhere"})
    run = client.get_run(track(people.project, changed.params))
    assert (run.info.status, "records" in run.data.metrics) == ("FINISHED", True)
    assert "did not take the plots" in capsys.readouterr().err

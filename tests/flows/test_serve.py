"""One `er serve`, with a real server and a CPU and a GPU worker. The tests are its life, and follow one another."""

import json
import os
import re
import shutil
import subprocess
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import httpx
import psutil
import pytest

import er_core
from er_core.pipeline.table import STAGES
from er_core.project.folder import Project
from er_core.project.settings import change_settings
from er_core.project.status import Schedule, last_run, set_schedule

# A killed worker costs several seconds. tests/project/test_crashes.py kills a process in every stage.
ON_CPU = ["validate", "block", "embed", "compare", "learn", "rank", "baselines", "resolve", "evaluate", "publish"]
KILLED_IN = ON_CPU if os.environ.get("ER_TEST_EVERY_STAGE") else ON_CPU[-1:]
EVERY_MINUTE = "* * * * *"


class Patient(httpx.Client):
    """Prefect answers 503 while its database is busy, and expects to be asked again."""

    def send(self, request, **options):
        while (response := super().send(request, **options)).status_code == 503:
            time.sleep(0.5)
        return response.raise_for_status()


def change(project, **settings):
    text = change_settings(project, {key.replace("_", ".", 1): value for key, value in settings.items()}).text
    project["params"].write_text(text or project["params"].read_text())


@pytest.fixture(scope="module")
def served(shell, shops, tmp_path_factory, until):
    folder = tmp_path_factory.mktemp("serve")
    project = Project(folder / "night")
    (labels := folder / "labels.csv").write_text(f"left_id,right_id,label\n{shops.truth.read_text().split()[1]},1\n")
    shell("er", "link", shops.left, shops.right, "-o", project.root, "--labels", labels)
    with (project.root / ".dvc/config").open("a") as file:
        print(f"['remote \"shelf\"']\n    url = {folder / 'shelf'}", file=file)
    change(project, matcher="dtal", dtal_transfer="none", dtal_seen_in_a_round=32, gpu_remote="shelf", gates_entities=1)
    # Or a minute that began while the servers started would count as missed, and its run would come first.
    set_schedule(project, Schedule(EVERY_MINUTE, "UTC", (datetime.now(UTC) + timedelta(days=1)).isoformat()))
    with (output := folder / "output").open("w") as file:
        command = ["er", "serve", project.root, "--cron", EVERY_MINUTE, "--timezone", "UTC", "--gpu-worker"]
        command += ["--lookup-port", "0"]
        process = subprocess.Popen(command, env=shell.variables, stdout=file, stderr=file)
    try:
        until(lambda: "Ctrl-C" in output.read_text() or process.poll() is not None)
        assert process.poll() is None, output.read_text()
        lookups, _, prefect, mlflow = re.findall(r"http://127\.0\.0\.1:\d+", output.read_text())
        password = (project["tracking"] / "prefect/password").read_text()
        with Patient(base_url=f"{prefect}/api", auth=tuple(password.split(":")), trust_env=False, timeout=120) as api:
            team = {"PREFECT_API_URL": f"{prefect}/api", "PREFECT_API_AUTH_STRING": password}
            team["PREFECT_HOME"] = str(folder / "home")
            yield SimpleNamespace(
                project=project,
                process=process,
                pages=(prefect, mlflow),
                lookups=lookups,
                api=api,
                team=team,
                output=output,
            )
    finally:
        process.terminate()
        process.wait()


def find(served, what, **filters):
    return served.api.post(f"/{what}/filter", json=filters).json()


def start(served, late=timedelta()):
    [deployment] = find(served, "deployments", deployments={"tags": {"all_": ["cpu"]}})
    state = {"type": "SCHEDULED", "state_details": {"scheduled_time": (datetime.now(UTC) - late).isoformat()}}
    return served.api.post(f"/deployments/{deployment['id']}/create_flow_run", json={"state": state}).json()["id"]


def ended(served, until, run):
    return until(lambda: (found := served.api.get(f"/flow_runs/{run}").json())["end_time"] and found["state"])


def tasks(served, run):
    found = find(served, "task_runs", flow_runs={"id": {"any_": [run]}})
    return {task["name"].rpartition("-")[0]: task["state_name"] for task in found}


def kill_worker_in(served, shell, until, pool, folder):
    (shell.site / "stop-in").write_text(folder)
    run = start(served)
    until((shell.site / "stopped").exists)
    (shell.site / "stopped").unlink()
    children = psutil.Process(served.process.pid).children()
    next(child for child in children if child.cmdline()[-2:] == ["er_flows.worker", pool]).kill()
    return run


def test_a_schedule_fires_and_each_stage_runs_on_its_pool(served, shell, until):
    run = until(lambda: last_run(served.project)).flow_run
    [deployment] = find(served, "deployments", deployments={"tags": {"all_": ["cpu"]}})
    served.api.post(f"/deployments/{deployment['id']}/pause_deployment")
    assert (state := ended(served, until, run))["name"] == "Completed", state
    scheduled = served.api.get(f"/flow_runs/{run}").json()
    assert (scheduled["auto_scheduled"], scheduled["work_pool_name"]) == (True, "cpu")
    assert until(lambda: tasks(served, run).keys() >= {*STAGES, "questions", "track"})
    handed = find(served, "flow_runs", work_pools={"name": {"any_": ["gpu"]}}, sort="START_TIME_ASC")
    assert [(each["name"], each["state_name"], each["tags"]) for each in handed] == [
        (stage, "Completed", ["gpu"]) for stage in ("embed", "pretrain", "learn")
    ]
    assert until(lambda: tasks(served, handed[2]["id"]) == {"round 0": "Completed", "round 1": "Completed"})
    assert not [line for line in find(served, "logs") if "runs here" in line["message"]]


def test_the_gpu_worker_was_given_no_folder_and_the_remote_keeps_nothing(served):
    handed = find(served, "flow_runs", work_pools={"name": {"any_": ["gpu"]}})
    assert {each["parameters"]["remote"]["name"] for each in handed} == {"shelf"}
    assert [path.name for path in (served.project.root.parent / "shelf").rglob("*")] == ["er-handover"]


def test_the_run_published_and_left_questions_and_the_pages_answer(served, shell):
    assert json.loads((served.project["publish"] / "metrics.json").read_text())["labels"] == 1
    assert len(served.project["questions"].read_text().splitlines()) == 51
    assert "finished" in shell("er", "status", served.project.root).stdout
    assert "served already" in shell("er", "serve", served.project.root, "--cron", "0 2 * * *", status=2).stderr
    login = tuple(served.project["password"].read_text().split(":"))
    for page in served.pages:
        assert "<html" in httpx.get(page, auth=login, trust_env=False, follow_redirects=True, timeout=120).text
    assert httpx.get(served.pages[1], trust_env=False, timeout=120).status_code == 401
    manifest = f"{served.lookups}/reconcile/{served.project['lookup_token'].read_text()}"
    assert httpx.get(manifest, trust_env=False, timeout=120).json()["name"] == "er: night"
    assert httpx.post(f"{served.pages[0]}/api/flows/filter", trust_env=False, timeout=120).status_code == 401


def test_killed_workers_lose_nothing_and_missed_runs_collapse(served, shell, shops, until, contents):
    project = served.project
    before, labels = contents(project["publish"]), project["labels"].read_bytes()
    change(project, matcher="similarity", gpu_remote=None)
    if len(KILLED_IN) > 1:
        (project.root / "dvc.lock").unlink(missing_ok=True)
        shutil.rmtree(project.root / ".dvc/cache", ignore_errors=True)
    for stage in KILLED_IN:
        folder = {"publish": ".results.new", "learn": ".handed/learn"}.get(stage, f".{stage}.new")
        run = kill_worker_in(served, shell, until, "cpu", folder)
        assert ended(served, until, run)["type"] == "CRASHED"
        assert contents(project["publish"]) == before
    assert "failed" in shell("er", "status", project.root, status=1).stdout

    change(project, seed=1)
    (project.root / "dvc.lock").write_text((project.root / "dvc.lock").read_text()[:-30] + "\n  - [")
    run = kill_worker_in(served, shell, until, "gpu", ".handed/")
    missed = [start(served, timedelta(days=days)) for days in (1, 2, 3)]
    assert (state := ended(served, until, run))["name"] == "Completed", state
    assert until(lambda: [line for line in find(served, "logs") if "pretrain runs here" in line["message"]])
    assert until(lambda: all(served.api.get(f"/flow_runs/{late}").json()["state_name"] == "Skipped" for late in missed))
    assert last_run(project).flow_run == run
    assert project["labels"].read_bytes() == labels
    expected = er_core.link(shops.left, shops.right, labels=project["labels"], seed=1).links
    assert (project["publish"] / "links.csv").read_text() == expected.write_csv()


def test_er_run_joins_the_server_and_has_nothing_to_do(served, shell, until):
    assert shell("er", "run", served.project.root).stderr == ""
    run = last_run(served.project).flow_run
    assert until(
        lambda: {name for name, state in tasks(served, run).items() if state == "Skipped"} == {"code", *STAGES}
    )


def test_er_deploy_registers_the_same_on_a_teams_server_and_stores_no_secret(served, shell, until):
    options = ("er", "deploy", served.project.root, "--cron", "0 2 29 2 *", "--timezone", "Asia/Tokyo")
    assert "PREFECT_API_URL" in shell(*options, status=2).stderr
    shell(*options, **served.team, MLFLOW_TRACKING_URI="http://ann:secret@127.0.0.1/")
    [schedule] = [each["schedule"] for deployment in find(served, "deployments") for each in deployment["schedules"]]
    assert (schedule["cron"], schedule["timezone"]) == ("0 2 29 2 *", "Asia/Tokyo")
    assert "ann:secret" not in json.dumps(find(served, "deployments"))
    assert ended(served, until, start(served))["name"] == "Completed"


def test_it_stops_cleanly(served, shell):
    children = psutil.Process(served.process.pid).children(recursive=True)
    served.process.terminate()
    assert served.process.wait() == 0
    assert len(children) >= 4
    assert not [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]
    assert served.output.read_text().endswith("Stopped.\n")
    assert "Traceback" not in served.output.read_text()
    assert not (shell.site / "attempts").exists()

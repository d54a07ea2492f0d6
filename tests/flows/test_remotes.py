"""A DVC remote on a real S3-compatible server, and DVC's lock."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from er_core.errors import UserError
from er_core.project.folder import Project
from er_flows.handover import Handover, RemoteError, address_of, workers_config
from er_flows.stages import open_pipeline, reproduce, wait_for_lock

KEYS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}
HOLD = "import time; from dvc.repo import Repo; lock = Repo().lock; lock.lock(); print(flush=True); time.sleep(4.5)"


@pytest.fixture
def s3(monkeypatch, tmp_path):
    """A client of a server that has the bucket `shelf`."""
    pytest.importorskip("dvc_s3")
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    files = ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "DVC_GLOBAL_CONFIG_DIR")
    no_files = dict.fromkeys(files, str(tmp_path / "none"))
    for name, value in (KEYS | no_files | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    import boto3

    server.start()
    client = boto3.client("s3", endpoint_url=f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    client.create_bucket(Bucket="shelf")
    yield client
    server.stop()


@pytest.fixture
def project(er, register, tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    er("dedupe", register.table, "-o", tmp_path / "people")
    return Project(tmp_path / "people")


def add_remote(project, endpoint):
    with (project.root / ".dvc/config").open("a") as file:
        print(f"['remote \"shelf\"']\n    url = s3://shelf/er\n    endpointurl = {endpoint}", file=file)


def keys_in(s3):
    return [each["Key"] for each in s3.list_objects_v2(Bucket="shelf").get("Contents", [])]


def test_files_reach_a_worker_and_come_back_and_the_bucket_keeps_none(s3, project, tmp_path, contents):
    add_remote(project, s3.meta.endpoint_url)
    with open_pipeline(project) as pipeline:
        address, ours = address_of(pipeline.config, "shelf"), Handover.at(pipeline.config, "shelf", "people")
    assert address == {"name": "shelf", "url": "s3://shelf/er", "endpointurl": s3.meta.endpoint_url}
    theirs, worker = Handover.at(workers_config(address), "shelf", "people"), Project(tmp_path / "worker")
    for ticket in ("first", "second"):
        ours.send(f"{ticket}-in", project.root, [project["tables"]])
        theirs.receive(f"{ticket}-in", worker.root)
        theirs.send(f"{ticket}-out", worker.root, [worker["tables"]])
        ours.receive(f"{ticket}-out", back := tmp_path / ticket)
        assert contents(Project(back)["tables"]) == contents(project["tables"])
        assert len(keys_in(s3)) == 2
        ours.clear()
        assert keys_in(s3) == []
    s3.delete_bucket(Bucket="shelf")
    with pytest.raises(RemoteError, match="bucket does not exist"):
        ours.send("third-in", project.root, [project["tables"]])


def test_what_dvc_pushes_it_can_pull(s3, project):
    add_remote(project, s3.meta.endpoint_url)
    with open_pipeline(project) as pipeline:
        reproduce(pipeline, "code")
        version = project["code"].read_text()
        assert pipeline.push(["code"], remote="shelf") == len(keys_in(s3)) == 1
        project["code"].unlink()
        shutil.rmtree(project.root / ".dvc/cache")
        pipeline.pull(["code"], remote="shelf")
    assert project["code"].read_text() == version


def test_the_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "dvc_s3", None)
    with pytest.raises(UserError, match=r'(?s)extra `s3`.*install.* "dvc-s3>='):
        address_of({"remote": {"shelf": {"url": "s3://shelf/er"}}}, "shelf")


def test_a_stage_waits_for_a_command_that_holds_the_lock(project, capsys):
    with (
        open_pipeline(project) as pipeline,
        subprocess.Popen([sys.executable, "-c", HOLD], stdout=subprocess.PIPE) as push,
    ):
        push.stdout.readline()
        start = time.monotonic()
        wait_for_lock(pipeline)
        assert time.monotonic() - start > 3
        assert reproduce(pipeline, "code")
    assert "Waiting for another DVC command" in capsys.readouterr().err

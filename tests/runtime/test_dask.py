"""A real Dask scheduler and two worker processes on loopback, each in a folder of its own."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from distributed import Client

from er_core.read.tasks import save_task
from er_core.runtime.dask import on_cluster
from er_core.runtime.parallel import distribute
from er_core.synthetic import Dedupe, Link, generate
from er_core.synthetic.demo import three_systems

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, until, compiled):
    file, processes = tmp_path_factory.mktemp("dask") / "scheduler.json", []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", file, *LOOPBACK]
        processes.append(subprocess.Popen(command, cwd=tmp_path_factory.mktemp("own"), stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        until(file.exists)
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=600)
            yield SimpleNamespace(client=client, address=client.scheduler.address, scheduler=processes[0])
    finally:
        for process in processes:
            process.kill()
            process.wait()


def done(cluster):
    """How many tasks each worker has finished."""
    return cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_links_are_identical_and_both_workers_take_a_share(er, cluster, tmp_path):
    save_task(generate("people", 5000, seed=9200, regime=Link()), tmp_path)
    link = "link", tmp_path / "tableA.csv", tmp_path / "tableB.csv", "-o"
    er(*link, tmp_path / "here")
    said = er(*link, tmp_path / "there", "--scheduler", cluster.address, "--storage", f"file://{tmp_path}/storage").err
    for stage in ("Finding candidates", "Comparing candidates", "Scoring candidates"):
        assert "partitions on the cluster" in said.partition(stage + "\n")[2].splitlines()[0]
    here, there = ((tmp_path / name / "results" / "links.csv").read_text() for name in ("here", "there"))
    assert here == there and len(here.splitlines()) > 1000
    assert min(done(cluster).values()) > 0 and not list((tmp_path / "storage").iterdir())


def test_the_entities_of_several_tables_are_identical(er, cluster, tmp_path):
    save_task(three_systems(2500), tmp_path)
    link, before = ("link", *sorted((tmp_path / "sources").iterdir()), "-o"), sum(done(cluster).values())
    er(*link, tmp_path / "here")
    er(*link, tmp_path / "there", "--scheduler", cluster.address)
    here, there = ((tmp_path / name / "results" / "entities.csv").read_text() for name in ("here", "there"))
    assert here == there and sum(done(cluster).values()) > before


def test_clusters_are_identical_when_a_worker_is_killed(er, cluster, until, tmp_path):
    save_task(generate("people", 32_000, seed=9201, regime=Dedupe(0.3), shape="short"), tmp_path)
    er("dedupe", tmp_path / "table.csv", "-o", tmp_path / "here")
    victim, process = next(iter(cluster.client.run(os.getpid).items()))

    def kill_it_at_work():
        until(lambda: cluster.client.processing()[victim])
        os.kill(process, signal.SIGKILL)

    with ThreadPoolExecutor(1) as pool:
        killed = pool.submit(kill_it_at_work)
        er("dedupe", tmp_path / "table.csv", "-o", tmp_path / "there", "--scheduler", cluster.address)
        killed.result()
    here, there = ((tmp_path / name / "results" / "clusters.csv").read_text() for name in ("here", "there"))
    assert here == there and victim not in cluster.client.nthreads()


def test_storage_that_the_workers_cannot_see_is_named(er, cluster, tmp_path):
    save_task(generate("people", 3000, seed=9202, regime=Dedupe()), tmp_path)
    dedupe = "dedupe", tmp_path / "table.csv", "-o", tmp_path / "project"
    assert "Give --storage" in er(*dedupe, "--scheduler", cluster.address, "--storage", "memory://x", status=2).err
    assert "No Dask scheduler" in er(*dedupe, "--scheduler", "nonsense://127.0.0.1:1", status=2).err
    assert "credentials" in er(*dedupe, "--storage", "sftp://me:secret@127.0.0.1/x", status=2).err
    assert "on the cluster" not in er(*dedupe, "--scheduler", "none").err


def test_a_scheduler_that_is_lost_is_named_without_a_traceback(cluster, tmp_path, caplog):
    """This stops the cluster, so it comes last. A worker kills the scheduler, so that it dies in the midst of a job."""
    with pytest.raises(OSError, match="was lost"), on_cluster(cluster.address, str(tmp_path), None):
        distribute(os.kill, cluster.scheduler.pid, [signal.SIGKILL] * 2)
    assert "Traceback" not in caplog.text

"""Run a stage on the GPU pool: the worker's flow, and the wait for it, which gives up on a dead or absent worker."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

from prefect import flow, get_client
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Cancelled

from er_core.errors import UserError
from er_core.pipeline.table import PRIOR, STAGES, Stage
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.settings import open_settings
from er_flows.handover import Handover, RemoteError, address_of, workers_config
from er_flows.names import STAGE_FLOW, deployment_name
from er_flows.watch import as_task, forward_logs

log = logging.getLogger("er_core.flow")

HEARTBEAT = "er.heartbeat"
SECONDS_BETWEEN_HEARTBEATS = 5
HEARTBEAT_TIMEOUT = 120
MISSED_HEARTBEATS = 3


@flow(name=STAGE_FLOW)
def make_stage(folder: str, name: str, stage: str, ticket: str, remote: dict[str, str] | None = None) -> None:
    """Write a stage's output under the unique `ticket`, so that a worker presumed dead cannot harm a later run."""
    forward_logs()
    with _heartbeats(), TemporaryDirectory() as scratch:
        project = Project(Path(scratch if remote else folder))
        handover = remote and Handover.at(workers_config(remote), remote["name"], name)
        if handover:
            handover.receive(f"{ticket}-in", project.root)
        elif not (project["handed"] / ticket).is_dir():
            raise UserError(f"This worker does not share {folder}. Name a DVC remote in the setting gpu.remote.")
        Driver(project, open_settings(project).params).make(STAGES[stage], project["handed"] / ticket, as_task)
        if handover:
            handover.send(f"{ticket}-out", project.root, [project["handed"] / ticket])


def on_gpu_worker(pipeline: Any, driver: Driver, stage: Stage, output: Path) -> bool:
    """Have a GPU worker write the stage's output to this folder. Return False, and log why, if none did."""
    with get_client(sync_client=True) as client:
        try:
            deployment = client.read_deployment_by_name(f"{STAGE_FLOW}/{deployment_name(driver.project)}")
        except ObjectNotFound:
            return False
        pool = str(deployment.work_pool_name)
        if _is_live(client, pool):
            try:
                failure = _hand_over(client, pipeline, driver, stage, deployment, output)
            except RemoteError as error:
                failure = str(error)
        else:
            failure = "it has no live worker"
    if failure:
        log.warning("%s runs here, and not on the pool %s: %s", stage.name, pool, failure)
    return not failure


def _hand_over(client: Any, pipeline: Any, driver: Driver, stage: Stage, deployment: Any, output: Path) -> str | None:
    project, gpu, ticket = driver.project, driver.params.gpu, secrets.token_hex(8)
    remote = address_of(pipeline.config, gpu.remote) if gpu.remote else None
    handover = remote and Handover.at(pipeline.config, remote["name"], deployment.name)
    (made := project["handed"] / ticket).mkdir(parents=True)
    log.info("%s, on the pool %s", stage.description, deployment.work_pool_name)
    try:
        if handover:
            files = [project[name] for name in ("params", *stage.needs) if name != PRIOR]  # that comes with the code
            files += [project["ledgers"]] if "labels" in stage.needs else []  # they say which rows the labels are about
            handover.send(f"{ticket}-in", project.root, files)
        parameters = {"stage": stage.name, "ticket": ticket, "remote": remote}
        run: Any = run_deployment(deployment.id, parameters=parameters, flow_run_name=stage.name, timeout=0)
        if failure := _wait_for(client, run.id, deployment.work_pool_name, gpu.wait_seconds):
            return failure
        if handover:
            handover.receive(f"{ticket}-out", project.root)
    finally:
        if handover:
            _clear(handover)
    if not driver.is_current(stage, made):
        return "the worker has another release of er, or labels came meanwhile"
    made.rename(output)
    return None


def _clear(handover: Handover) -> None:
    try:
        handover.clear()
    except RemoteError as error:
        log.warning("Records may be left in %s until the next stage is sent there: %s", handover.folder, error)


def _wait_for(client: Any, run_id: UUID, pool: str, timeout: int) -> str | None:
    """Return None when the run completes, or else the reason. Prefect leaves a dead worker's run `Running` for ever."""
    began = heard = time.monotonic()
    beat = None
    while not (run := client.read_flow_run(run_id)).state.is_final():
        now, running = time.monotonic(), run.state.is_running()
        if not running or run.labels.get(HEARTBEAT) != beat:
            heard, beat = now, run.labels.get(HEARTBEAT)
        if not _is_live(client, pool) or now - heard > HEARTBEAT_TIMEOUT:
            failure = "its worker died"
        elif not running and now - began > timeout:
            failure = f"no worker took it within {timeout} seconds"
        else:
            time.sleep(min(1 + (now - began) / 30, 5))
            continue
        client.set_flow_run_state(run_id, Cancelled(message=f"It ran on the CPU pool: {failure}"), force=True)
        return failure
    return None if run.state.is_completed() else f"it ended there as {run.state.name} ({run.state.message})"


def _is_live(client: Any, pool: str) -> bool:
    """Whether the pool has a worker with a recent heartbeat. The server is slow to mark a killed worker offline."""
    now = datetime.now(UTC)
    return not client.read_work_pool(pool).is_paused and any(
        now - worker.last_heartbeat_time
        < timedelta(seconds=MISSED_HEARTBEATS * (worker.heartbeat_interval_seconds or 30))
        for worker in client.read_workers_for_work_pool(pool)
        if worker.status == "ONLINE" and worker.last_heartbeat_time
    )


@contextmanager
def _heartbeats() -> Iterator[None]:
    """Send heartbeats for this run. The pool's own may come from another worker, so they do not show it is alive."""
    done, run_id = threading.Event(), UUID(flow_run.id)

    def beat() -> None:
        for number in count():
            if done.wait(SECONDS_BETWEEN_HEARTBEATS):
                return
            with suppress(Exception), get_client(sync_client=True) as client:
                client.update_flow_run_labels(run_id, {HEARTBEAT: number})

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()

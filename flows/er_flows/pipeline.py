"""The flow: refresh the snapshots, run each DVC stage as a task, and track the run."""

import logging
import shutil
from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run
from prefect.states import Completed

from er_core.label.nightly_questions import write_questions
from er_core.params import Params
from er_core.pipeline.stage_call import announced
from er_core.pipeline.table import STAGES
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.history import EXPERIMENT
from er_core.project.refresh import refreshed
from er_core.project.settings import open_settings
from er_core.project.status import last_run, recorded
from er_core.project.tracking.retention import prune
from er_core.project.tracking.runs import track
from er_core.project.tracking.timing import Timing
from er_core.runtime import progress
from er_flows.backlog import clear_backlog, is_superseded
from er_flows.gpu import on_gpu_worker
from er_flows.names import FLOW
from er_flows.stages import is_changed, open_pipeline, repair_pipeline, reproduce, stages_in_order, wait_for_lock
from er_flows.watch import as_task, forward_logs

log = logging.getLogger("er_core.flow")

SKIPPED = "Skipped"

track_run = task(name="track", cache_policy=NO_CACHE)(track)
write_questions_task = task(name="questions", cache_policy=NO_CACHE)(write_questions)
prune_runs = task(name="prune", cache_policy=NO_CACHE)(prune)


@flow(name=FLOW)
def resolve_entities(folder: str) -> Any:
    """Bring the project in this folder up to date, and return the id of the MLflow run, if there was a new one."""
    forward_logs()
    project = Project(Path(folder).resolve())
    project.check_exists()
    # A file lock is released when its process dies. A Prefect lock would outlive a killed worker.
    with project.locked():
        last = last_run(project)
        if is_superseded(last):
            return Completed(name=SKIPPED, message="A later run has done this one's work")
        with recorded(project, flow_run.id):
            clear_backlog(last)
            return _run(project, after_a_failure=last is not None and last.state != "finished")


def _run(project: Project, after_a_failure: bool) -> str | None:
    timing, settings = Timing(), open_settings(project)
    params = settings.params
    done: dict[str, Any] = {}
    with refreshed(project, settings) as values:
        values.clear()  # each stage is a process of its own
        if after_a_failure:
            repair_pipeline(project)
        with open_pipeline(project) as pipeline:
            for name, follows in progress.track(stages_in_order(pipeline).items(), "Stages"):
                stage, before = run_stage.with_options(name=name), [done[other] for other in follows]
                with timing.stage(name):
                    done[name] = stage(pipeline, project, params, name, wait_for=before, return_state=True)
                    done[name].result()
                if done[name].name == SKIPPED:
                    del timing.seconds[name]
            with progress.bar("Choosing questions"):
                write_questions_task(project, params, wait_for=[done["publish"]])
            with progress.bar("MLflow"):
                tags = {"mlflow.source.name": "er run", "prefect_run": flow_run.name}
                run_id = track_run(project, params, timing, tags, wait_for=[done["publish"]])
            if params.tracking.keep_days is not None:
                prune_runs(project, pipeline, params.tracking.keep_days)
    return run_id


@task(cache_policy=NO_CACHE)
def run_stage(pipeline: Any, project: Project, params: Params, name: str) -> Any:
    """DVC, not Prefect, knows whether a stage is up to date, and records every output wherever it was made."""
    # DVC cannot see whether the database still holds the results, or is still the same database.
    force = name == "publish" and ((project["publish"] / EXPERIMENT).exists() or bool(params.export.database))
    stage, driver = STAGES.get(name), Driver(project, params)
    wait_for_lock(pipeline)
    try:
        if stage and stage.enabled(params) and (stage.on_gpu(params) or "labels" in stage.needs):
            # DVC hashes the labels when a stage ends, so it would count answers given during the stage as learned.
            changed = is_changed(pipeline, name)
            force = not changed and not driver.is_current(stage)
            if changed or force:
                _precompute(pipeline, driver, name)
        ran = reproduce(pipeline, name, force)
    finally:
        shutil.rmtree(project["handed"], ignore_errors=True)
    return None if ran else Completed(name=SKIPPED, message="Up to date")


def _precompute(pipeline: Any, driver: Driver, name: str) -> None:
    """Compute the output for DVC's command to pick up: on the GPU pool, or here so that `learn`'s rounds are tasks."""
    stage, handed = STAGES[name], driver.project["handed"] / name
    shutil.rmtree(driver.project["handed"], ignore_errors=True)
    if stage.on_gpu(driver.params) and on_gpu_worker(pipeline, driver, stage, handed):
        return
    if name == "learn":
        with announced(stage, driver.params, driver.fetch):
            driver.make(stage, handed, as_task)
        driver.values.clear()

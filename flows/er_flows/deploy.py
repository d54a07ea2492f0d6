"""Register a project with the Prefect server: its flow on the CPU pool, and its GPU stages on the GPU pool."""

import os
import shlex
import sys
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from prefect import get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate, WorkPoolCreate
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectAlreadyExists
from prefect.workers.process import ProcessWorker

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.project.settings import open_settings
from er_core.project.status import Schedule, set_schedule
from er_core.runtime.privacy import TELEMETRY_OFF
from er_flows.handover import address_of
from er_flows.names import FLOW, STAGE_FLOW, deployment_name


def deploy(project: Project, schedule: Schedule | None, cpu: str, gpu: str, own_workers: bool = False) -> str:
    """Return the name of the flow's deployment. Deploying again replaces it. `cpu` and `gpu` name the pools."""
    name, folder = deployment_name(project), str(project.root.resolve())
    if remote := open_settings(project).params.gpu.remote:
        from dvc.config import Config

        address_of(Config(str(project.root / ".dvc")), remote)  # a mistake shows now, and not at night
    job: dict[str, Any] = {"env": TELEMETRY_OFF | _tracking()}
    if own_workers:  # with no command, a run first looks for code to fetch, and then leaves its worker's group
        job["command"] = shlex.join([sys.executable, "-P", "-m", "prefect.engine"])
    crons = [CronSchedule(cron=schedule.cron, timezone=schedule.timezone)] if schedule else []
    with get_client(sync_client=True) as client:
        for pool in (cpu, gpu):
            _create_pool(client, pool)
        client.create_deployment(
            client.create_flow_from_name(STAGE_FLOW),
            name,
            entrypoint="er_flows.gpu.make_stage",
            parameters={"folder": folder, "name": name},
            work_pool_name=gpu,
            tags=["gpu"],
            job_variables=job,
            enforce_parameter_schema=False,
        )
        deployment = client.create_deployment(
            client.create_flow_from_name(FLOW),
            name,
            entrypoint="er_flows.pipeline.resolve_entities",
            parameters={"folder": folder},
            work_pool_name=cpu,
            tags=["cpu"],
            job_variables=job,
            enforce_parameter_schema=False,
            schedules=[DeploymentScheduleCreate(schedule=cron, active=True) for cron in crons],
        )
        # A server that was down scheduled nothing meanwhile.
        if (kept := set_schedule(project, schedule)) and kept.due_time < datetime.now(UTC):
            client.create_flow_run_from_deployment(deployment)
    return f"{FLOW}/{name}"


def _create_pool(client: Any, name: str) -> None:
    template = ProcessWorker.get_default_base_job_template()
    with suppress(ObjectAlreadyExists):
        client.create_work_pool(WorkPoolCreate(name=name, type="process", base_job_template=template))
    if (kind := client.read_work_pool(name).type) != "process":
        raise UserError(f"The pool {name} is of type {kind}, not process. Name another with --cpu-pool or --gpu-pool.")


def _tracking() -> dict[str, str]:
    """Pass on MLflow's URI, unless it may hold a secret: the Prefect server stores a deployment's variables."""
    uri = os.environ.get("MLFLOW_TRACKING_URI", "")
    return {"MLFLOW_TRACKING_URI": uri} if uri and "@" not in urlsplit(uri).netloc and "?" not in uri else {}

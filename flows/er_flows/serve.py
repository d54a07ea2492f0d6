"""All that a schedule needs on one machine: the Prefect server, its workers, and MLflow's pages."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from subprocess import Popen

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.project.registry import open_store
from er_core.project.status import Schedule
from er_core.project.tracking.addresses import served_address_file
from er_core.project.tracking.mlflow_ui import mlflow_ui
from er_core.runtime.files import write_file
from er_core.runtime.privacy import switch_telemetry_off
from er_core.runtime.servers import Server, child_process
from er_flows.launch import address_file, own_server, prefect_home

log = logging.getLogger("er_core.flow")

WORKER = {"PREFECT_WORKER_HEARTBEAT_SECONDS": "10", "PREFECT_WORKER_QUERY_SECONDS": "2"}
SECONDS_BETWEEN_CHECKS = 2


@dataclass(frozen=True)
class Service:
    """`mlflow` is None where `MLFLOW_TRACKING_URI` names a store that is not the project's."""

    project: Project
    prefect: Server
    mlflow: Server | None
    pools: list[str]

    def keep_running(self, lookups: Server | None = None) -> None:
        """Start the workers, and start one again whenever it dies. This returns only by an exception."""
        from er_flows.backlog import mark_runs_crashed

        running: dict[str, Popen[bytes]] = {}
        with ExitStack() as stacks:
            workers = {pool: stacks.enter_context(ExitStack()) for pool in self.pools}
            while True:
                for server in filter(None, (self.prefect, self.mlflow, lookups)):
                    if server.process.poll() is not None:
                        raise OSError(f"The server at {server.url} has stopped. Its log is {server.log}.")
                for pool, worker in workers.items():
                    file = prefect_home(self.project) / f"worker-{pool}.log"
                    if pool in running and running[pool].poll() is not None:
                        log.warning("The worker of the pool %s died, and is started again. Its log is %s.", pool, file)
                        worker.close()
                        del running[pool]
                    if pool not in running:
                        mark_runs_crashed(pool)
                        running[pool] = worker.enter_context(child_process(["er_flows.worker", pool], file, WORKER))
                time.sleep(SECONDS_BETWEEN_CHECKS)


@contextmanager
def served(
    project: Project, cron: tuple[str, str], gpu: bool, port: int | None, mlflow_port: int | None
) -> Iterator[Service]:
    """Start the servers and register the `cron` expression, in its time zone. `gpu` gives the GPU pool a worker."""
    if project.is_locked("serve"):
        raise UserError(f"{project.root} is being served already. Stop that `er serve` first.")
    switch_telemetry_off()
    with ExitStack() as running:
        running.enter_context(project.locked("serve"))
        for file in (address_file(project), served_address_file(project)):
            file.unlink(missing_ok=True)
        prefect, mlflow = running.enter_context(own_server(project, port, lasting=True)), None
        schedule = Schedule.starting(*cron)  # only now may Prefect be imported
        if not os.environ.get("MLFLOW_TRACKING_URI"):
            open_store(project)  # two processes must not both create it
            mlflow = running.enter_context(mlflow_ui(project, mlflow_port))
            write_file(served_address_file(project), mlflow.url)

        from er_flows.deploy import deploy

        prefect.wait_until_up("/api/health")
        deploy(project, schedule, "cpu", "gpu", own_workers=True)
        write_file(address_file(project), prefect.url)
        yield Service(project, prefect, mlflow, ["gpu", "cpu"] if gpu else ["cpu"])

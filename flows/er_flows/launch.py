"""Connect to the Prefect server that `PREFECT_API_URL` names, or else to one of the project's own.

Prefect reads its settings as it is imported, so all this is for a process that has not imported it yet.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from er_core.project.folder import Project
from er_core.project.registry import open_store
from er_core.runtime.privacy import switch_telemetry_off
from er_core.runtime.progress import bar
from er_core.runtime.servers import HOST, Server, login, serving

log = logging.getLogger("er_core.flow")

SERVER = {
    # Relative to the server's folder, because Prefect expands `$` in a path.
    "PREFECT_HOME": ".",
    "PREFECT_SERVER_DATABASE_CONNECTION_URL": "sqlite+aiosqlite:///prefect.db",
    "PREFECT_SERVER_DATABASE_TIMEOUT": "60",  # the stages keep every core busy
    "PREFECT_SERVER_UI_STATIC_DIRECTORY": "pages",
    "PREFECT_SERVER_UI_API_URL": "/api",
}
# A server for one run needs no UI, schedules or blocks. It writes its tasks in batches, and the last as it stops.
# Prefect rounds the interval down, so one under a second would keep a core busy.
FOR_ONE_RUN = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "5",
}


def prefect_home(project: Project) -> Path:
    return project["tracking"].resolve() / "prefect"


def password_file(project: Project) -> Path:
    return prefect_home(project) / "password"


def address_file(project: Project) -> Path:
    """The file with the URL of `er serve`'s server. It is valid only while the `serve` lock is held."""
    return prefect_home(project) / "address"


@contextmanager
def own_server(project: Project, port: int | None = None, lasting: bool = False) -> Iterator[Server]:
    """Start the project's server, and point this process and its children at it. It is not up yet on entry."""
    log.info("Starting Prefect")
    with project.locked("prefect"):
        home = prefect_home(project)
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        password = login(password_file(project))
        variables = SERVER | {"PREFECT_SERVER_API_AUTH_STRING": password} | ({} if lasting else FOR_ONE_RUN)
        with serving("prefect.server.api.server:create_app", home / "server.log", variables, port) as server:
            _connect(project, server.url)
            yield server


def run_flow(project: Project) -> str | None:
    """Return the id of the MLflow run, if there was a new one."""
    switch_telemetry_off()
    with ExitStack() as running:
        server = None
        if not os.environ.get("PREFECT_API_URL"):
            if project.is_locked("serve") and address_file(project).exists():
                _connect(project, address_file(project).read_text(encoding="utf-8"))
            else:
                server = running.enter_context(own_server(project))
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")

        with bar("Waiting for Prefect"):
            from prefect.events.worker import EventsWorker
            from prefect.logging.handlers import APILogWorker

            from er_flows.pipeline import resolve_entities

            if server:
                open_store(project)  # the run needs MLflow at its end, and this process would now only wait
                server.wait_until_up("/api/health")
            check_connection()
        # What Prefect sends in the background must arrive before the server stops.
        running.callback(EventsWorker.drain_all)
        running.callback(APILogWorker.drain_all)
        return resolve_entities(str(project.root.resolve()))


def check_connection() -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        try:
            client.read_work_pools(limit=1)
        except Exception as error:  # Prefect passes on those of whichever HTTP library it uses
            raise OSError(
                f"The Prefect server does not answer ({type(error).__name__}). "
                "Check PREFECT_API_URL, and PREFECT_API_AUTH_STRING or PREFECT_API_KEY."
            ) from None


def _connect(project: Project, url: str) -> None:
    os.environ.update(
        PREFECT_HOME=str(prefect_home(project)),
        PREFECT_API_URL=f"{url}/api",
        PREFECT_API_AUTH_STRING=login(password_file(project)),
        no_proxy=",".join(filter(None, [HOST, os.environ.get("no_proxy", os.environ.get("NO_PROXY"))])),
    )

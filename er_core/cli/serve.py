"""`er serve`."""

import shutil
import signal
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from er_core.cli.deploy import add_schedule, cron_from
from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.runtime.servers import Server, serving


def add_arguments(parser: ArgumentParser) -> None:
    add_schedule(parser)
    add = parser.add_argument
    add("--gpu-worker", action=BooleanOptionalAction, help="start one (default: if nvidia-smi is installed)")
    add("--port", metavar="N", type=int, help="Prefect's port, on 127.0.0.1 (default: any that is free)")
    add("--mlflow-port", metavar="N", type=int, help="MLflow's port")
    add("--lookup-port", metavar="N", type=int, help="also serve lookups, as `er lookup --port` does")


def run(args: Namespace) -> None:
    from er_core.project.settings import open_settings
    from er_core.project.status import health
    from er_core.project.tracking.mlflow_ui import runs_page
    from er_flows.launch import password_file
    from er_flows.serve import served

    project = args.project
    if not (cron := cron_from(args, project)):
        raise UserError('Say when to run, as in --cron "0 2 * * *" for every night at two.')
    gpu = bool(shutil.which("nvidia-smi")) if args.gpu_worker is None else args.gpu_worker
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        served(project, cron, gpu, args.port, args.mlflow_port) as service,
        nullcontext() if args.lookup_port is None else _lookups(project, args.lookup_port) as lookups,
    ):
        print(f"Prefect is at {service.prefect.url}, with the password in {password_file(project)}")
        page = service.mlflow and runs_page(project, service.mlflow, open_settings(project).params.tracking.name)
        own = page and f"{page} with the password in {project['password'].resolve()}"
        print(f"MLflow is at {own or 'MLFLOW_TRACKING_URI'}")
        print(*health(project)[1], "Ctrl-C stops it.", sep="\n", flush=True)
        service.keep_running(lookups)
    print("Stopped.")


@contextmanager
def _lookups(project: Project, port: int) -> Iterator[Server]:
    from er_core.cli.lookup import ONE_THREAD, addresses, token_of
    from er_core.lookup.service import web_app

    token, place = token_of(project)
    variables = {web_app.TOKEN: token, web_app.FOLDER: str(project.root.resolve()), **ONE_THREAD}
    with serving(f"{web_app.__name__}:from_environment", project["tracking"] / "lookup.log", variables, port) as server:
        server.wait_until_up("/openapi.json")
        print(addresses(server.url, place))
        yield server

"""`er serve`."""

import shutil
import signal
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import suppress

from er_core.cli.deploy import add_schedule, cron_from
from er_core.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    add_schedule(parser)
    add = parser.add_argument
    add("--gpu-worker", action=BooleanOptionalAction, help="start one (default: if nvidia-smi is installed)")
    add("--port", metavar="N", type=int, help="Prefect's port, on 127.0.0.1 (default: any that is free)")
    add("--mlflow-port", metavar="N", type=int, help="MLflow's port")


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
    with suppress(KeyboardInterrupt), served(project, cron, gpu, args.port, args.mlflow_port) as service:
        print(f"Prefect is at {service.prefect.url}, with the password in {password_file(project)}")
        page = service.mlflow and runs_page(project, service.mlflow, open_settings(project).params.tracking.name)
        own = page and f"{page} with the password in {project['password'].resolve()}"
        print(f"MLflow is at {own or 'MLFLOW_TRACKING_URI'}")
        print(*health(project)[1], "Ctrl-C stops it.", sep="\n", flush=True)
        service.keep_running()
    print("Stopped.")

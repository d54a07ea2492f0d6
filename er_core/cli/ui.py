"""`er ui`."""

import sys
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from er_core.cli.arguments import RUN_HELP, add_project


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("runs", metavar="RUN", nargs="*", help=f"{RUN_HELP}. Several are compared (default: list all)")
    parser.add_argument("--port", type=int, help="the port, on 127.0.0.1 (default: any that is free)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: Namespace) -> None:
    from er_core.project.tracking.addresses import experiment_page, page_of
    from er_core.project.tracking.archive import find_tracked, last_tracked
    from er_core.project.tracking.mlflow_ui import mlflow_ui, runs_page
    from er_core.runtime.servers import login

    project, show = args.project, (lambda page: None) if args.no_browser else webbrowser.open
    runs = [find_tracked(project, given) for given in args.runs]
    if (latest := runs[-1] if runs else last_tracked(project)) and latest.server and not args.port:
        page = page_of(latest.server, runs) if runs else experiment_page(latest.server, latest.experiment_id)
        print(f"MLflow is at {page}")
        show(page)
        return
    with mlflow_ui(project, args.port) as server, suppress(KeyboardInterrupt):
        page, file = page_of(server.url, runs) if runs else runs_page(project, server), project["password"].resolve()
        print(f"MLflow is at {page}\nIts password is in {file}")
        if sys.stdout.isatty():  # a log file may be read by others
            print("Sign in as {}, with {}".format(*login(file).partition(":")[::2]))
        print("Ctrl-C stops it.", flush=True)
        show(page)
        server.process.wait()

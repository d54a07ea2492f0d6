"""`er ui`."""

from argparse import ArgumentParser, Namespace

from er_core.cli.arguments import add_project


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("--port", type=int, help="the port, on 127.0.0.1 (default: any that is free)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: Namespace) -> None:
    import contextlib
    import sys
    import webbrowser

    from er_core.project.tracking.mlflow_ui import mlflow_ui
    from er_core.runtime.servers import login

    with mlflow_ui(args.project, args.port) as server, contextlib.suppress(KeyboardInterrupt):
        file = args.project["password"].resolve()
        print(f"MLflow is at {server.url}, with the password in {file}")
        if sys.stdout.isatty():  # a log file may be read by others
            print("Sign in as {}, with {}".format(*login(file).partition(":")[::2]))
        print("Ctrl-C stops it.", flush=True)
        if not args.no_browser:
            webbrowser.open(server.url)
        server.process.wait()

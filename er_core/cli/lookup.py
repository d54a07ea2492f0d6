"""`er lookup`: find the entities of new records, and change nothing."""

import os
import re
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from er_core.cli.arguments import add_project
from er_core.cli.matching import READING
from er_core.errors import UserError
from er_core.project.folder import Project

ONE_THREAD = {"POLARS_MAX_THREADS": "1"}
"""For the service. Handing a few values to another thread takes longer than the work does."""


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)
    add = parser.add_argument
    add("new", metavar="NEW", nargs="?", type=Path, help="a table of records, with any of the project's columns")
    add("-o", "--output", metavar="OUT", type=Path, help="where to write id,entity,probability: .csv, .xlsx, .parquet")
    add("--port", metavar="N", type=int, help="serve lookups over HTTP, on 127.0.0.1; 0 for any port that is free")
    reading = parser.add_argument_group("reading", "These are worked out from NEW where they are not given.")
    for option, (metavar, meaning) in READING.items():
        reading.add_argument(f"--{option}", metavar=metavar, type=int if option == "header" else str, help=meaning)


def run(args: Namespace) -> None:
    if args.port is not None and not (args.new or args.output):
        _serve(args.project, args.port)
    elif args.port is None and args.new and args.output:
        _look_up_file(args)
    else:
        raise UserError(
            "Give a table and a file for the answers, as in `er lookup DIR new.csv -o found.csv`, or --port."
        )


def token_of(project: Project) -> tuple[str, str]:
    """The service's token, and the place that holds it."""
    from er_core.lookup.service.web_app import TOKEN
    from er_core.runtime.servers import secret

    file = project["lookup_token"]
    if given := os.environ.get(TOKEN):
        token, place = given, f"${TOKEN}"
    elif project.exists() and project.is_writable():
        file.parent.mkdir(exist_ok=True)
        token, place = secret(file), str(file.resolve())
    else:
        raise UserError(f"{project.root} is read-only or no project, so it cannot keep a token. Set {TOKEN} to one.")
    if not re.fullmatch(r"[\w-]{16,}", token, re.ASCII):
        raise UserError(f"The token in {place} must be at least 16 letters, digits, - or _. Choose another.")
    return token, place


def addresses(url: str, place: str) -> str:
    """The token itself is not shown, since others may read a log."""
    return f"Lookups are at {url}/lookup, with the token in {place}\nOpenRefine's address is {url}/reconcile/TOKEN"


def _serve(project: Project, port: int) -> None:
    os.environ.update(ONE_THREAD)
    import uvicorn

    from er_core.lookup.service.web_app import lookup_app
    from er_core.project_api import open_project
    from er_core.runtime.servers import HOST, listening

    open_project(project.root).finder()  # so that a mistake is reported here, and not to each client
    token, place = token_of(project)
    config = uvicorn.Config(lookup_app(project.root.absolute(), token), access_log=False, log_level="warning")
    with listening(port) as listener, suppress(KeyboardInterrupt):
        print(addresses(f"http://{HOST}:{listener.getsockname()[1]}", place), "Ctrl-C stops it.", sep="\n", flush=True)
        uvicorn.Server(config).run([listener])


def _look_up_file(args: Namespace) -> None:
    from er_core.project_api import open_project
    from er_core.publish.exports import write_table
    from er_core.read.options import ReadOptions

    if args.output.is_dir() or args.output.resolve() == args.new.resolve() or args.project.holds(args.output):
        raise UserError(f"{args.output} is a folder, NEW itself or one of the project's own files. Name another file.")
    options = ReadOptions(**{option: getattr(args, option) for option in READING})
    found = open_project(args.project.root).lookup_table(args.new, options)
    write_table(found, args.output)
    print(f"{found['entity'].count():,} of {len(found):,} records match an entity. The answers are in {args.output}")

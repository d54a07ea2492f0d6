"""`er rebuild`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from er_core.cli.arguments import RUN_HELP, add_project
from er_core.project.folder import Project


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("run", metavar="RUN", help=RUN_HELP)
    parser.add_argument("-o", "--output", metavar="NEW", type=Path, required=True, help="a new folder for the result")


def run(args: Namespace) -> None:
    from er_core.cli.summary import update_results
    from er_core.project.tracking.archive import restore

    project, target = args.project, Project(args.output)
    project.check_exists()
    if not restore(project, args.run, target):
        print("That run was made by another version of er's code, so this result may differ from it.")
    update_results(target)

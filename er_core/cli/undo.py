"""`er undo`: take back a merge or a split."""

from argparse import ArgumentParser, Namespace

from er_core.cli.arguments import add_project


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("number", metavar="N", type=int, nargs="?", help="the decision's number (default: the last)")


def run(args: Namespace) -> None:
    from er_core.label.entities.project_entities import ProjectEntities

    print(ProjectEntities(args.project).undo(args.number))

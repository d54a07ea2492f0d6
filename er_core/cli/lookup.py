"""`er lookup`: find the entities of new records, and change nothing."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from er_core.cli.arguments import add_project
from er_core.cli.matching import READING
from er_core.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)
    add = parser.add_argument
    add("new", metavar="NEW", nargs="?", type=Path, help="a table of records, with any of the project's columns")
    add("-o", "--output", metavar="OUT", type=Path, help="where to write id,entity,probability: .csv, .xlsx, .parquet")
    reading = parser.add_argument_group("reading", "These are worked out from NEW where they are not given.")
    for option, (metavar, meaning) in READING.items():
        reading.add_argument(f"--{option}", metavar=metavar, type=int if option == "header" else str, help=meaning)


def run(args: Namespace) -> None:
    if not (args.new and args.output):
        raise UserError(
            "Give a table of records and a file for the answers, as in `er lookup DIR new.csv -o found.csv`."
        )
    _look_up_file(args)


def _look_up_file(args: Namespace) -> None:
    from er_core.lookup.opened_project import open_project
    from er_core.publish.exports import write_table
    from er_core.read.options import ReadOptions

    if args.output.is_dir() or args.output.resolve() == args.new.resolve() or args.project.holds(args.output):
        raise UserError(f"{args.output} is a folder, NEW itself or one of the project's own files. Name another file.")
    options = ReadOptions(**{option: getattr(args, option) for option in READING})
    found = open_project(args.project.root).lookup_table(args.new, options)
    write_table(found, args.output)
    print(f"{found['entity'].count():,} of {len(found):,} records match an entity. The answers are in {args.output}")

"""`er sample`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from er_core.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder")


def run(args: Namespace) -> None:
    from er_core.synthetic import write_sample

    if args.folder.exists() and (args.folder.is_file() or any(args.folder.iterdir())):
        raise UserError(f"{args.folder} is not empty. Name a new folder.")
    write_sample(args.folder)
    print(f"Wrote {', '.join(sorted(file.name for file in args.folder.iterdir()))} in {args.folder}.")

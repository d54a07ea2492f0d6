"""`er sample`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from er_core.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder")
    parser.add_argument("--tables", type=int, choices=(2, 3), default=2, help="3 adds a web shop to a CRM and billing")


def run(args: Namespace) -> None:
    from er_core.read.tasks import save_task
    from er_core.synthetic.demo import three_systems, write_sample

    if args.folder.exists() and (args.folder.is_file() or any(args.folder.iterdir())):
        raise UserError(f"{args.folder} is not empty. Name a new folder.")
    if args.tables == 3:
        save_task(three_systems(), args.folder)
    else:
        write_sample(args.folder)
    files = sorted(file.relative_to(args.folder).as_posix() for file in args.folder.rglob("*.*"))
    print(f"Wrote {', '.join(files)} in {args.folder}.")

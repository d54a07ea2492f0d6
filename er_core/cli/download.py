"""`er download`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from er_core.research.papers.download import ELSEWHERE, HOME, PUBLIC, download


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="gets a folder for each set; one that is there is left alone")
    add("--sets", metavar="NAME", nargs="+", choices=PUBLIC, default=list(PUBLIC), help="default: all of %(choices)s")
    add("--mirror", metavar="URL", default=HOME, help="a copy of %(default)s")


def run(args: Namespace) -> int:
    failed = download(args.folder, args.sets, args.mirror)
    print(f"In {args.folder}: {', '.join(name for name in args.sets if name not in failed) or 'nothing'}")
    for name, cause in failed.items():
        print(f"Could not download {name}: {cause}")
    for name, origin in ELSEWHERE.items():
        if not (args.folder / name).exists():
            print(f"Not published in this layout: {name} ({origin})")
    return 1 if failed else 0

"""`er link`."""

from argparse import ArgumentParser, Namespace

from er_core.cli.matching import add_options, match


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("left", help="a table: CSV, Excel, Parquet or JSON")
    parser.add_argument("right", help="the table to link it to")
    add_options(parser, ("left", "right"))
    cardinality = parser.add_mutually_exclusive_group()
    for name, meaning in {
        "one-to-one": "no record gets two links",
        "many-to-one": "no left record gets two links",
        "one-to-many": "no right record gets two links",
        "many-to-many": "any record may get several links",
    }.items():
        cardinality.add_argument(f"--{name}", dest="cardinality", action="store_const", const=name, help=meaning)


def run(args: Namespace) -> None:
    match(args, [args.left, args.right, *args.more], "link")

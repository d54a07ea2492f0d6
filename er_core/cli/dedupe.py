"""`er dedupe`."""

from argparse import ArgumentParser, Namespace

from er_core.cli.matching import add_options, match


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", help="a table: CSV, Excel, Parquet or JSON")
    add_options(parser, ())


def run(args: Namespace) -> None:
    match(args, [args.table, *args.more], "dedupe")

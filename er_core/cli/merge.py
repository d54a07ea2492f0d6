"""`er merge`: the entities of these records are one."""

from argparse import ArgumentParser, Namespace

from er_core.cli.deciding import add_options, decide


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser, "the id of a record of each entity")


def run(args: Namespace) -> None:
    from er_core.label.entities.intents import merge_intent

    decide(args, merge_intent)

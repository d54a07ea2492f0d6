"""`er split`: these records leave their entity, together."""

from argparse import ArgumentParser, Namespace

from er_core.cli.deciding import add_options, decide


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser, "the ids of the records that leave")


def run(args: Namespace) -> None:
    from er_core.label.entities.intents import split_intent

    decide(args, split_intent)

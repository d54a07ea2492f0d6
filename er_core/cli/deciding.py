"""What `er merge` and `er split` share."""

import shlex
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from er_core.cli.arguments import add_project

if TYPE_CHECKING:
    from er_core.label.entities.project_entities import IntentOf


def add_options(parser: ArgumentParser, ids: str) -> None:
    add_project(parser)
    parser.add_argument("ids", metavar="ID", nargs="+", help=f"{ids}; left:ID or right:ID if two tables share it")
    parser.add_argument("--by", metavar="NAME", help="who decided (default: your login name)")


def decide(args: Namespace, intent_of: "IntentOf") -> None:
    from er_core.label.entities.project_entities import ProjectEntities

    print(change := ProjectEntities(args.project).decide(intent_of, args.ids, args.by))
    print(f"To take it back: {shlex.join(['er', 'undo', str(args.project.root), str(change.decision.number)])}")

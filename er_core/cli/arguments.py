"""Arguments that several commands take."""

from argparse import ArgumentParser
from pathlib import Path

from er_core.project.folder import Project

RUN_HELP = "the number that starts a tracked run's name, or the start of its MLflow id"


def add_project(parser: ArgumentParser) -> None:
    """Add DIR, which is parsed into `args.project`, a `Project`."""
    parser.add_argument("project", metavar="DIR", type=lambda text: Project(Path(text)), help="the project folder")

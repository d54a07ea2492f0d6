"""`er stage`, the command of every stage in dvc.yaml."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from er_core.pipeline.table import STAGES
from er_core.project.code_link import check_code_link
from er_core.project.folder import Project
from er_core.project.scaffold import CODE
from er_core.runtime.digests import code_version
from er_core.runtime.files import write_file
from er_core.runtime.progress import bar


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("stage", choices=[CODE, *STAGES], help="runs on the project in the current folder")


def run(args: Namespace) -> None:
    project = Project(Path())
    check_code_link(project)
    if args.stage == CODE and project.exists():
        write_file(project[CODE], code_version() + "\n")
        return

    from er_core.project.driver import Driver
    from er_core.project.gates import check_tables
    from er_core.project.settings import open_settings

    driver = Driver(project, open_settings(project).params, gated=True)
    if args.stage == "validate":
        with bar("Checking the tables"):
            check_tables(project, driver)
    driver.run(STAGES[args.stage])

"""`er accept`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from er_core.cli.arguments import add_project
from er_core.project.folder import Project
from er_core.project.tracking.timing import Timing

if TYPE_CHECKING:
    from er_core.params import Params


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)


def run(args: Namespace) -> None:
    """Publish the snapshots that the gate refused. The source files are not read again."""
    from er_core.cli.summary import print_summary
    from er_core.cli.tracked import print_tracked
    from er_core.project.refusal import standing_refusal
    from er_core.project.settings import open_settings
    from er_core.project.status import last_run, recorded
    from er_core.project.tracking.archive import archived
    from er_core.project.tracking.runs import track

    project = args.project
    params = open_settings(project).params
    with project.locked():
        if not standing_refusal(project):
            print("There is nothing to accept: no gate has refused the project's tables or result.")
            return
        # A project that only `dvc repro` drives has no use for MLflow.
        tracked = bool(archived(project) or ((last := last_run(project)) and last.flow_run))
        with recorded(project):
            timing = _publish(project, params)
            print("Accepted. Later runs are checked against this one.")
            print_summary(project, params)
            if tracked:
                print_tracked(project, new=bool(track(project, params, timing, {"mlflow.source.name": "er accept"})))


def _publish(project: Project, params: "Params") -> Timing:
    from er_core.pipeline.table import leading_to
    from er_core.project.driver import Driver
    from er_core.project.expectations import check_expectations, draft_expectations
    from er_core.project.refusal import lift_refusal
    from er_core.project.snapshots import load_tables
    from er_core.project.watched_columns import watched_columns

    timing, tables, watched = Timing(), load_tables(project, params.tables), watched_columns(project, params)
    draft_expectations(project, tables, redraft=True, watched=watched)
    check_expectations(project, tables, params.columns.types, watched)
    lift_refusal(project)
    for stage in leading_to("publish"):
        if not (driver := Driver(project, params)).is_current(stage):
            with timing.stage(stage.name):
                driver.run(stage)
    return timing

"""The lines that say where MLflow has a run."""

import shlex

from er_core.project.folder import Project
from er_core.project.registry import local_uri, tracking_uri
from er_core.project.tracking.addresses import page_of, server_with
from er_core.project.tracking.archive import last_tracked


def print_tracked(project: Project, new: bool) -> None:
    """Name the latest run, which was logged just now if it is `new`, and say how to open it and compare it."""
    if not (run := last_tracked(project)):
        return
    folder = shlex.quote(str(project.root))
    if server := server_with(project, run):
        where = page_of(server, [run])
    elif tracking_uri(project) == local_uri(project):
        where = f"er ui {folder} {run.number}"
    else:
        where = "the MLflow store that MLFLOW_TRACKING_URI names"
    heading = "Tracked in MLflow as" if new else "Nothing has changed since the run"
    print(f'{heading} "{run.name}", with the id {run.id}.\n  Open     {where}')
    if run.number > 1:
        print(f"  Compare  er diff {folder} {run.number - 1} {run.number}")

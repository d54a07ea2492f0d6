"""The addresses of MLflow's pages."""

import json
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlencode

from er_core.project.folder import Project
from er_core.project.tracking.archive import TrackedRun
from er_core.project.tracking.saved_view import VIEW

# MLflow's pages start in their mode for tracing language models, which has no runs.
_MODE = {"workflowType": "machine_learning"}


def experiment_page(server: str, experiment_id: str) -> str:
    return f"{server}/#/experiments/{experiment_id}/runs?{urlencode(_MODE | {'viewStateShareKey': VIEW})}"


def page_of(server: str, runs: Sequence[TrackedRun]) -> str:
    """One run's page, or the page that compares several."""
    if len(runs) == 1:
        return f"{server}/#/experiments/{runs[0].experiment_id}/runs/{runs[0].id}?{urlencode(_MODE)}"
    ids = {"runs": [run.id for run in runs], "experiments": sorted({run.experiment_id for run in runs})}
    query = {key: json.dumps(values, separators=(",", ":")) for key, values in ids.items()}
    return f"{server}/#/compare-runs?{urlencode(query | _MODE)}"


def served_address_file(project: Project) -> Path:
    """The file with the URL of `er serve`'s MLflow. It is valid only while the `serve` lock is held."""
    return project["tracking"] / "address"


def server_with(project: Project, run: TrackedRun) -> str | None:
    """The address of a running server that shows this run."""
    file = served_address_file(project)
    return run.server or (file.read_text(encoding="utf-8") if project.is_locked("serve") and file.exists() else None)

"""Log a project's published results to MLflow: its own store, or the server that `MLFLOW_TRACKING_URI` names."""

import json
import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import polars as pl

from er_core.params import Params
from er_core.pipeline.table import INPUTS
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.registry import local_uri, mlflow_client, tracking_uri
from er_core.project.relocation import artifacts_uri
from er_core.project.tracking.archive import archive
from er_core.project.tracking.champion import register
from er_core.runtime.digests import code_version, digest, digest_text
from er_core.runtime.files import write_file

log = logging.getLogger(__name__)


def track(project: Project, params: Params) -> str | None:
    """Log the results and return the run's id, or None if these results were the last that were logged."""
    uri, last = tracking_uri(project), project["tracking"] / "last-run"
    files = {name: project[name] for name in INPUTS} | {"labels": project["publish"] / "labels.csv"}
    versions = {f"version.{name}": digest(file) for name, file in files.items()} | {"version.code": code_version()}
    this = digest_text(repr((uri, versions, params, digest(project["publish"]))))
    if last.exists() and last.read_text(encoding="utf-8") == this:
        return None
    log.info("Tracking the run in MLflow")
    with mlflow_client(project, f"The results are in {project['publish']}, but MLflow did not take the run") as client:
        run_id = _log_run(client, project, params, uri, versions)
    write_file(last, this)
    return run_id


def _log_run(client: Any, project: Project, params: Params, uri: str, versions: dict[str, str]) -> str:
    import mlflow
    from mlflow.entities import Param

    # The client, unlike `start_run`, does not tag a run with the user's name and the git remote.
    run_id = client.create_run(experiment_of(client, project, own=uri == local_uri(project))).info.run_id
    with mlflow.start_run(run_id):
        archive(project, run_id)
        settings = dict(_flat(params.model_dump())) | versions
        client.log_batch(run_id, list(_metrics(project)), [Param(key, str(value)) for key, value in settings.items()])
        # A report holds records, and a model holds their words or the hashes of some.
        if not (params.tracking.send_data or urlsplit(uri).scheme == "sqlite"):
            log.info("The server got no report and no model to register. `tracking.send_data: true` sends them.")
            return run_id
        client.log_artifact(run_id, str(project["publish"] / "report.html"))
        if not params.model:
            register(client, Driver(project, params), _log_model(project, params))
    return run_id


def experiment_of(client: Any, project: Project, own: bool) -> str:
    name = project.root.resolve().name
    found = client.get_experiment_by_name(name)
    return found.experiment_id if found else client.create_experiment(name, artifacts_uri(project) if own else None)


def _flat(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys. Column names stay values, since MLflow allows few characters in a key."""
    for key, value in settings.items():
        if isinstance(value, dict) and key not in ("types", "golden"):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _metrics(project: Project) -> Iterator[Any]:
    """The learning curve by round. The final figures are its last step."""
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    points = pl.read_csv((project["publish"] / "plots" / "learning.csv").read_bytes()).to_dicts()
    points[-1] |= json.loads((project["publish"] / "metrics.json").read_bytes())
    # A large project's curve skips rounds, but each still has its step.
    sizes = (
        pl.read_csv((project["publish"] / "labels.csv").read_bytes(), columns=["round"])["round"].sort().unique_counts()
    )
    measured = {point["round"] for point in points}
    points += [{"round": n, "labels": count} for n, count in enumerate(sizes.cum_sum(), 1) if n not in measured]
    for point in points:
        step = point.pop("round")
        yield from (Metric(name, value, now, step) for name, value in point.items() if value is not None)


def _log_model(project: Project, params: Params) -> Any:
    import mlflow.pyfunc

    return mlflow.pyfunc.log_model(
        name="model",
        python_model=str(Path(__file__).with_name("pyfunc.py")),
        artifacts={"model": (project["publish"] / "model").resolve().as_uri()},
        model_config={
            "matcher": params.matcher,
            "tables": {side: {"id": file.id} for side, file in params.tables.items()},
            **params.model_dump(include={"block", "rules", "resolve"}),
        },
        # Naming `er` here would have MLflow install whatever an index holds under that name.
        pip_requirements=[],
    )

"""Log a project's published results to MLflow: its own store, or the server that `MLFLOW_TRACKING_URI` names."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from er_core.params import Params
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.provenance import Provenance, changes
from er_core.project.refusal import standing_warnings
from er_core.project.registry import mlflow_client, server_address, tracking_uri
from er_core.project.tracking.archive import TrackedRun, archive, entities_in, last_tracked, note_tracked
from er_core.project.tracking.champion import register
from er_core.project.tracking.experiments import Destination, destination_of, unless_missing
from er_core.project.tracking.run_entries import run_datasets, run_metrics, run_name, run_params, run_tags
from er_core.project.tracking.run_plots import images
from er_core.project.tracking.timing import Timing
from er_core.runtime.digests import digest, digest_text

log = logging.getLogger(__name__)


def track(
    project: Project, params: Params, timing: Timing | None = None, tags: Mapping[str, str | None] = {}
) -> str | None:
    """Log the results and return the run's id, or None if these results were the last logged, and MLflow has them."""
    trouble = f"The results are in {project['publish']}, but MLflow did not take the run"
    driver, last = Driver(project, params), last_tracked(project)
    made = Provenance.of(project, driver)
    fingerprint = digest_text(repr((tracking_uri(project), made, digest(project["publish"]))))
    with mlflow_client(project, trouble) as client:
        known = last and last.fingerprint == fingerprint and unless_missing(client.get_run, last.id)
        if known and known.info.lifecycle_stage == "active":
            return None
        log.info("Tracking the run in MLflow")
        destination, timing = destination_of(client, project, params.tracking.name), timing or Timing()
        number, changed = (last.number + 1, changes(last.provenance, made)) if last else (1, None)
        name, tags = (
            run_name(number, changed),
            run_tags(
                number,
                params,
                changed,
                {
                    "warnings": standing_warnings(project),
                    "confidence": driver.fetch("evaluate").verdict.confidence,
                    **tags,
                },
            ),
        )
        # The client, unlike `start_run`, does not tag a run with the user's name and the git remote.
        run_id = client.create_run(destination.experiment_id, int(timing.started * 1000), tags, name).info.run_id
        _fill_run(client, driver, run_id, destination, made, timing)
    figures, server = dict(driver.fetch("evaluate").metrics), server_address(project)
    note_tracked(
        project, TrackedRun(run_id, number, name, destination.experiment_id, server, fingerprint, made, figures)
    )
    return run_id


def _fill_run(
    client: Any, driver: Driver, run_id: str, destination: Destination, made: Provenance, timing: Timing
) -> None:
    import mlflow

    project, params, evaluation = driver.project, driver.params, driver.fetch("evaluate")
    with mlflow.start_run(run_id):
        archive(project, driver, run_id)
        final, rest = run_metrics(evaluation.curve, evaluation.metrics, timing)
        # MLflow's comparison starts with the first figure that it was given.
        client.log_batch(run_id, sorted([*rest, *final], key=lambda metric: metric.key != "f1"), list(run_params(made)))
        client.log_inputs(run_id, list(run_datasets(params, made)))
        _log_images(client, run_id, evaluation, entities_in(project["runs"] / run_id)["entity"])
        # A report holds records, and a model holds their words or the hashes of some.
        if not (params.tracking.send_data or urlsplit(tracking_uri(project)).scheme == "sqlite"):
            log.info("The server got no report and no model to register. `tracking.send_data: true` sends them.")
            return
        client.log_artifact(run_id, str(project["publish"] / "report.html"))
        if not params.model:
            register(client, driver, destination, _log_model(client, project, params, run_id, final))


def _log_images(client: Any, run_id: str, evaluation: Any, entities: Any) -> None:
    """A server may take figures from a machine that has no right, or no library, to write to its artifact store."""
    for name, pixels in images(evaluation.curve, evaluation.scores, entities):
        try:
            client.log_image(run_id, pixels, f"{name.replace(' ', '-')}.png")  # for the page that compares runs
            client.log_image(run_id, pixels, key=name, step=0, synchronous=True)  # for the charts of all runs
        except Exception as error:  # each kind of store raises its own
            log.warning("MLflow's artifact store did not take the plots (%s).", type(error).__name__)
            return


def _log_model(client: Any, project: Project, params: Params, run_id: str, final: list[Any]) -> Any:
    import mlflow.pyfunc
    from mlflow.entities import Metric

    options = {
        "matcher": params.matcher,
        "tables": {name: {"id": file.id} for name, file in params.tables.items()},
        **params.model_dump(include={"task", "duplicate_free", "block", "rules", "resolve"}),
    }
    with TemporaryDirectory() as folder:
        # As a `model_config`, these would be logged among the run's settings a second time.
        (file := Path(folder, "options.json")).write_text(json.dumps(options), encoding="utf-8")
        logged = mlflow.pyfunc.log_model(
            name="model",
            python_model=str(Path(__file__).with_name("pyfunc.py")),
            artifacts={"model": (project["publish"] / "model").resolve().as_uri(), "options": file.as_uri()},
            # Naming `er` here would have MLflow install whatever an index holds under that name.
            pip_requirements=[],
            step=max(metric.step for metric in final),  # the model is given the run's figures of this step
        )
    client.log_batch(run_id, [Metric(m.key, m.value, m.timestamp, m.step, model_id=logged.model_id) for m in final])
    return logged

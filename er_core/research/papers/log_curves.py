"""The experiments in MLflow: a run for each curve, with the labels as its steps, so that they can be compared."""

import time
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from er_core.project.folder import Project
from er_core.research.papers.plan import Run
from er_core.research.papers.results import results
from er_core.research.studies import open_experiment
from er_core.runtime.digests import digest_text

CURVE = ("target", "method", "ranker", "network", "seed")
METRICS = ("precision", "recall", "f1", "valid_f1", "fp", "tp", "fn", "tn", "training", "scoring", "cpu_seconds")


def track(folder: Path, runs: Sequence[Run]) -> None:
    """Log the runs' results, unless they are logged already. Results of an earlier version of a run are deleted."""
    client, experiment = open_experiment(Project(folder))
    from mlflow.entities import Metric, Param

    for run in runs:
        rows = results(folder, [run]).drop_nulls("target")
        curves = {digest_text(curve.write_json()): curve for curve in rows.partition_by(*CURVE)}
        for logged in client.search_runs([experiment], f"tags.stage = '{run.name}'"):
            if logged.info.status != "FINISHED" or curves.pop(logged.data.tags["digest"], None) is None:
                client.delete_run(logged.info.run_id)
        for digest, curve in curves.items():
            about = {key: curve[key][0] for key in CURVE if curve[key][0] is not None}
            name, now = " ".join(map(str, about.values())), int(time.time() * 1000)
            run_id = client.create_run(
                experiment, tags={"stage": run.name, "digest": digest}, run_name=name
            ).info.run_id
            points = curve.unpivot(METRICS, index=["labels", "fold"]).drop_nulls("value")
            points = points.select("variable", "value", pl.coalesce("labels", "fold", 0))
            client.log_batch(
                run_id,
                [Metric(key, value, now, step) for key, value, step in points.iter_rows()],
                [Param(key, str(value)) for key, value in (run.arguments | about).items() if key != "data"],
            )
            client.set_terminated(run_id)

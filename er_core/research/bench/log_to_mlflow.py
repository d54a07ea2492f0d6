"""The benchmark in MLflow: a run for each set and protocol, with the labels as its steps."""

import time
from pathlib import Path

import polars as pl

from er_core.project.folder import Project
from er_core.research.studies import open_experiment
from er_core.runtime.digests import code_version

_METRICS = ("precision", "recall", "f1", "calibration_error")


def track(folder: Path, rows: pl.DataFrame) -> None:
    """Log the mean curves."""
    client, experiment = open_experiment(Project(folder))
    from mlflow.entities import Metric, Param

    means = rows.drop_nulls("seed").group_by("set", "measured", "labels", maintain_order=True).agg(pl.mean(*_METRICS))
    for (name, protocol), curve in means.partition_by("set", "measured", as_dict=True).items():
        run_id, now = client.create_run(experiment, run_name=f"{name}, {protocol}").info.run_id, int(time.time() * 1000)
        points = curve.unpivot(_METRICS, index="labels").drop_nulls()
        metrics = [Metric(key, value, now, labels) for labels, key, value in points.iter_rows()]
        about = {"set": name, "protocol": protocol, "version.code": code_version()}
        client.log_batch(run_id, metrics, [Param(*item) for item in about.items()])
        client.set_terminated(run_id)

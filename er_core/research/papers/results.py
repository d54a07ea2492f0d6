"""What the finished runs found, as one frame."""

import json
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from er_core.research.papers.dvc_pipeline import ROWS
from er_core.research.papers.plan import Run

COLUMNS = {
    **dict.fromkeys(("run", "target", "family", "method", "ranker", "network"), pl.String),
    **dict.fromkeys(("seed", "fold", "labels", "batch_size", "fp", "tp", "fn", "tn"), pl.Int64),
    "all_labels": pl.Boolean,
    **dict.fromkeys(("precision", "recall", "f1", "valid_f1", "training", "scoring", "difference"), pl.Float64),
    "cpu_seconds": pl.Float64,
}


def results(folder: Path, runs: Sequence[Run]) -> pl.DataFrame:
    """A row for each measurement of the runs that have finished with their current arguments."""
    rows = []
    for run in runs:
        file = folder / "runs" / run.name / ROWS
        if file.exists() and (made := json.loads(file.read_bytes()))["arguments"] == run.arguments:
            about = {"run": run.name, "method": run.method, "cpu_seconds": made["cpu_seconds"], "all_labels": False}
            rows += [run.arguments | about | row for row in made["rows"] or [{}]]
    return pl.DataFrame([{name: row.get(name) for name in COLUMNS} for row in rows], COLUMNS)

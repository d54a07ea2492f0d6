"""Timings as a table."""

from collections.abc import Sequence

import polars as pl

from er_core.research.bench.speed.processes import Row
from er_core.research.markdown import markdown

_COLUMNS = {
    "seconds": ("Seconds", "{:.2f}"),
    "ratio": ("Time beside er's", "{:.1f}×"),
    "cpu_seconds": ("CPU seconds", "{:.1f}"),
    "megabytes": ("Peak MB", "{:,.0f}"),
    "f1": ("F1", "{:.1%}"),
    "blocking_recall": ("Blocking recall", "{:.1%}"),
    "median_ms": ("Median ms", "{:.1f}"),
    "p99_ms": ("99th percentile", "{:.1f}"),
    "cpu_ms": ("CPU ms", "{:.1f}"),
    "per_second": ("Records a second", "{:,.0f}"),
    "right": ("Right", "{:.1%}"),
    "agreement": ("Agreement", "{:.2%}"),
}


def table(rows: Sequence[Row]) -> str:
    """The median of each tool's turns at each piece of work."""
    frame = pl.DataFrame([{"tool": "er", "seconds": None, **row} for row in rows], infer_schema_length=None)
    frame = frame.cast({"seconds": pl.Float64})
    ratio = pl.when(pl.col("tool") != "er").then(pl.col("seconds") / pl.first("seconds").over("work"))
    medians = frame.group_by("work", "tool", maintain_order=True).median().with_columns(ratio=ratio)
    shown = {name: how for name, how in _COLUMNS.items() if name in medians and medians[name].count()}
    lines = (
        [row["work"], row["tool"], *("" if row[n] is None else form.format(row[n]) for n, (_, form) in shown.items())]
        for row in medians.iter_rows(named=True)
    )
    return markdown(["Work", "Tool", *(title for title, _ in shown.values())], lines)

"""The report: one HTML file that needs no network and runs no script."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import polars as pl

from er_core.evaluate.evaluation import Evaluation
from er_core.evaluate.exhibits import LONGEST
from er_core.evaluate.highlight import marked

_SIZES = (0, 1, 2, 3, 4, 5, 6, 11, 21, 101, 1001)  # where each bar starts
OUT_OF_DATE = 0.1  # an audit is out of date once this share of the matched pairs has changed


def render(evaluation: Evaluation) -> str:
    """Users' text is escaped wherever the template shows it."""
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    baselines = evaluation.baselines
    if baselines is not None:
        baselines = baselines.filter(pl.col("labels") == pl.col("labels").max().over("method", "chosen"))
    return template.render(
        report=evaluation,
        metrics=evaluation.metrics,
        scores=_bars(evaluation.scores["candidates"]),
        sizes=_size_bars(evaluation.sizes),
        curve=_curve(evaluation.curve, "f1" if "f1" in evaluation.metrics else "expected_matches"),
        baselines=[] if baselines is None else baselines.to_dicts(),
        marked=lambda line: marked(line, LONGEST),
        out_of_date=OUT_OF_DATE,
    )


def _bars(counts: pl.Series) -> list[tuple[int, float]]:
    """Each count, and its bar's length in percent. One count is often so large that it would flatten a linear scale."""
    lengths = counts.log1p()
    return list(zip(counts, (100 * lengths / max(1, *lengths)).round(1), strict=True))


def _size_bars(sizes: pl.DataFrame) -> list[tuple[str, int, float]]:
    size = pl.col("size")
    bars = sizes.group_by(bar=pl.Series(np.digitize(sizes["size"], _SIZES))).agg(
        pl.col("count").sum(), least=size.min(), most=size.max()
    )
    bars = bars.sort("bar")
    names = [f"{least:,}" + f"–{most:,}" * (most > least) for least, most in bars.select("least", "most").rows()]
    return [(name, *bar) for name, bar in zip(names, _bars(bars["count"]), strict=True)]


def _curve(curve: pl.DataFrame, measure: str) -> dict[str, Any]:
    """The curve's points, in percent of the chart. The y axis spans at least 10%, so that noise looks flat."""
    points = curve.select("labels", measure).rows()
    values = [value for _, value in points]
    high = max(values)
    low = max(0, min(*values, 0.9 * high))
    right, span = max(1, points[-1][0]), (high - low) or 1
    placed = [(n, value, round(100 * n / right, 1), round(100 * (high - value) / span, 1)) for n, value in points]
    return {"low": low, "high": high, "points": placed}

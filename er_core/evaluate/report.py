"""The report: one HTML file that needs no network and runs no script."""

import shlex
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.evaluate.entity_index import percent
from er_core.evaluate.evaluation import Evaluation
from er_core.evaluate.highlight import marked_against_commonest
from er_core.evaluate.next_step import OUT_OF_DATE, is_good, measured, next_step

_SIZES = (0, 1, 2, 3, 4, 5, 6, 11, 21, 101, 1001)  # where each bar starts
_LONGEST = 160  # characters that are shown of a value


@dataclass(frozen=True)
class RunFacts:
    """`model` is where a saved one came from. A result in Python has no `project`."""

    matcher: str
    model: str | None = None
    project: Path | None = None
    date: str = field(default_factory=lambda: date.today().isoformat())


def render(evaluation: Evaluation, entity_ids: Ints, facts: RunFacts) -> str:
    """`entity_ids` is by row. Users' text is escaped wherever the template shows it."""
    source, style = (Path(__file__).with_suffix(kind).read_text(encoding="utf-8") for kind in (".html", ".css"))
    jinja = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    jinja.filters["marked"] = partial(marked_against_commonest, longest=_LONGEST)
    baselines = evaluation.baselines
    if baselines is not None:
        baselines = baselines.filter(pl.col("labels") == pl.col("labels").max().over("method", "chosen"))
    return jinja.from_string(source).render(
        style=style,
        report=evaluation,
        metrics=evaluation.metrics,
        examples=evaluation.examples,
        ids=entity_ids,
        facts=facts,
        known=measured(evaluation),
        good=is_good(evaluation),
        next=next_step(evaluation, facts.project, learns=not facts.model),
        show=partial(_show_command, facts.project),
        label_notes=_label_notes(evaluation),
        links_each=_links_each(evaluation),
        scores=_bars(evaluation.scores["candidates"]),
        sizes=_size_bars(evaluation.sizes),
        curve=_curve(evaluation.curve, "f1" if "f1" in evaluation.metrics else "expected_matches"),
        baselines=[] if baselines is None else baselines.to_dicts(),
        percent=percent,
        out_of_date=OUT_OF_DATE,
    )


def _show_command(project: Path | None, record_id: str) -> str:
    if not project:
        return f"result.show({record_id!r})"
    return shlex.join(["er", "show", str(project), *["--"] * record_id.startswith("-"), record_id])


def _label_notes(evaluation: Evaluation) -> str:
    counts = {
        "simulated from the truth": evaluation.simulated,
        "more set aside": evaluation.metrics.get("labels_set_aside"),
        "to ask again": evaluation.metrics.get("labels_to_ask_again"),
    }
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def _links_each(evaluation: Evaluation) -> str:
    """This goes by the links themselves, since labels and sure matches may pass the limit that was set or found."""
    if not any(most := evaluation.most_links):
        return ""
    several = [
        f"a {side} record has up to {n:,} links" for side, n in zip(("left", "right"), most, strict=True) if n > 1
    ]
    return f": {', and '.join(several)}" if several else ", resolved as one-to-one"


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

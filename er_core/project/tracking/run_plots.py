"""A run's main plots, as images that MLflow sets side by side. They show counts, and no record."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from er_core.project.tracking.saved_view import PLOTS

_FIGURES = {"f1": "F1", "precision": "precision", "recall": "recall"}
_LARGEST = 10  # entities of this size and over share a bar


def images(curve: pl.DataFrame, scores: pl.DataFrame, entities: pl.Series) -> Iterator[tuple[str, np.ndarray]]:
    """Each plot's name and pixels. `entities` has each row's entity."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    plots = partial(_learning, curve), partial(_scores, scores), partial(_sizes, entities)
    for name, draw in zip(PLOTS, plots, strict=True):
        canvas = FigureCanvasAgg(figure := Figure((4, 3), dpi=150))
        axes = figure.add_axes((0.22, 0.17, 0.74, 0.72))
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes)
        canvas.draw()
        yield name, np.asarray(canvas.buffer_rgba())[..., :3].copy()


def _learning(curve: pl.DataFrame, axes: Any) -> None:
    known = {name: label for name, label in _FIGURES.items() if curve[name].count()}
    for name, label in (known or {"expected_matches": ""}).items():
        axes.plot(curve["labels"].to_list(), curve[name].cast(pl.Float64).to_numpy(), "o-", markersize=3, label=label)
    most = max(10, *curve["labels"])
    axes.set(xlabel="labels", xlim=(-most / 30, most * 31 / 30), title="" if known else "expected matches")
    if known:
        axes.legend(frameon=False)


def _scores(scores: pl.DataFrame, axes: Any) -> None:
    _bars(axes, scores["probability"].to_list(), scores["candidates"].to_list(), 0.9 / max(len(scores), 1))
    axes.set(xlabel="probability of a match", title="candidate pairs")


def _sizes(entities: pl.Series, axes: Any) -> None:
    counts = np.bincount(entities.unique_counts().clip(upper_bound=_LARGEST).to_numpy(), minlength=_LARGEST + 1)[1:]
    _bars(axes, [*map(str, range(1, _LARGEST)), f"{_LARGEST}+"], counts.tolist(), 0.8)
    axes.set(xlabel="rows in an entity", title="entities")


def _bars(axes: Any, places: list[Any], counts: list[int], width: float) -> None:
    """On a logarithmic scale, with plain numbers for its ticks."""
    ticks = [10**power for power in range(len(str(max(counts, default=0))) + 1)]
    axes.set(yscale="log", ylim=(0.5, ticks[-1]))
    axes.set_yticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
    axes.bar(places, counts, width)

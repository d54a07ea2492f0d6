"""Figures 2 to 4 of Kasai et al.: F1 by the number of labels."""

from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from er_core.match.baselines import LEARNERS
from er_core.research.papers.plan import BUDGETS, GENRES

DEEP = {"DTAL": "#c1272d", "DAL": "#e08a00", "DL": "#0b5cad"}
STYLES = {name: {"color": colour, "linewidth": 2} for name, colour in DEEP.items()} | {
    name: {"color": "#808080", "linewidth": 0.8, "marker": marker, "markersize": 4, "markerfacecolor": "white"}
    for name, marker in zip(LEARNERS, "vos^Dx", strict=True)
}


def draw_figures(rows: pl.DataFrame, folder: Path) -> None:
    """Write those of `figure-2.png` to `figure-4.png` for which there are runs."""
    curves = rows.filter(pl.col("method").is_in(list(STYLES)), pl.col("labels") > 0)
    few = curves.filter(pl.col("labels") <= pl.col("target").replace_strict(BUDGETS, default=0))
    figures = {
        2: (curves.filter(~pl.col("method").is_in(["DTAL", "DAL"])), GENRES["citation"][:1]),
        3: (few, GENRES["citation"]),
        4: (few, GENRES["software"]),
    }
    for number, (shown, targets) in figures.items():
        if panels := shown.filter(pl.col("target").is_in(targets)).partition_by("target"):
            _figure(panels, "log" if number == 2 else "linear").savefig(folder / f"figure-{number}.png", dpi=80)


def _figure(panels: list[pl.DataFrame], scale: str) -> Figure:
    figure, lines = Figure((2 + 3.4 * max(len(panels), 1.5), 3.6), layout="constrained"), {}
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        means = panel.group_by("method", "labels").agg(pl.mean("f1") * 100).sort("labels")
        for method, style in STYLES.items():
            if len(curve := means.filter(method=method)):
                [lines[method]] = axes.plot(curve["labels"], curve["f1"], **style)
        # The first rounds start near zero, and would flatten all that follows.
        low, high = means["f1"].to_numpy().min(), means["f1"].to_numpy().max()
        bottom = max(low, high - 4 * (high - float(means["f1"].median()))) - 1  # type: ignore[arg-type]
        axes.set(title=panel["target"][0], xlabel="labels", ylabel="F1", xscale=scale, ylim=(bottom, high + 1))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(lines.values(), lines, loc="outside right center", frameon=False)
    return figure

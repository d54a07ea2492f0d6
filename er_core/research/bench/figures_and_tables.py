"""The benchmark's rows as tables and as learning curves."""

from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from er_core.research.markdown import markdown

COLUMNS = {
    **dict.fromkeys(("set", "measured", "variant"), pl.String),
    **dict.fromkeys(("seed", "labels", "rows", "candidates"), pl.Int64),
    **dict.fromkeys(("precision", "recall", "f1", "calibration_error", "linked", "blocking_recall"), pl.Float64),
    **dict.fromkeys(("seconds", "cpu_seconds", "megabytes"), pl.Float64),
}
_NO_MATCHES = ("duplicates-0", "overlap-0")


def tables(rows: pl.DataFrame) -> str:
    """Quality is in percent, and the mean over the seeds."""
    kinds = ("whole table", "split", "one in twenty wrong", "regime", "ablation", "cost")
    whole, split, wrong, regime, ablation, cost = (rows.filter(measured=kind) for kind in kinds)
    empty, rare = pl.col("variant").is_in(_NO_MATCHES), regime.filter(variant="duplicates-0.01")
    ablation = pl.concat([whole.join(ablation, on="labels", how="semi"), ablation]).sort("labels", maintain_order=True)
    ablation = ablation.with_columns(variant=pl.format("{}, {} labels", pl.col("variant").fill_null("all"), "labels"))
    sections = {
        "Whole table: F1 by labels": _by_set(whole, "labels", "f1"),
        "Split: F1 by labels": _by_set(split, "labels", "f1"),
        "Whole table, one answer in twenty wrong: F1": _by_set(wrong, "labels", "f1"),
        "Calibration error by labels, in hundredths": _by_set(whole, "labels", "calibration_error"),
        "Derived regimes, no labels: F1": _by_set(regime.filter(~empty), "variant", "f1"),
        "1% duplicates, no labels: precision": _by_set(rare, "variant", "precision"),
        "Nothing to find, no labels: links for 100 rows": _by_set(regime.filter(empty), "variant", "linked"),
        "Ablations: F1": _by_set(ablation, "variant", "f1"),
        "Blocking, and the cost of the whole command with no labels": _costs(cost),
    }
    return "\n".join(f"## {title}\n\n{table}" for title, table in sections.items() if table)


def _by_set(rows: pl.DataFrame, across: str, value: str) -> str:
    if rows.is_empty():
        return ""
    wide = rows.pivot(across, index="set", values=value, aggregate_function="mean")
    lines = [*wide.iter_rows(), ("mean", *wide.drop("set").mean().row(0))]
    return markdown(wide.columns, ([name, *map(_percent, values)] for name, *values in lines))


def _costs(rows: pl.DataFrame) -> str:
    return markdown(
        ["set", "rows", "candidates", "blocking recall", "seconds", "CPU seconds", "peak MB"],
        (
            [row["set"], f"{row['rows']:,}", f"{row['candidates']:,}", _percent(row["blocking_recall"]),
             f"{row['seconds']:.1f}", f"{row['cpu_seconds']:.1f}", f"{row['megabytes']:.0f}"]
            for row in rows.iter_rows(named=True)
        ),
    )  # fmt: skip


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def draw_curves(rows: pl.DataFrame, path: Path) -> None:
    """Whole-table F1 by labels, for each set that has a complete truth."""
    means = rows.filter(measured="whole table").group_by("set", "labels").agg(100 * pl.mean("f1")).sort("set", "labels")
    figure = Figure((7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for number, curve in enumerate(means.partition_by("set")):
        labels, f1 = curve.drop("set")
        axes.plot(labels, f1, "o" + ("-", "--")[number // 10 % 2], markersize=3, label=curve["set"][0])
    axes.set(xlabel="labels", ylabel="whole-table F1")
    axes.spines[["top", "right"]].set_visible(False)
    if len(means):
        figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=90)

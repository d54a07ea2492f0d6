"""`er bench wide`: many sets of many kinds, each with a prior that has not seen its family."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from er_core.core.f1 import scores
from er_core.core.pairs import Answers
from er_core.core.truth import oracle
from er_core.errors import UserError
from er_core.evaluate.metrics import quality
from er_core.match.active.labellers import simulated
from er_core.match.active.rounds import Labeller
from er_core.match.similarity import Prior
from er_core.research.bench.protocols import Trial, are_linked
from er_core.research.bench.variants import regimes
from er_core.research.markdown import markdown
from er_core.research.sets import LabelledSet
from er_core.runtime.progress import track

log = logging.getLogger(__name__)
FIRST_ANSWERS = 10
_PERFECT = 12.0
# The thinned regimes, each with the figure that it is judged by.
_REGIMES = {
    "duplicates-0.01": ("1% duplicates: precision", "precision"),
    "duplicates-0": ("no duplicates: merges", "linked"),
    "overlap-0": ("no overlap: links", "linked"),
}


def measure_wide(
    sets: Sequence[LabelledSet], prior_without: Callable[[str], Prior], budgets: Sequence[int], seeds: int, file: Path
) -> str:
    """Write every figure to the file, and return the table of their means."""
    if not sets:
        raise UserError("There is no wide set, which is one with an about.txt. Name others with --only.")
    rows = []
    for each in track(sets, "Sets"):
        log.info("Measuring %s", each.task.name)
        figures = _measure(each, prior_without(each.task.family), sorted(budgets), seeds)
        rows += [{"set": each.task.name, "family": each.task.family, **row} for row in figures]
    (frame := pl.DataFrame(rows)).write_csv(file)
    return _table(frame)


def _measure(labelled: LabelledSet, prior: Prior, budgets: Sequence[int], seeds: int) -> Iterator[dict[str, Any]]:
    trial, truth = Trial.of(labelled.task, prior), labelled.task.truth
    result, confidence = trial.run.fetch("resolve").frame, trial.run.fetch("evaluate").verdict.confidence

    def row(measured: str, value: float) -> dict[str, Any]:
        return {"confidence": confidence, "measured": measured, "value": float(value)}

    if truth is None:
        assert labelled.pairs is not None
        linked, true = are_linked(result, labelled.pairs), labelled.pairs["label"].to_numpy() == 1
        yield row("0 labels", scores((linked & true).sum(), linked.sum(), true.sum())["f1"])
        return
    yield row("0 labels", quality(result, truth)["f1"])
    right = simulated(trial.records, truth)
    for seed in range(seeds):
        for labels, logit, answers in trial.curve(right, [budget for budget in budgets if budget], seed):
            yield row(str(labels), quality(trial.result(logit, answers), truth)["f1"])
    for seed in range(seeds * (FIRST_ANSWERS in budgets)):
        [(_, logit, answers)] = trial.curve(_with_one_slip(right, seed), [FIRST_ANSWERS], seed)
        yield row(f"{FIRST_ANSWERS}, one wrong", quality(trial.result(logit, answers), truth)["f1"])
    is_match = oracle(trial.records, truth)(trial.records.rows_of(trial.candidates.pairs))
    yield row("perfect scores", quality(trial.result(np.where(is_match, _PERFECT, -_PERFECT), Answers()), truth)["f1"])
    for name, figures in regimes(labelled.stacked or labelled.task, prior, _REGIMES):
        yield row(_REGIMES[name][0], figures[_REGIMES[name][1]])


def _with_one_slip(labeller: Labeller, seed: int) -> Labeller:
    wrong, asked = np.random.default_rng(seed).integers(FIRST_ANSWERS), count()
    return lambda pairs: labeller(pairs) ^ (np.fromiter(asked, np.int64, len(pairs)) == wrong)


def _table(rows: pl.DataFrame) -> str:
    """In percent. A family of more than three sets counts as one set."""
    name = pl.when(pl.col("set").n_unique().over("family") > 3).then(pl.col("family") + "_*").otherwise("set")
    by_set = rows.group_by("set", "family", "confidence", "measured", maintain_order=True).agg(pl.mean("value"))
    by_set = by_set.with_columns(set=name)
    by_set = by_set.with_columns(pl.col("confidence").mode().sort().last().over("set"))
    wide = by_set.pivot("measured", index=["set", "confidence"], values="value", aggregate_function="mean")
    lines = [*wide.iter_rows(), ("mean", "", *wide.drop("set", "confidence").mean().row(0))]
    cells = ([name, said, *("" if v is None else f"{100 * v:.1f}" for v in values)] for name, said, *values in lines)
    return markdown(wide.columns, cells)

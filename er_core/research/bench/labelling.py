"""What is promised to a person with no truth, checked against it: the audit, a precision, and the signal to stop."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from er_core.core.arrays import Floats
from er_core.core.pairs import Answers, Pairs
from er_core.errors import UserError
from er_core.evaluate.audit import Interval, draw_sample, estimate, search_missed_pairs
from er_core.evaluate.metrics import quality
from er_core.evaluate.stopping import StoppingSignal
from er_core.match.active.labellers import simulated
from er_core.match.active.rounds import rounds
from er_core.match.similarity import Prior, SimilarityLearner
from er_core.params import Learn
from er_core.pipeline.run import score_with
from er_core.read.tasks import Task
from er_core.research.bench.protocols import Row, Trial
from er_core.research.markdown import markdown
from er_core.resolve.outcome import Outcome
from er_core.resolve.threshold import hold_precision

log = logging.getLogger(__name__)

AUDITED_AT, QUESTIONS, SAMPLES = (0, 200), 100, 20
HELD_AT, PRECISION = 200, 0.99
MOST_LABELS = 500


def measure_labelling(tasks: Sequence[Task], prior_without: Callable[[str], Prior], seeds: int, file: Path) -> str:
    """Write a row for each seed of each task that has a truth, and return the table of their means."""
    rows = []
    for task in tasks:
        if task.truth is not None:
            log.info("Measuring %s", task.name)
            trial = Trial.of(task, prior_without(task.family))
            rows += [{"set": task.name, "seed": seed, **simulate(trial, task.truth, seed)} for seed in range(seeds)]
    if not rows:
        raise UserError("None of these sets has a complete truth. Choose one with a matches.csv or entities.csv.")
    (frame := pl.DataFrame(rows)).write_csv(file)
    return _summary(frame)


def simulate(trial: Trial, truth: pl.DataFrame, seed: int) -> Row:
    """One person who is always right labels the whole table, with the stopping signal in view."""
    records, pairs, signal = trial.records, trial.candidates.pairs, StoppingSignal()
    learner = SimilarityLearner(records, trial.candidates, trial.start, seed)
    row: Row = {}
    audits: list[Row] = []
    for answers in rounds(learner, Answers(), simulated(records, truth), MOST_LABELS, Learn().round_size):
        if "stopped_at" in row and len(answers) not in AUDITED_AT:
            continue
        scored = learner.scored()
        outcome = Outcome(records, pairs, scored.logit, answers, trial.result(scored.logit, answers))
        if "stopped_at" not in row and signal.note(len(answers), outcome.frame).settled:
            row |= {"stopped_at": len(answers), "f1_at_stop": quality(outcome.frame, truth)["f1"]}
        if len(answers) in AUDITED_AT:
            audits += _audits(outcome, partial(score_with, trial.run, scored.model), truth, seed)
        if len(answers) == HELD_AT:
            held = quality(hold_precision(records, pairs, scored.logit, answers, "auto", PRECISION).frame, truth)
            row |= {"held_precision": held["precision"], "held_recall": held["recall"]}
    last = quality(trial.result(learner.logits(), answers), truth)["f1"]
    never_reached = {"stopped_at": len(answers), "f1_at_stop": last, "held_precision": np.nan, "held_recall": np.nan}
    return never_reached | row | {"f1_at_end": last} | pl.DataFrame(audits).mean().row(0, named=True)


def _audits(outcome: Outcome, score: Callable[[Pairs], Floats], truth: pl.DataFrame, seed: int) -> Iterator[Row]:
    def judged(name: str, interval: Interval) -> Row:
        return {
            f"{name}_held": interval.low <= true[name] <= interval.high,
            f"{name}_width": interval.high - interval.low,
        }

    true, labeller = quality(outcome.frame, truth), simulated(outcome.records, truth)
    beyond = search_missed_pairs(outcome, score, seed)
    for number in range(SAMPLES):
        sample, questions = draw_sample(outcome, beyond, QUESTIONS, seed * SAMPLES + number)
        found = estimate(sample, labeller(questions).astype(np.float64))
        yield judged("precision", found.precision) | judged("recall", found.recall)


def _summary(rows: pl.DataFrame) -> str:
    """A Markdown table of each set's means over the seeds, in percent but for the labels."""
    columns = {
        "Precision held": pl.col("precision_held"),
        "its width": pl.col("precision_width"),
        "Recall held": pl.col("recall_held"),
        "its width ": pl.col("recall_width"),
        f"Precision at {PRECISION}": pl.col("held_precision"),
        "its recall": pl.col("held_recall"),
        "Labels at the signal": pl.col("stopped_at") / 100,
        "F1 given up": pl.col("f1_at_end") - pl.col("f1_at_stop"),
    }
    means = rows.group_by("set", maintain_order=True).agg(**{name: 100 * c.mean() for name, c in columns.items()})
    cells = ([f"`{name}`", *(f"{v:.1f}" for v in values)] for name, *values in means.rows())
    return markdown(["Set", *columns], cells)

"""Learning curves by the two protocols: the whole table, as a user gets it, and the split, as papers report it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from er_core.compare import Candidates
from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.f1 import scores
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Answers, Pairs
from er_core.core.records import Records
from er_core.core.truth import oracle, rows_named
from er_core.evaluate.metrics import quality
from er_core.match.active.labellers import simulated
from er_core.match.active.rounds import Labeller, rounds
from er_core.match.similarity import Prior, Scored, SimilarityLearner
from er_core.params import Learn, check_params
from er_core.pipeline.memory import InMemory
from er_core.pipeline.table import PRIOR
from er_core.read.table_names import plain_names
from er_core.read.tasks import Task
from er_core.resolve import resolve

Row = dict[str, float]


@dataclass(frozen=True)
class Trial:
    """A task in the pipeline, with default settings and no labels. The stages never see its truth."""

    task: Task
    run: InMemory

    @classmethod
    def of(cls, task: Task, prior: Prior) -> Self:
        sides = plain_names(len(task.tables), task.goal) or [table.short_name for table in task.tables]
        params = check_params({"task": task.goal, "tables": {side: {"path": task.name} for side in sides}}, task.name)
        return cls(task, InMemory(params, {"tables": task.tables, PRIOR: prior}))

    @property
    def records(self) -> Records:
        return self.run.fetch("validate")

    @property
    def candidates(self) -> Candidates:
        return self.run.fetch("compare")

    @property
    def start(self) -> Scored:
        return self.run.fetch("pretrain")

    def result(self, logit: Floats, answers: Answers) -> pl.DataFrame:
        return resolve(self.records, self.candidates.pairs, logit, answers).frame

    def curve(
        self, labeller: Labeller, budgets: Sequence[int], seed: int, askable: Bools | None = None
    ) -> Iterator[tuple[int, Floats, Answers]]:
        """The log odds and the answers at each budget. Once the questions run out, they stay as they are."""
        learner, answers = SimilarityLearner(self.records, self.candidates, self.start, seed, askable), Answers()
        for budget in sorted(budgets):
            *_, answers = rounds(learner, answers, labeller, budget, Learn().round_size)
            yield budget, learner.logits(), answers


def whole_table(trial: Trial, budgets: Sequence[int], seed: int, wrong: float = 0) -> Iterator[Row]:
    """Pairwise quality against the complete truth, and calibration, with that share of the answers `wrong`."""
    if (truth := trial.task.truth) is None:
        return
    right, random = simulated(trial.records, truth), np.random.default_rng(seed)
    is_match = oracle(trial.records, truth)(trial.records.rows_of(trial.candidates.pairs))
    for labels, logit, answers in trial.curve(lambda p: right(p) ^ (random.random(len(p)) < wrong), budgets, seed):
        error = calibration_error(sigmoid(logit), is_match)
        yield {"labels": labels, **quality(trial.result(logit, answers), truth), "calibration_error": error}


def split(trial: Trial, budgets: Sequence[int], seed: int) -> Iterator[Row]:
    """Questions come from the train pairs, and quality is on the test pairs. One that blocking lost is no link."""
    if not {"train", "test"} <= trial.task.splits.keys():
        return
    records, test = trial.records, trial.task.splits["test"]
    rows, train = rows_named(records, trial.task.splits["train"].drop_nulls("label"))
    keys, first = np.unique(records.records_of(rows).keys, return_index=True)
    known, label = Pairs.from_keys(keys), train["label"].to_numpy()[first]
    # Identical rows make one record, so a train pair may be a test pair in all but its ids.
    tested = records.records_of(rows_named(records, test)[0]).keys
    askable = (known.find(trial.candidates.pairs) >= 0) & ~np.isin(trial.candidates.pairs.keys, tested)

    def labeller(pairs: Pairs) -> Ints:
        return label[known.find(records.records_of(pairs))]

    for labels, logit, answers in trial.curve(labeller, budgets, seed, askable):
        linked, true = are_linked(trial.result(logit, answers), test), test["label"].to_numpy() == 1
        yield {"labels": labels, **scores((linked & true).sum(), linked.sum(), true.sum())}


def calibration_error(probability: Floats, is_match: Bools) -> float:
    """The expected gap between probability and frequency, in ten bins.

    Pairs below 0.01 are left out: they are most of the candidates, and would hide any error.
    """
    counted = probability >= 0.01
    bins = np.minimum(probability[counted] * 10, 9).astype(np.int64)
    return float(np.abs(np.bincount(bins, (probability - is_match)[counted])).sum() / max(len(bins), 1))


def are_linked(result: pl.DataFrame, pairs: pl.DataFrame) -> Bools:
    if "cluster" not in result.columns:
        found = pairs.select("left_id", "right_id").join(result, ["left_id", "right_id"], "left", maintain_order="left")
        return found["probability"].is_not_null().to_numpy()
    left, right = (pairs[side].replace_strict(result["id"], result["cluster"]) for side in ("left_id", "right_id"))
    return (left == right).to_numpy()


PROTOCOLS: dict[str, Callable[[Trial, Sequence[int], int], Iterator[Row]]] = {
    "whole table": whole_table,
    "split": split,
    "one in twenty wrong": lambda trial, budgets, seed: whole_table(
        trial, [b for b in budgets if b <= 200][-1:], seed, 0.05
    ),
}

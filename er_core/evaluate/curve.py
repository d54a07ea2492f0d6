"""The learning curve: the matcher's result after each round of labels."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Floats
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Answers, Pairs
from er_core.core.records import Records
from er_core.core.rules import Rules
from er_core.evaluate.metrics import quality
from er_core.resolve import resolve

# A point costs a pass over the candidates, so the more of them there are, the fewer rounds get one.
MOST_POINTS = 20
PAIRS_TO_SPEND = 2_000_000


@dataclass(frozen=True)
class Point:
    """`expected_matches` is the sum of the candidates' probabilities. The rest need the truth."""

    round: int
    labels: int
    expected_matches: float
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None


def rounds_to_measure(rounds: int, candidates: int) -> range:
    """Evenly spaced numbers below `rounds`, from 0."""
    points = min(MOST_POINTS, 1 + PAIRS_TO_SPEND // max(candidates, 1))
    return range(0, rounds, max(1, -(-rounds // points)))


def measure(
    records: Records, pairs: Pairs, logit: Floats, answers: Answers, truth: pl.DataFrame | None, rules: Rules
) -> Point:
    figures = {} if truth is None else quality(resolve(records, pairs, logit, answers, rules=rules).frame, truth)
    return point(logit, answers, figures)


def point(logit: Floats, answers: Answers, figures: dict[str, float]) -> Point:
    expected = round(float(sigmoid(logit).sum(dtype=np.float64)), 1)
    known = (round(figures[name], 4) for name in ("precision", "recall", "f1") if name in figures)
    return Point(len(np.unique(answers.round)), len(answers), expected, *known)

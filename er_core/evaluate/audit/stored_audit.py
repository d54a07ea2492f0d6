"""An audit as stored. Pairs are named by id, so it can be answered later and compared with a changed result."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.pairs import IDS
from er_core.evaluate.audit.estimate import Estimate, estimate
from er_core.evaluate.audit.strata import Sample

ORIGIN = "audit"
FEWEST_ANSWERS = 30
_PAIR = [*IDS, "left_hash", "right_hash"]


@dataclass(frozen=True)
class Audit:
    """A sample of one result, which had `labels` labels.

    `witnesses` is a random sample of its matched pairs, from which later changes to the result are estimated.
    """

    sample: Sample
    questions: pl.DataFrame
    witnesses: pl.DataFrame
    labels: int
    date: str

    def answers(self, labels: pl.DataFrame) -> pl.Series:
        """For each question: 1, 0, 0.5 for unsure, or null.

        A pair counts only once the audit has asked it, since any other way of choosing it is biased.
        """
        given = labels.group_by(_PAIR).agg(
            pl.col("label").last().fill_null(0.5), asked=pl.col("origin").eq(ORIGIN).any()
        )
        found = self.questions.join(given.filter("asked"), on=_PAIR, how="left", maintain_order="left")
        return found["label"].cast(pl.Float64)

    def unanswered(self, labels: pl.DataFrame) -> pl.DataFrame:
        return self.questions.filter(self.answers(labels).is_null())

    def estimate(self, labels: pl.DataFrame) -> Estimate | None:
        """None until there are enough answers to outweigh the model's own probabilities."""
        answers = self.answers(labels)
        if answers.count() < min(FEWEST_ANSWERS, len(answers)):
            return None
        return estimate(self.sample, np.asarray(answers.fill_null(np.nan)))


@dataclass(frozen=True)
class Finding:
    """An audit's estimate, and roughly what share of the matched pairs has `changed` since it was drawn."""

    estimate: Estimate
    labels: int
    date: str
    changed: float

"""An audit as it is kept: by ids, so that it can be answered later, and set beside a result that has since changed."""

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
    """A sample of one result, which had `labels` labels. `witnesses` are a random few of the pairs that it matched."""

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
        """None until there are enough answers that they, and not the model, have the say."""
        answers = self.answers(labels)
        if answers.count() < min(FEWEST_ANSWERS, len(answers)):
            return None
        return estimate(self.sample, np.asarray(answers.fill_null(np.nan)))


@dataclass(frozen=True)
class Finding:
    """What an audit found, and about what share of the matched pairs has `changed` since it was drawn."""

    estimate: Estimate
    labels: int
    date: str
    changed: float

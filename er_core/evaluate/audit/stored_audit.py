"""An audit as stored. Pairs are named by id, so it can be answered later and compared with a changed result."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from er_core.core.labels import DOUBTFUL, GONE, STATUS
from er_core.core.pairs import IDS
from er_core.evaluate.audit.estimate import Estimate, estimate
from er_core.evaluate.audit.strata import Sample

ORIGIN = "audit"
FEWEST_ANSWERS = 30


@dataclass(frozen=True)
class Audit:
    """A sample of one result, which had `labels` labels.

    `matched_sample` is a random sample of its matched pairs, from which later changes to the result are estimated.
    `earlier` is the last audit that gave figures.
    """

    sample: Sample
    questions: pl.DataFrame
    matched_sample: pl.DataFrame
    labels: int
    date: str
    earlier: "Audit | None" = None

    def all_pairs(self) -> list[pl.DataFrame]:
        return [self.questions, self.matched_sample, *(self.earlier.all_pairs() if self.earlier else [])]

    def with_pairs(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "Audit":
        """The audit with each of `all_pairs` changed."""
        earlier = self.earlier and self.earlier.with_pairs(change)
        return replace(
            self, questions=change(self.questions), matched_sample=change(self.matched_sample), earlier=earlier
        )

    def reported(self, labels: pl.DataFrame) -> "Audit | None":
        """The audit whose figures stand. The earlier one's do until this is finished, or has as many answers."""
        answers = self.answers(labels).count()
        finished = answers >= FEWEST_ANSWERS and self.unanswered(labels).is_empty()
        if self.earlier and not finished and answers < self.earlier.answers(labels).count():
            return self.earlier
        return self if answers >= min(FEWEST_ANSWERS, len(self.questions)) else self.earlier

    def answers(self, labels: pl.DataFrame) -> pl.Series:
        """For each question: 1, 0, 0.5 for unsure, or null.

        An answer that was given outside the audit counts once the audit has got that far. Before then it would bias
        the figures, since such pairs are chosen for being hard.
        """
        given = self._given(labels)
        label, asked = pl.col("label"), pl.col("asked").fill_null(False)
        # The audit has passed the questions before the last that it asked, and is at the next that has no answer.
        ahead = (label.is_null() & (asked.cum_sum(reverse=True) == 0)).cum_sum() > 0
        return given.select(pl.when(~ahead).then(label.cast(pl.Float64))).to_series()

    def unanswered(self, labels: pl.DataFrame) -> pl.DataFrame:
        """The questions that nobody has answered or called unsure. One about a record that has gone is not asked."""
        left = self.questions.filter(self._given(labels)["label"].is_null())
        return left.filter(pl.col(STATUS).ne_missing(GONE)) if STATUS in left.columns else left

    def estimate(self, labels: pl.DataFrame) -> Estimate | None:
        """None until there are enough answers to outweigh the model's own probabilities."""
        answers = self.answers(labels)
        if answers.count() < min(FEWEST_ANSWERS, len(answers)):
            return None
        return estimate(self.sample, np.asarray(answers.fill_null(np.nan)))

    def _given(self, labels: pl.DataFrame) -> pl.DataFrame:
        """Each question's latest `label`, and whether an audit `asked` it."""
        own = pl.col("origin").eq(ORIGIN)
        usable = labels.filter(own | pl.col(STATUS).ne_missing(DOUBTFUL)) if STATUS in labels.columns else labels
        given = usable.group_by(IDS).agg(pl.col("label").last().fill_null(0.5), asked=own.any())
        return self.questions.select(IDS).join(given, on=IDS, how="left", maintain_order="left")


@dataclass(frozen=True)
class AuditResult:
    """An audit's estimate, and roughly what share of the `matched` pairs has `changed` since it was drawn."""

    estimate: Estimate
    labels: int
    date: str
    matched: int
    changed: float

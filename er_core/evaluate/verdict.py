"""Whether a result as a whole can be trusted, judged with no truth."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from er_core.resolve.outcome import Outcome

_SURE, _POSSIBLE = 1.0, -3.0  # log odds
_CLEAR = 0.73  # the share of the possible matches that must be sure
_RARE, _MANY_RECORDS = 0.03, 50  # the share of records with a match below which look-alikes may outnumber the matches
_CHECKED = 10  # answers


@dataclass(frozen=True)
class Verdict:
    confidence: Literal["high", "low"]
    reason: str

    def __str__(self) -> str:
        return f"Confidence is {self.confidence}: {self.reason}."


def judge(outcome: Outcome, untaught: bool) -> Verdict:
    """`untaught` says that the matcher is one whose scores mean little until it has had labels."""
    records, answers = outcome.records, outcome.answers.taught.sure
    if untaught:
        return Verdict("low", "this matcher needs labels from these tables, and has had too few")
    is_open = (
        outcome.rules.allow(records.rows_of(outcome.pairs)) if outcome.rules else np.ones(len(outcome.pairs), bool)
    )
    is_open[(labelled := outcome.pairs.find(records.records_of(answers.pairs)))[labelled >= 0]] = False
    logit, said_yes = outcome.logit[is_open], int(answers.label.sum())
    sure, possible = (np.count_nonzero(logit > bar) + said_yes for bar in (_SURE, _POSSIBLE))
    if sure + 1 < _CLEAR * (possible + 1):
        return Verdict("low", f"{1 - sure / possible:.0%} of the pairs that might match are in doubt")
    if len(answers) < _CHECKED and len(records) >= _MANY_RECORDS and sure < _RARE * records.split:
        return Verdict("low", "few pairs stand out, which is right only if the tables have few matches")
    return Verdict("high", "the matches stand clear of the other pairs" if sure else "no pair comes near to matching")

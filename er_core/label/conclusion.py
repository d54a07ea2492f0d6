"""What a session came to, in plain words: the audit's figures, or the result with the new answers."""

from dataclasses import dataclass, field
from math import ceil, floor

import polars as pl

from er_core.evaluate.audit import Audit, Estimate, Interval
from er_core.evaluate.audit.stored_audit import FEWEST_ANSWERS
from er_core.evaluate.headline import counted, headline
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.settings import open_settings


@dataclass(frozen=True)
class Statement:
    """A sentence, and the share that it gives, if any."""

    text: str
    share: Interval | None = None


@dataclass(frozen=True)
class Conclusion:
    """`notes` are the small print. `estimate` has the audit's exact figures."""

    statements: list[Statement]
    notes: list[str] = field(default_factory=list)
    estimate: Estimate | None = None


def conclude(project: Project, audited: bool) -> Conclusion:
    """This leaves `results/` as it is."""
    with project.locked():
        driver = Driver(project, open_settings(project).params)
        if audited:
            return _of_audit(driver.fetch("audit"), driver.fetch("labels"), driver.recogniser.linking)
        driver.reach("evaluate", kept=("evaluate",))
        return Conclusion([Statement(f"{headline(driver.fetch('evaluate').metrics)}.")])


def in_words(share: Interval, claim: str) -> Statement:
    """As a count in 100 or, for a small share, in a larger number. The interval is rounded outwards."""
    whole = 100 if share.value >= 0.01 or not share.value else 1000 if share.value >= 0.001 else 10_000
    low, high = floor(round(share.low * whole, 6)), ceil(round(share.high * whole, 6))
    likely = f" (very likely {low:,} to {high:,})" * (low < high)
    return Statement(f"About {round(share.value * whole):,} in {whole:,} {claim}{likely}.", share)


def _of_audit(latest: Audit, labels: pl.DataFrame, linking: bool) -> Conclusion:
    left = len(latest.unanswered(labels))
    notes = [f"The audit has {counted(left, 'question')} left. Run er audit again to go on."] * bool(left)
    if not (audit := latest.reported(labels)) or not (found := audit.estimate(labels)):
        return Conclusion([Statement(f"An audit's figures need {FEWEST_ANSWERS} answers.")], notes)
    if audit is not latest:
        notes.insert(0, f"This is the audit of {audit.date}, which stands until the new one has as many answers.")
    notes.insert(
        0,
        f"This is from {counted(found.answered, 'answer')} to a random sample, and is about the result before them. "
        "A true pair whose records have nothing in common can go uncounted.",
    )
    made, true = ("links", "true links") if linking else ("matched pairs", "pairs of duplicates")
    if not audit.sample.matched:
        missed = "none that it missed" if found.recall.high == 1 else "that it missed some"
        return Conclusion([Statement(f"The result has no {made}, and the sample shows {missed}.")], notes)
    figures = [in_words(found.precision, f"{made} are right"), in_words(found.recall, f"{true} were found")]
    return Conclusion(figures, notes, found)

"""Target a precision: raise the threshold until the matches that are left are likely enough to be right."""

from dataclasses import dataclass

import numpy as np

from er_core.core.arrays import Floats
from er_core.core.cardinality import Cardinality, one_link_each
from er_core.core.logistic import sigmoid
from er_core.core.pairs import UNSURE, Answers, Pairs
from er_core.core.records import Records
from er_core.core.rules import NO_RULES, Rules
from er_core.resolve import Resolution, resolve
from er_core.resolve.outcome import SURE, Outcome, Weighted

_UNTAUGHT, _HALF_TAUGHT = 3.0, 100  # further mistakes for each that it expects with no labels; labels that halve them
LABELS_TO_EXPECT = 100
"""With fewer, the precision that the model expects is too often wrong to be told to anyone."""
_HALVINGS = 7
_DOUBTFUL = -1.0  # the log odds above which a pair that was left out is worth a look


@dataclass(frozen=True, kw_only=True)
class Decision(Resolution):
    """A resolution at a `threshold` of probability. With a precision to hold, it has the one that is `expected`."""

    rules: Rules = NO_RULES
    threshold: float = 0.5
    expected: float | None = None


def hold_precision(
    records: Records,
    pairs: Pairs,
    logit: Floats,
    answers: Answers,
    cardinality: Cardinality,
    target: float | None,
    rules: Rules = NO_RULES,
) -> Decision:
    """As `resolve`, at the lowest threshold from a half that is expected to reach the `target`, if there is one."""
    if not target:
        return Decision(**vars(resolve(records, pairs, logit, answers, cardinality, rules)), rules=rules)

    def at(threshold: float, answers: Answers = answers.taught) -> tuple[bool, Decision]:
        # A link keeps its probability. Clusters are joined by a mean of probabilities, so all of those move.
        raised = np.where(logit > threshold, logit, -SURE) if records.linking else logit - threshold
        resolution = resolve(records, pairs, raised, answers, cardinality, rules)
        expected = expected_precision(Outcome(records, pairs, logit, answers, resolution.frame, rules).matched, answers)
        chance = float(sigmoid(np.array(threshold)))
        return expected >= target, Decision(**vars(resolution), rules=rules, threshold=chance, expected=expected)

    low, high, (holds, best) = 0.0, 0.0, at(0)
    if not holds:
        best = at(high := float(logit.max(initial=0)))[1]
        for _ in range(_HALVINGS):
            holds, tried = at(middle := (low + high) / 2)
            low, high, best = (low, middle, tried) if holds else (middle, high, best)
    # A merge or a split has no say in the threshold, which would move other entities.
    return at(high, answers)[1] if len(answers.taught) < len(answers) else best


def expected_precision(matched: Weighted, answers: Answers) -> float:
    """The mean probability of these pairs, allowing that a model with few labels is surer than it should be."""
    caution = np.log1p(_UNTAUGHT * _HALF_TAUGHT / (_HALF_TAUGHT + len(answers.taught.sure)))
    return float(np.average(sigmoid(matched.logit - caution), weights=matched.weight)) if len(matched) else 1.0


def doubtful_band(outcome: Outcome, cardinality: Cardinality) -> Weighted:
    """The unanswered pairs that were left out and might be matches, the likeliest first.

    One that the model itself rejects is not among them when a limit on links leaves it no room.
    """
    band, records = outcome.apart(_DOUBTFUL), outcome.records
    wanted = outcome.said(UNSURE).find(band.pairs) < 0
    if records.linking:
        table = records.rows["table"].to_numpy()
        taken = np.zeros(len(table), np.bool_)
        taken[outcome.links.left] = taken[outcome.links.right] = True
        taken &= np.array(one_link_each(cardinality))[table]
        wanted &= (band.logit > 0) | ~(taken[band.pairs.left] | taken[band.pairs.right])
    return band[wanted]

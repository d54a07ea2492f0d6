"""Precision and recall from a sample's answers, as a posterior over the number of errors in each stratum.

A hundred answers cannot bound the errors among a million rejected pairs by counting alone. So the strata share a
calibration curve, from the model's log odds of an error to the true error rate, with an unknown intercept and slope.
Each stratum's own rate has a Beta prior around that curve, weak enough for its answers to override it.
"""

from dataclasses import astuple, dataclass, replace

import numpy as np

from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.evaluate.audit.strata import Sample, Stratum

_DRAWS = 4000
_INTERCEPT_DEVIATION = 2.0  # in log odds
_SLOPES = 0.55, 2.5
_CONFIDENT_ERRORS = 1e-4, 0.3  # the share of matches that are wrong however sure the model is
_MISSES_PER_CONFIDENT_ERROR = 0.15  # confidently rejected true matches, for each confident false match
_PRIOR_STRENGTH = 1.0  # the curve is worth as much as this many mistakes seen in a stratum
_LEAST_REACH = 0.5  # the second search's recall on the matches lost in blocking, at least, as a share of `reach`


@dataclass(frozen=True)
class Interval:
    """The median, and the bounds of a 95% interval."""

    value: float
    low: float
    high: float

    def written(self, style: str) -> str:
        return f"{self.value:{style}} (95% interval: {self.low:{style}} to {self.high:{style}})"


@dataclass(frozen=True)
class Estimate:
    """`lost` counts the true pairs that blocking missed. `recall` counts them as missed too."""

    precision: Interval
    recall: Interval
    lost: Interval
    questions: int
    answered: int
    unsure: int

    def figures(self) -> dict[str, float]:
        """As metrics.json names them."""
        intervals = {"audit_precision": self.precision, "audit_recall": self.recall, "audit_lost": self.lost}
        return {
            name + end: value
            for name, interval in intervals.items()
            for end, value in zip(("", "_low", "_high"), astuple(interval), strict=True)
        }

    def __str__(self) -> str:
        return (
            f"{self.answered} answers{f', {self.unsure} of them unsure' * bool(self.unsure)}.\n"
            f"  Precision          {self.precision.written('.1%')}\n"
            f"  Recall             {self.recall.written('.1%')}\n"
            f"  Lost by blocking   {self.lost.written(',.0f')} true pairs, which recall allows for"
        )


def estimate(sample: Sample, answers: Floats) -> Estimate:
    """`answers` has 1, 0, 0.5 for unsure or NaN for unanswered, for each question.

    Half of the posterior draws count every unsure answer as an error in the result, and half count none.
    """
    rng = np.random.default_rng(0)
    drawn_from, count = np.array(sample.drawn_from, np.int64), len(sample.strata)
    part = np.array([stratum.part for stratum in sample.strata], str)

    def tally(which: Bools) -> Ints:
        return np.bincount(drawn_from[which], minlength=count)

    seen, unsure = tally(~np.isnan(answers)), tally(answers == 0.5)
    wrong = np.where(part == "matched", tally(answers == 0), tally(answers == 1))
    mistakes = np.zeros((2 * _DRAWS, count))
    for matched in (True, False):
        which = np.flatnonzero((part == "matched") == matched)
        strata = [sample.strata[at] for at in which]
        # True matches that the model confidently rejects are spread evenly over the unmatched pairs.
        blind = (
            1 if matched else min(1, _MISSES_PER_CONFIDENT_ERROR * sample.matched / max(1, sum(s.size for s in strata)))
        )
        readings = (_mistakes(strata, seen[which], found[which], blind, rng) for found in (wrong, wrong + unsure))
        mistakes[:, which] = np.vstack(list(readings))
    false, rejected, beyond = (mistakes[:, part == name].sum(axis=1) for name in ("matched", "rejected", "beyond"))
    lost = beyond / rng.uniform(_LEAST_REACH * sample.reach, 1, len(beyond))
    right = sample.matched - false
    precision, recall = _share(right, right + false), _share(right, right + rejected + lost)
    # As with Jeffreys' interval (Brown, Cai and DasGupta 2001), seeing no mistake cannot rule out that there is none.
    if not wrong[part == "matched"].any():
        precision = replace(precision, high=1.0)
    if not wrong[part != "matched"].any():
        recall = replace(recall, high=1.0)
    return Estimate(precision, recall, _interval(lost, 0), len(answers), int(seen.sum()), int(unsure.sum()))


def _mistakes(strata: list[Stratum], seen: Ints, found: Ints, blind: float, rng: np.random.Generator) -> Ints:
    """Draws of each stratum's mistakes: curves from the prior, resampled by their beta-binomial likelihood."""
    from scipy.special import betaln

    def log_uniform(bounds: tuple[float, float]) -> Floats:
        return np.exp(rng.uniform(np.log(bounds[0]), np.log(bounds[1]), (_DRAWS, 1)))

    size, doubt = np.array([s.size for s in strata]), np.array([s.doubt for s in strata])
    rate = sigmoid(rng.normal(0, _INTERCEPT_DEVIATION, (_DRAWS, 1)) + log_uniform(_SLOPES) * doubt)
    rate = (rate + blind * (1 - rate) * log_uniform(_CONFIDENT_ERRORS)).clip(1e-9, 1 - 1e-9)
    strength = _PRIOR_STRENGTH / np.minimum(rate, 1 - rate)
    wrong, right = strength * rate, strength * (1 - rate)
    evidence = (betaln(wrong + found, right + seen - found) - betaln(wrong, right)).sum(axis=1)
    likelihood = np.exp(evidence - evidence.max())
    kept = rng.choice(_DRAWS, _DRAWS, p=likelihood / likelihood.sum())
    own_rate = rng.beta(wrong[kept] + found, right[kept] + seen - found)
    return found + rng.binomial((size - seen).astype(np.int64), own_rate)


def _share(part: Floats, whole: Floats) -> Interval:
    return _interval(np.divide(part, whole, out=np.ones(len(part)), where=whole > 0), 4)


def _interval(draws: Floats, digits: int) -> Interval:
    value, low, high = np.quantile(draws, [0.5, 0.025, 0.975]) * 10**digits
    return Interval(*(float(end) / 10**digits for end in (np.round(value), np.floor(low), np.ceil(high))))

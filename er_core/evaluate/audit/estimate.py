"""Precision and recall from a sample's answers, as a posterior over the number of errors in each stratum.

A hundred answers cannot bound the errors among a million rejected pairs by counting alone. So the strata share a
calibration curve, from the model's log odds of an error to the true error rate, with an unknown intercept and slope.
Distant pairs are too many for any curve, so their matches are an unknown multiple of those missed nearby.
Each stratum's own rate has a Beta prior around that, weak enough for its answers to override it.
"""

from dataclasses import astuple, dataclass, replace

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.evaluate.audit.second_search import THINNING
from er_core.evaluate.audit.strata import Sample

_DRAWS = 4000
_INTERCEPT_DEVIATION = 2.0  # in log odds
_SLOPES = 0.55, 2.5
_CONFIDENT_ERRORS = 1e-4, 1.0  # the share of matches that are wrong however sure the model is
_MISSES_PER_CONFIDENT_ERROR = 0.05  # confidently rejected true matches, for each confident false match
_PRIOR_STRENGTHS = 0.1, 3.0  # the prior is worth as much as this many mistakes seen in a stratum
_DISTANT_PER_NEAR = 0.05  # the median of the distant matches for each one missed nearby, where entities are small
_CROWDING = 10.0  # what that median gains if every near pair is a match, which is the sign of large entities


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
    false, rejected, lost = np.hstack([_errors(sample, seen, found, rng) for found in (wrong, wrong + unsure)])
    right = sample.matched - false
    precision, recall = _share(right, right + false), _share(right, right + rejected + lost)
    # As with Jeffreys' interval (Brown, Cai and DasGupta 2001), seeing no mistake cannot rule out that there is none.
    if not wrong[part == "matched"].any():
        precision = replace(precision, high=1.0)
    if not wrong[part != "matched"].any():
        recall = replace(recall, high=1.0)
    return Estimate(precision, recall, _interval(lost, 0), len(answers), int(seen.sum()), int(unsure.sum()))


def _errors(sample: Sample, seen: Ints, found: Ints, rng: np.random.Generator) -> Ints:
    """Three rows of draws: the false matches, the true ones that were rejected, and those lost in blocking."""
    schema = {"part": pl.String, "size": pl.Int64, "doubt": pl.Float64, "depth": pl.Int64}
    strata = pl.DataFrame(list(map(astuple, sample.strata)), schema, orient="row").with_columns(seen=seen, found=found)
    matched, distant = strata.filter(part="matched"), strata.filter(part="distant")
    near = strata.filter(pl.col("part").is_in(["rejected", "beyond"]))
    near_pairs, beyond = max(1, int(near["size"].sum())), (near["part"] == "beyond").to_numpy()
    false, _ = _mistakes(matched, _calibrated_rates(matched, 1, rng), rng)
    # True matches that the model confidently rejects are spread evenly over the near pairs.
    blind = min(1, _MISSES_PER_CONFIDENT_ERROR * sample.matched / near_pairs)
    missed, _ = _mistakes(near, _calibrated_rates(near, blind, rng), rng)
    far, kept = _mistakes(distant, _distant_rates(distant, missed.sum(axis=1), near_pairs, rng), rng)
    rejected, lost = missed[kept][:, ~beyond], np.hstack([missed[kept][:, beyond], far])
    return np.stack([draws.sum(axis=1) for draws in (false, rejected, lost)])


def _calibrated_rates(strata: pl.DataFrame, blind: float, rng: np.random.Generator) -> Floats:
    """Draws from the prior of each stratum's error rate, each from one calibration curve."""
    intercept, slope = rng.normal(0, _INTERCEPT_DEVIATION, (_DRAWS, 1)), _log_uniform(_SLOPES, rng)
    rate = sigmoid(intercept + slope * strata["doubt"].to_numpy())
    return rate + blind * (1 - rate) * _log_uniform(_CONFIDENT_ERRORS, rng)


def _distant_rates(strata: pl.DataFrame, missed: Ints, near_pairs: int, rng: np.random.Generator) -> Floats:
    """Draws from the prior of each depth's share of matches, given the draws of how many were `missed` nearby.

    The multiple is log-logistic, whose heavy tail lets a few answers raise it a hundredfold. The matches lie around
    one depth, which is greater for larger entities.
    """
    multiple = (_DISTANT_PER_NEAR + _CROWDING * missed / near_pairs) * np.exp(rng.logistic(size=_DRAWS))
    depth = strata["depth"].to_numpy()
    spread = float(THINNING) ** -np.abs(depth - rng.uniform(0, depth.max(initial=0), (_DRAWS, 1)))
    matches = (multiple * (missed + 1))[:, None] * spread / spread.sum(axis=1, keepdims=True)
    return matches / strata["size"].to_numpy()


def _mistakes(strata: pl.DataFrame, rate: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Draws of each stratum's mistakes, and which draw of `rate` each is from. Those are resampled by likelihood."""
    from scipy.special import betaln

    size, seen, found = (strata[name].to_numpy() for name in ("size", "seen", "found"))
    rate = rate.clip(1e-18, 1 - 1e-3)
    strength = _log_uniform(_PRIOR_STRENGTHS, rng) / np.minimum(rate, 1 - rate)
    wrong, right = strength * rate, strength * (1 - rate)
    evidence = (betaln(wrong + found, right + seen - found) - betaln(wrong, right)).sum(axis=1)
    likelihood = np.exp(evidence - evidence.max())
    kept = rng.choice(_DRAWS, _DRAWS, p=likelihood / likelihood.sum())
    own_rate = rng.beta(wrong[kept] + found, right[kept] + seen - found)
    return found + rng.binomial(size - seen, own_rate), kept


def _log_uniform(bounds: tuple[float, float], rng: np.random.Generator) -> Floats:
    return np.exp(rng.uniform(np.log(bounds[0]), np.log(bounds[1]), (_DRAWS, 1)))


def _share(part: Floats, whole: Floats) -> Interval:
    return _interval(np.divide(part, whole, out=np.ones(len(part)), where=whole > 0), 4)


def _interval(draws: Floats, digits: int) -> Interval:
    value, low, high = np.quantile(draws, [0.5, 0.025, 0.975]) * 10**digits
    return Interval(*(float(end) / 10**digits for end in (np.round(value), np.floor(low), np.ceil(high))))

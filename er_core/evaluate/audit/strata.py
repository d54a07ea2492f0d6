"""Draw an audit's stratified sample. Within a stratum every pair is equally likely, whatever its score."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import log_odds, sigmoid
from er_core.core.pairs import Pairs
from er_core.evaluate.audit.second_search import MissedPairs
from er_core.resolve.outcome import Outcome, Weighted

Part = Literal["matched", "rejected", "beyond"]

SHARE_OF_QUESTIONS: dict[Part, float] = {"matched": 0.45, "rejected": 0.45, "beyond": 0.1}
_BANDS = (-9.0, -7.0, -5.5, -4.0, -2.5, -1.0)  # of the log odds that the result is wrong about a pair
_TEMPERING = 0.6  # scales the log odds when questions are shared out, so that confident strata get some


@dataclass(frozen=True)
class Stratum:
    """`size` pairs of one part of the result, and the model's log odds that it is wrong about one of them."""

    part: Part
    size: int
    doubt: float


@dataclass(frozen=True)
class Sample:
    """The strata, and the one that each question came from. Pairs that already had a label are in no stratum.

    `matched` counts the result's links, or its pairs within clusters. `reach` is the second search's recall.
    """

    strata: tuple[Stratum, ...]
    drawn_from: tuple[int, ...]
    matched: int
    reach: float


def draw_sample(outcome: Outcome, beyond: MissedPairs, count: int, seed: int = 0) -> tuple[Sample, Pairs]:
    """Up to `count` pairs of rows. They are shuffled, so the order reveals nothing and any prefix is a fair sample."""
    rng = np.random.default_rng(seed)
    matched = outcome.matched
    parts: dict[Part, Weighted] = {
        "matched": matched[np.isfinite(matched.logit)],
        "rejected": outcome.apart(),
        "beyond": beyond.found,
    }
    strata: list[Stratum] = []
    drawn, turns, drawn_from = [], [], []
    for part, pairs in parts.items():
        # A pair rejected despite a high score lost to a rival or a limit on links, so it counts as even odds.
        doubt = -pairs.logit if part == "matched" else pairs.logit.clip(max=0)
        band = np.digitize(doubt, _BANDS)
        layers = [(pairs[band == number], doubt[band == number]) for number in np.unique(band)]
        own = [_stratum(part, layer.weight, doubts) for layer, doubts in layers]
        for stratum, (layer, _), share in zip(own, layers, _shares(own), strict=True):
            rows = _draw(outcome, layer, stratum, count, rng)
            drawn.append(rows)
            turns.append((np.arange(len(rows)) + 0.5) / (share * SHARE_OF_QUESTIONS[part]))
            drawn_from.append(np.full(len(rows), len(strata)))
            strata.append(stratum)
    keys, turn, origin = (np.concatenate([np.zeros(0, np.int64), *each]) for each in (drawn, turns, drawn_from))
    chosen = rng.permutation(np.argsort(turn, kind="stable")[:count])
    sample = Sample(tuple(strata), tuple(origin[chosen].tolist()), round(matched.weight.sum()), beyond.reach)
    return sample, Pairs.from_keys(keys[chosen])


def _stratum(part: Part, weight: Floats, doubt: Floats) -> Stratum:
    mean = np.average(sigmoid(doubt.astype(np.float64)), weights=weight)
    return Stratum(part, max(1, round(weight.sum())), round(float(log_odds(np.array(mean))), 3))


def _shares(strata: list[Stratum]) -> Floats:
    """Each stratum's share of the questions: by the square root of its expected errors, so that none is starved."""
    expected = np.array([stratum.size * sigmoid(np.array(_TEMPERING * stratum.doubt)) for stratum in strata])
    return expected**0.5 / (expected**0.5).sum()


def _draw(outcome: Outcome, layer: Weighted, stratum: Stratum, count: int, rng: np.random.Generator) -> Ints:
    """The keys of distinct pairs of rows, in a random order."""
    slots = rng.choice(stratum.size, min(count, stratum.size), replace=False)
    total = np.cumsum(layer.weight)
    rows = layer.pairs[np.searchsorted(total, (slots + 0.5) * total[-1] / stratum.size)]
    if stratum.part != "matched":
        start, members = outcome.members
        groups = outcome.group[rows.left], outcome.group[rows.right]
        rows = Pairs.of(*(members[rng.integers(start[group], start[group + 1])] for group in groups))
    return rows.keys[np.sort(np.unique(rows.keys, return_index=True)[1])]

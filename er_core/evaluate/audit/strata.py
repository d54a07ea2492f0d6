"""Draw an audit's stratified sample. Within a stratum every pair is equally likely, whatever its score."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import log_odds, sigmoid
from er_core.core.pairs import Pairs
from er_core.evaluate.audit.second_search import MissedPairs
from er_core.resolve.outcome import Outcome, Weighted

Part = Literal["matched", "rejected", "beyond", "distant"]
"""Pairs that were never candidates are `beyond` if one record is among the other's nearest, and otherwise `distant`."""

SHARE_OF_QUESTIONS: dict[Part, float] = {"matched": 0.4, "rejected": 0.4, "beyond": 0.1, "distant": 0.1}
_BANDS = (-9.0, -7.0, -5.5, -4.0, -2.5, -1.0)  # of the log odds that the result is wrong about a pair
_BY_SIZE = 1 / 3  # of the questions about matches, the share that goes by size alone, in case the scores mislead
_TEMPERING = 0.6  # scales the log odds when questions are shared out, so that confident strata get some


@dataclass(frozen=True)
class Stratum:
    """`size` pairs of one part of the result, and the model's log odds that it is wrong about one of them.

    Distant pairs have a stratum for each `depth` of the second search.
    """

    part: Part
    size: int
    doubt: float
    depth: int = 0


@dataclass(frozen=True)
class Sample:
    """The strata, and the one that each question came from. Pairs that already had a label are in no stratum.

    `matched` counts the result's links, or its pairs within clusters.
    """

    strata: tuple[Stratum, ...]
    drawn_from: tuple[int, ...]
    matched: int


def draw_sample(outcome: Outcome, missed: MissedPairs, count: int, seed: int = 0) -> tuple[Sample, Pairs]:
    """Up to `count` pairs of rows. They are shuffled, so the order reveals nothing and any prefix is a fair sample."""
    rng = np.random.default_rng(seed)
    matched = outcome.matched
    parts: dict[Part, list[tuple[Stratum, Weighted]]] = {
        "matched": _by_score("matched", matched[np.isfinite(matched.logit)]),
        "rejected": _by_score("rejected", outcome.apart()),
        "beyond": _by_score("beyond", missed.found[missed.depth == 0]),
        "distant": _by_depth(missed),
    }
    strata: list[Stratum] = []
    drawn, turns, drawn_from = [], [], []
    for part, layers in parts.items():
        for (stratum, layer), share in zip(layers, _shares(part, [stratum for stratum, _ in layers]), strict=True):
            rows = _draw(outcome, layer, stratum, count, rng)
            drawn.append(rows)
            turns.append((np.arange(len(rows)) + 0.5) / (share * SHARE_OF_QUESTIONS[part]))
            drawn_from.append(np.full(len(rows), len(strata)))
            strata.append(stratum)
    keys, turn, origin = (np.concatenate([np.zeros(0, np.int64), *each]) for each in (drawn, turns, drawn_from))
    order = np.argsort(turn, kind="stable")
    # The second search may find a pair from both its ends, and so put it in two strata.
    chosen = rng.permutation(order[np.sort(np.unique(keys[order], return_index=True)[1])][:count])
    sample = Sample(tuple(strata), tuple(origin[chosen].tolist()), round(matched.weight.sum()))
    return sample, Pairs.from_keys(keys[chosen])


def _by_score(part: Part, pairs: Weighted) -> list[tuple[Stratum, Weighted]]:
    band = np.digitize(_doubt(part, pairs), _BANDS)
    return [(_stratum(part, layer := pairs[band == number]), layer) for number in np.unique(band)]


def _by_depth(missed: MissedPairs) -> list[tuple[Stratum, Weighted]]:
    depths = np.unique(missed.depth[missed.depth > 0]).tolist()
    return [(_stratum("distant", layer := missed.found[missed.depth == depth], depth), layer) for depth in depths]


def _doubt(part: Part, pairs: Weighted) -> Floats:
    """A pair rejected despite a high score lost to a rival or a limit on links, so it counts as even odds."""
    return -pairs.logit if part == "matched" else pairs.logit.clip(max=0)


def _stratum(part: Part, pairs: Weighted, depth: int = 0) -> Stratum:
    mean = np.average(sigmoid(_doubt(part, pairs).astype(np.float64)), weights=pairs.weight)
    return Stratum(part, max(1, round(pairs.weight.sum())), round(float(log_odds(np.array(mean))), 3), depth)


def _shares(part: Part, strata: list[Stratum]) -> Floats:
    """Each stratum's share of its part's questions: by the square root of its expected errors, so none is starved."""
    size, doubt, depth = np.array([(s.size, s.doubt, s.depth) for s in strata]).reshape(-1, 3).T
    # Among distant pairs the scores say little, and matches are easier to find at a lesser depth.
    claim = 1 / depth if part == "distant" else (size * sigmoid(_TEMPERING * doubt)) ** 0.5
    by_size = _BY_SIZE if part == "matched" else 0
    return (1 - by_size) * claim / claim.sum() + by_size * size / size.sum()


def _draw(outcome: Outcome, layer: Weighted, stratum: Stratum, count: int, rng: np.random.Generator) -> Ints:
    """The keys of distinct pairs of rows, in a random order."""
    slots = rng.choice(stratum.size, min(count, stratum.size), replace=False)
    total = np.cumsum(layer.weight)
    rows = layer.pairs[np.searchsorted(total, (slots + 0.5) * total[-1] / stratum.size)]
    if stratum.part == "rejected":
        start, members = outcome.members
        groups = outcome.group[rows.left], outcome.group[rows.right]
        rows = Pairs.of(*(members[rng.integers(start[group], start[group + 1])] for group in groups))
    elif stratum.part != "matched":
        start, ends = outcome.records.row_start, outcome.records.records_of(rows)
        rows = Pairs.of(*(rng.integers(start[record], start[record + 1]) for record in (ends.left, ends.right)))
    return rows.keys[np.sort(np.unique(rows.keys, return_index=True)[1])]

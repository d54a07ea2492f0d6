"""The match weight of each comparison level of each field (Fellegi and Sunter 1969), estimated with no labels."""

from dataclasses import dataclass, field

import numpy as np

from er_core.compare.features import FIELD, WEIGHTS
from er_core.core.arrays import Bools, Bytes, Floats, Ints, signed
from er_core.core.logistic import fit_logistic
from er_core.match.similarity.drop_rates import DropRates, weigh_drops
from er_core.runtime.kernels import kernel
from er_core.runtime.parallel import in_batches

LEVELS = 48
_SAMPLE = 20_000
_MEAN, _DEVIATION, _WORTH = range(3)

# About how similar two values are at each level, in a field of text and in one of numbers or dates.
_STEP = np.arange(LEVELS)
_OF_TEXT = np.where(_STEP < 7, 1, 0.12 * ((_STEP - 7) % 6) + 0.15 * ((_STEP - 7) // 6 % 3))
_OF_NUMBERS = np.where(_STEP < 7, 1, 0.85 - 0.09 * ((_STEP - 8) % 10))


@dataclass(frozen=True)
class MatchWeights:
    """`weight` is the log likelihood ratio of each level of each field, where level 0, a blank, is no evidence.

    Fields repeat one another, so `share` says how much of each weight to add to `base` for the log odds of a match.
    `log_m` is the log of each level's m probability, over that of the field's commonest level. Where it is very low
    the field vetoes, even if strangers seldom have that level either, as with two first names and one surname.
    """

    weight: Floats
    log_m: Floats
    share: Floats
    base: float
    drops: DropRates = field(default_factory=DropRates)


def comparison_levels(of_fields: Bytes, is_text: Bools) -> Bytes:
    """The comparison level of each pair in each field."""
    levels = np.zeros(of_fields.shape[:2], np.uint8)
    in_batches(lambda batch: _levels(of_fields[batch], is_text, levels[batch]), len(levels), 65536)
    return levels


def estimate(levels: Bytes, probability: Floats) -> MatchWeights:
    """The weights that the pairs' probabilities of being matches imply: one step of expectation maximisation."""
    counts = np.zeros((2, levels.shape[1], LEVELS))
    _count(levels, probability, counts)
    matches, others = counts
    odds = (matches[:, 1:].sum(1, keepdims=True) + 0.5) / (others[:, 1:].sum(1, keepdims=True) + 0.5)
    matches = np.maximum(matches - 1, 0)  # or a pair that agrees in a way of its own would vouch for itself
    # Each level starts with a few pairs at the field's own odds, so that a rare one stays near no evidence.
    weight = np.log((matches + np.sqrt(odds)) / (others + 1 / np.sqrt(odds)) / odds).astype(np.float32)
    log_m = np.log((matches + 0.3) / (matches[:, 1:].max(1, keepdims=True) + 0.3)).astype(np.float32)
    weight[:, 0] = log_m[:, 0] = 0

    step = 1 + len(levels) // _SAMPLE
    design = np.column_stack([weight[np.arange(len(weight)), levels[::step]], np.ones(len(levels[::step]))])
    fitted = fit_logistic(design, probability[::step], penalty=3, steps=6)
    return MatchWeights(weight, log_m, fitted[:-1].astype(np.float32), float(fitted[-1]))


def profile(weights: MatchWeights, is_text: Bools) -> Floats:
    """For each field: the mean and the deviation of its similarity among matches, and its worth.

    Its worth is how many of those deviations that mean lies above the mean of the other candidates.
    """
    m = np.exp(weights.log_m[:, 1:].astype(np.float64))
    m -= m.min(1, keepdims=True) - 1e-6
    m, u = (each / each.sum(1, keepdims=True) for each in (m, m * np.exp(-weights.weight[:, 1:])))
    similarity = _similarities(is_text)[:, 1:]
    mean = (m * similarity).sum(1)
    deviation = np.sqrt((m * (similarity - mean[:, None]) ** 2).sum(1) + 0.02)
    return np.column_stack([mean, deviation, np.maximum(mean - (u * similarity).sum(1), 0) / deviation])


def corroboration(weights: MatchWeights, is_text: Bools) -> float:
    """The worth of all the fields but the best."""
    return float(np.sort(profile(weights, is_text)[:, _WORTH])[:-1].sum())


class Weigher:
    """Match weights, laid out for weighing pairs."""

    def __init__(self, weights: MatchWeights, is_text: Bools) -> None:
        mean, deviation, worth = profile(weights, is_text).T[:, :, None]
        similarity, filled = _similarities(is_text), _STEP > 0
        worth = (worth + 0.05) * filled / (worth.sum() + 0.05 * len(worth) + 1e-9)
        shortfall = np.maximum(mean - similarity, 0) / deviation * filled
        shared = weights.weight * weights.share[:, None]
        parts = weights.weight, shared, weights.log_m, worth, worth * similarity, shortfall
        self.weights, self._table, self._drops = weights, np.stack(parts, 2, dtype=np.float32), weights.drops.table()

    def __call__(self, levels: Bytes, dropped: Ints) -> Floats:
        """The `Weights` features of each pair, on the scale of log odds."""
        out = np.empty((len(levels), len(WEIGHTS)), np.float32)

        def work(batch: slice) -> None:
            _weigh(levels[batch], self._table, self.weights.base, out[batch])
            weigh_drops(dropped[batch], self._drops, out[batch])

        in_batches(work, len(levels), 65536)
        return out


def _similarities(is_text: Bools) -> Floats:
    return np.where(is_text[:, None], _OF_TEXT, _OF_NUMBERS)


@kernel
def _levels(of_fields: Bytes, is_text: Bools, levels: Bytes) -> None:
    for pair in range(len(of_fields)):
        for at in range(len(is_text)):
            m = of_fields[pair, at]
            edit, less, more = signed(m[FIELD.edit]), signed(m[FIELD.less_found]), signed(m[FIELD.more_found])
            if edit == 0:
                level = 0
            elif edit == 255:
                level = 1 + m[FIELD.idf] // 43
            elif is_text[at] or not m[FIELD.gap]:
                found = (3 + (less > 128) + (less > 200)) if more > 215 else (more > 60) + (more > 150)
                level = 7 + found + 6 * ((edit > 110) + (edit > 185)) + 18 * (is_text[at] and m[FIELD.gap] > 25)
            else:
                gap = abs(signed(m[FIELD.gap]) - 128)
                step = 0
                for bound in (16, 26, 36, 46, 56, 68, 82, 98, 114):
                    step += gap > bound
                level = 8 + step + 10 * (m[FIELD.gap] > 128) + 20 * (edit > 185)
            levels[pair, at] = level


@kernel
def _count(levels: Bytes, probability: Floats, counts: Floats) -> None:
    for pair in range(len(levels)):
        for at in range(levels.shape[1]):
            counts[0, at, levels[pair, at]] += probability[pair]
            counts[1, at, levels[pair, at]] += 1 - probability[pair]


@kernel
def _weigh(levels: Ints, table: Floats, base: float, out: Floats) -> None:
    for pair in range(len(levels)):
        odds, total, against, worst, best = np.float32(base), np.float32(0), np.float32(0), np.float32(0), np.float32(0)
        log_m_sum = least_log_m = filled = similarity = shortfall = worst_shortfall = np.float32(0)
        for at in range(levels.shape[1]):
            row = table[at, levels[pair, at]]
            weight, log_m = row[0], row[2]
            odds, total, against = odds + row[1], total + weight, against + min(weight, np.float32(0))
            worst, best = min(worst, weight), max(best, weight)
            log_m_sum, least_log_m = log_m_sum + log_m, min(least_log_m, log_m)
            filled, similarity = filled + row[3], similarity + row[4]
            shortfall, worst_shortfall = shortfall + row[5], max(worst_shortfall, row[5])
        for at, value in enumerate((odds, total, against, worst, best, log_m_sum, least_log_m)):
            out[pair, WEIGHTS.weights_logit + at] = value
        out[pair, WEIGHTS.worth_similarity] = 16 * similarity / (filled + 1e-3) - 8
        out[pair, WEIGHTS.worth_filled] = 8 * filled
        out[pair, WEIGHTS.shortfall], out[pair, WEIGHTS.worst_shortfall] = shortfall, 2 * worst_shortfall

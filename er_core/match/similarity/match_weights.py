"""The match weight of each comparison level of each field (Fellegi and Sunter 1969), estimated with no labels."""

from dataclasses import dataclass

import numpy as np

from er_core.compare.features import FIELD, WEIGHTS
from er_core.core.arrays import Bools, Bytes, Floats, Ints, signed
from er_core.core.logistic import fit_logistic, sigmoid
from er_core.runtime.kernels import kernel
from er_core.runtime.parallel import in_batches

LEVELS = 48
_SAMPLE = 20_000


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


def comparison_levels(of_fields: Bytes, is_text: Bools) -> Bytes:
    """The comparison level of each pair in each field."""
    levels = np.zeros(of_fields.shape[:2], np.uint8)
    in_batches(lambda batch: _levels(of_fields[batch], is_text, levels[batch]), len(levels), 65536)
    return levels


def estimate(levels: Bytes, logit: Floats) -> MatchWeights:
    """The weights that the pairs' present log odds imply: one step of expectation maximisation."""
    probability = sigmoid(logit)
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


def weight_features(weights: MatchWeights, levels: Bytes) -> Floats:
    """The `Weights` features of each pair."""
    out = np.empty((len(levels), len(WEIGHTS)), np.float32)
    in_batches(
        lambda b: _weigh(levels[b], weights.weight, weights.log_m, weights.share, weights.base, out[b]),
        len(levels),
        65536,
    )
    return out


@kernel
def _levels(of_fields: Bytes, is_text: Bools, levels: Bytes) -> None:
    for pair in range(len(of_fields)):
        for field in range(len(is_text)):
            m = of_fields[pair, field]
            edit, less, more = signed(m[FIELD.edit]), signed(m[FIELD.less_found]), signed(m[FIELD.more_found])
            if edit == 0:
                level = 0
            elif edit == 255:
                level = 1 + m[FIELD.idf] // 43
            elif is_text[field] or not m[FIELD.gap]:
                found = (3 + (less > 128) + (less > 200)) if more > 215 else (more > 60) + (more > 150)
                level = 7 + found + 6 * ((edit > 110) + (edit > 185)) + 18 * (is_text[field] and m[FIELD.gap] > 25)
            else:
                gap = abs(signed(m[FIELD.gap]) - 128)
                step = 0
                for bound in (16, 26, 36, 46, 56, 68, 82, 98, 114):
                    step += gap > bound
                level = 8 + step + 10 * (m[FIELD.gap] > 128) + 20 * (edit > 185)
            levels[pair, field] = level


@kernel
def _count(levels: Bytes, probability: Floats, counts: Floats) -> None:
    for pair in range(len(levels)):
        for field in range(levels.shape[1]):
            counts[0, field, levels[pair, field]] += probability[pair]
            counts[1, field, levels[pair, field]] += 1 - probability[pair]


@kernel
def _weigh(levels: Ints, weight: Floats, log_m: Floats, share: Floats, base: float, out: Floats) -> None:
    for pair in range(len(levels)):
        odds, total, against, worst, best, log_m_sum, least_log_m = base, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        for field in range(levels.shape[1]):
            value, common = weight[field, levels[pair, field]], log_m[field, levels[pair, field]]
            log_m_sum, least_log_m = log_m_sum + common, min(least_log_m, common)
            odds, total, against = odds + share[field] * value, total + value, against + min(value, 0)
            worst, best = min(worst, value), max(best, value)
        for at, value in enumerate((odds, total, against, worst, best, log_m_sum, least_log_m)):
            out[pair, at] = value

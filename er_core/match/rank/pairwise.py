"""The paper's ranker: a logistic function, fitted to put each block's matches above its other candidates."""

from dataclasses import dataclass

import numpy as np

from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.match.rank.ranking_feature import above_block_mean, folds_by_block

PENALTIES = (10_000.0, 1000.0, 100.0, 10.0, 1.0, 0.1)
"""The values of λ that are tried. Of those that do equally well, the first is taken."""


@dataclass(frozen=True)
class LogisticRanker:
    """f(x) = 1 / (1 + exp(-w·x)), where x ends in a constant 1."""

    weights: Floats

    def __call__(self, features: Floats) -> Floats:
        return sigmoid(features @ self.weights[:-1] + self.weights[-1])

    def gradient(self, features: Floats, d_score: Floats) -> Floats:
        """The gradient of `d_score @ self(features)` with respect to the weights."""
        score = self(features)
        slope = d_score * score * (1 - score)
        return np.append(slope @ features, slope.sum())


def loss_coefficients(label: Ints, block: Ints) -> Floats:
    """What each pair's score is multiplied by in the loss.

    Over a block with P matches and N others, -Σ_x Σ_y (ℓ(x) - ℓ(y)) (f(x) - f(y)) is 2 (P Σ_other f - N Σ_match f), so
    the double sum takes one pass.
    """
    return 2.0 * (np.bincount(block, label)[block] - label * np.bincount(block)[block])


def pairwise_loss(weights: Floats, features: Floats, coefficient: Floats, penalty: float) -> tuple[float, Floats]:
    """L(w) of equation 2, and its gradient."""
    ranker = LogisticRanker(weights)
    loss = coefficient @ ranker(features) + penalty / 2 * weights @ weights
    return float(loss), ranker.gradient(features, coefficient) + penalty * weights


def fit_logistic_ranker(features: Floats, label: Ints, block: Ints, seed: int) -> LogisticRanker:
    """Fitted to 80% of the blocks for each λ, and the other 20% choose one, as in the paper's section 3."""
    coefficient = loss_coefficients(label, block)
    held_out = folds_by_block(block, 5, seed) == 0
    tried = [_minimise(features[~held_out], coefficient[~held_out], penalty) for penalty in PENALTIES]
    scores = [_validation_score(ranker(features[held_out]), label[held_out], block[held_out]) for ranker in tried]
    return tried[np.argmax(scores)]


def _validation_score(score: Floats, label: Ints, block: Ints) -> float:
    """Grows with the feature's correlation with the label. The loss itself would always favour the steepest f."""
    feature = above_block_mean(score, block)
    return float(feature @ label / (np.linalg.norm(feature) or 1))


def _minimise(features: Floats, coefficient: Floats, penalty: float) -> LogisticRanker:
    """The loss is not convex. It is least saturated at zero, so the search starts there."""
    from scipy.optimize import minimize

    used = coefficient != 0
    given = features[used].astype(np.float64), coefficient[used], penalty
    return LogisticRanker(minimize(pairwise_loss, np.zeros(features.shape[1] + 1), given, "L-BFGS-B", jac=True).x)

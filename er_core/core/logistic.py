"""The logistic function, and a small regression with it."""

import numpy as np

from er_core.core.arrays import Floats


def sigmoid(logit: Floats) -> Floats:
    """The probability for these log odds, in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(logit / 2)


def log_odds(chance: Floats) -> Floats:
    """The inverse of `sigmoid`, kept finite."""
    chance = np.clip(chance, 1e-9, 1 - 1e-9)
    return np.log(chance / (1 - chance))


def fit_logistic(design: Floats, chance: Floats, penalty: float, steps: int) -> Floats:
    """The weights of a few features that best give each row its `chance`, by Newton's method."""
    design, weights = design.astype(np.float64), np.zeros(design.shape[1])
    for _ in range(steps):
        guess = sigmoid(design @ weights)
        curvature = (design.T * (guess * (1 - guess))) @ design + penalty * np.eye(len(weights))
        weights += np.linalg.solve(curvature, design.T @ (chance - guess) - penalty * weights)
    return weights

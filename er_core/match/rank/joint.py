"""The paper's first open question: the ranker and the classifier, here logistic regression, trained together."""

from dataclasses import dataclass

import numpy as np

from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.match.rank.pairwise import LogisticRanker, fit_logistic_ranker, loss_coefficients, pairwise_loss
from er_core.match.rank.ranking_feature import above_block_mean


@dataclass(frozen=True)
class JointModel:
    """`weights` are the classifier's: one for each feature, then the ranking feature's, then the intercept."""

    ranker: LogisticRanker
    weights: Floats

    @classmethod
    def of(cls, flat: Floats) -> "JointModel":
        return cls(LogisticRanker(flat[: len(flat) // 2]), flat[len(flat) // 2 :])

    def inputs(self, features: Floats, block: Ints) -> Floats:
        return np.column_stack([features, above_block_mean(self.ranker(features), block), np.ones(len(features))])

    def logits(self, features: Floats, block: Ints) -> Floats:
        return self.inputs(features, block) @ self.weights


def joint_loss(flat: Floats, features: Floats, label: Ints, block: Ints) -> tuple[float, Floats]:
    """Cross-entropy, plus the pairwise loss of the mean pair, plus ‖weights‖²/2; and the gradient.

    Taking away the block's mean is a symmetric map, so the classifier's error reaches the ranker through the same map.
    """
    model, coefficient = JointModel.of(flat), loss_coefficients(label, block)
    inputs = model.inputs(features, block)
    logit = inputs @ model.weights
    error = sigmoid(logit) - label
    ranking, d_ranker = pairwise_loss(
        model.ranker.weights, features, coefficient / (np.abs(coefficient).mean() or 1), 0
    )
    d_ranker += model.ranker.gradient(features, model.weights[-2] * above_block_mean(error, block))
    loss = np.logaddexp(0, logit).sum() - label @ logit + ranking + flat @ flat / 2
    return float(loss), np.append(d_ranker, error @ inputs) + flat


def fit_joint(features: Floats, label: Ints, block: Ints, seed: int) -> JointModel:
    """Starts from the ranker trained alone."""
    from scipy.optimize import minimize

    start = np.append(fit_logistic_ranker(features, label, block, seed).weights, np.zeros(features.shape[1] + 2))
    return JointModel.of(
        minimize(joint_loss, start, (features.astype(np.float64), label, block), "L-BFGS-B", jac=True).x
    )

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from er_core.match.baselines import logits
from er_core.match.rank import RANKERS, above_block_mean, fit_joint, folds_by_block, pairwise, with_ranking_feature
from er_core.match.rank.joint import joint_loss
from er_core.match.rank.pairwise import LogisticRanker, fit_logistic_ranker, loss_coefficients, pairwise_loss


def ambiguous_blocks(blocks, seed):
    """A match stands out within its block, but blocks differ so much that no one threshold finds it."""
    random = np.random.default_rng(seed)
    block = np.repeat(np.arange(blocks), 5)
    label = np.tile([1, 0, 0, 0, 0], blocks)
    similarity = random.normal(0, 1, blocks)[block] + label + random.normal(0, 0.1, len(block))
    return np.column_stack([similarity, random.normal(size=len(block))]), label, block


def at_random(seed):
    random = np.random.default_rng(seed)
    return random.normal(size=(30, 3)), random.integers(0, 2, 30), random.integers(0, 9, 30), random.normal(size=9)


@pytest.mark.parametrize("seed", range(5))
def test_one_pass_gives_the_papers_double_sum_and_the_feature_is_equation_1(seed):
    features, label, block, weights = at_random(seed)
    f = LogisticRanker(weights[:4])(features)
    double = sum((label[x] - label[y]) * (f[x] - f[y]) for x in range(30) for y in range(30) if block[x] == block[y])
    loss, _ = pairwise_loss(weights[:4], features, loss_coefficients(label, block), 0.3)
    assert loss == pytest.approx(-double + 0.15 * weights[:4] @ weights[:4])
    assert above_block_mean(f, block) == pytest.approx([f[x] - f[block == block[x]].mean() for x in range(30)])


@pytest.mark.parametrize("seed", range(5))
def test_the_gradients_are_the_numerical_ones(seed):
    features, label, block, weights = at_random(seed)
    for at, loss in (
        (weights[:4], lambda w: pairwise_loss(w, features, loss_coefficients(label, block), 0.3)),
        (weights, lambda w: joint_loss(w, features, label, block)),
    ):
        assert loss(at)[1] == pytest.approx(approx_fprime(at, lambda w, loss=loss: loss(w)[0]), abs=1e-4)


def test_folds_keep_blocks_whole():
    block = np.random.default_rng(0).permutation(np.repeat(np.arange(100) * 3, 4))
    fold = folds_by_block(block, 5, 0)
    assert len(set(zip(block, fold, strict=True))) == 100
    assert np.bincount(fold).tolist() == [80] * 5


def test_held_out_blocks_choose_the_penalty(monkeypatch):
    features, label, block = ambiguous_blocks(100, 0)

    def weights(*penalties):
        monkeypatch.setattr(pairwise, "PENALTIES", penalties)
        return fit_logistic_ranker(features, label, block, 0).weights.tolist()

    # With next to no penalty f is a step, which says nothing of a block that lies on one side of it.
    assert weights(1e-3, 300.0, 1e-2) == weights(300.0) != weights(1e-3)


@pytest.mark.parametrize("ranker", [*RANKERS, "joint"])
def test_the_feature_finds_matches_that_no_global_boundary_can(ranker):
    features, label, block = ambiguous_blocks(400, 1)
    known = block < 300
    training = features[known], label[known], block[known], 0

    def errors(columns):
        found = logits("logistic regression", columns[known], label[known], columns[~known], 0) > 0
        return np.sum(found != label[~known])

    if ranker == "joint":
        with_feature = np.sum((fit_joint(*training).logits(features, block) >= 0)[~known] != label[~known])
    else:
        with_feature = errors(with_ranking_feature(features, block, RANKERS[ranker](*training)))
    assert with_feature < errors(features) / 2


@pytest.mark.parametrize("ranker", RANKERS)
def test_labels_that_rank_nothing_give_a_feature_of_zero(ranker):
    features, label, block = ambiguous_blocks(10, 0)
    fitted = RANKERS[ranker](features[::5], label[::5], block[::5], 0)
    assert with_ranking_feature(features, block, fitted)[:, -1] == pytest.approx(0)

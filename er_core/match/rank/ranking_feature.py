"""The ranking feature of Nguyen and Ichise 2016, from any ranker. A *block* is one left record's candidates."""

from collections.abc import Callable

import numpy as np

from er_core.core.arrays import Floats, Ints

Ranker = Callable[[Floats], Floats]
"""Scores rows of features between 0 and 1. Only the order within a block need mean anything."""

FitRanker = Callable[[Floats, Ints, Ints, int], Ranker]
"""Makes a ranker from labelled pairs' features, labels and blocks, and a seed."""


def above_block_mean(score: Floats, block: Ints) -> Floats:
    """r(x, Q) = f(x) - the mean of f over Q (equation 1)."""
    return score - np.bincount(block, score)[block] / np.bincount(block)[block]


def with_ranking_feature(features: Floats, block: Ints, ranker: Ranker) -> Floats:
    """The features and one more, for any classifier. Give every candidate of each block, labelled or not."""
    feature = above_block_mean(ranker(features), block)
    return np.column_stack([features, feature / (feature.std() or 1)])


def folds_by_block(block: Ints, folds: int, seed: int) -> Ints:
    """A fold for each pair, the same for all of a block."""
    blocks, at = np.unique(block, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(blocks))[at] % folds

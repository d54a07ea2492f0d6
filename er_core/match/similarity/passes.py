"""Scoring in passes. The first sees a pair alone; each later one also sees what the pass before made of the task."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

import numpy as np

from er_core.compare import Candidates, shared_fields
from er_core.compare.features import ALL_FEATURES, CONTEXT_FEATURES, JOINT, PAIR_FEATURES
from er_core.core.arrays import Bytes, Floats, Ints
from er_core.core.graph import Graph, adjacency
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.match.similarity.context import Context, Scores, context, describe
from er_core.match.similarity.match_weights import (
    MatchWeights,
    comparison_levels,
    estimate,
    weight_features,
)
from er_core.match.similarity.perceptron import Network
from er_core.runtime.kernels import one_blas_thread
from er_core.runtime.parallel import distribute, slices

SETTLED = -7.0  # later passes leave alone a pair with lower log odds
_BYTE = np.float32(1 / 255)


class PairBatch(NamedTuple):
    """Some pairs, as the first pass needs them."""

    general: Bytes

    def inputs(self, which: Ints, context: None = None) -> Floats:
        """The `PAIR_FEATURES` of the chosen pairs."""
        return self.general[which] * _BYTE


class ContextBatch(NamedTuple):
    """Some pairs, as a later pass needs them. The context is given apart, since every batch shares it."""

    general: Bytes
    weighed: Floats
    scores: Scores

    def inputs(self, which: Ints, context: Context) -> Floats:
        """`ALL_FEATURES` of the chosen pairs, each of about unit size."""
        out = np.empty((len(which), len(ALL_FEATURES)), np.float32)
        describe(self.scores, context, which, out)
        out[:, len(CONTEXT_FEATURES) : -len(PAIR_FEATURES)] = np.tanh(self.weighed[which] / 8)
        np.multiply(self.general[which], _BYTE, out=out[:, -len(PAIR_FEATURES) :])
        return out


@dataclass(frozen=True)
class Target:
    """What the passes need to know of a task: its candidates, how many records it has, and the first table's."""

    pairs: Pairs
    general: Bytes
    levels: Bytes
    count: int
    split: int

    features = PAIR_FEATURES
    context = None

    @classmethod
    def of(cls, records: Records, candidates: Candidates) -> Self:
        is_text = np.array([records.schema.fields[i].kind == "text" for i in shared_fields(records.schema)], np.bool_)
        levels = comparison_levels(candidates.of_fields, is_text)
        return cls(candidates.pairs, candidates.general, levels, len(records), records.split)

    @cached_property
    def graph(self) -> Graph | None:
        return None if self.split < self.count else adjacency(self.count, self.pairs)

    def batch(self, pairs: slice = slice(None)) -> PairBatch:
        return PairBatch(self.general[pairs])


@dataclass(frozen=True)
class View:
    """What a later pass sees."""

    target: Target
    weights: MatchWeights
    weighed: Floats
    scores: Scores
    context: Context

    features = ALL_FEATURES

    @classmethod
    def after(cls, target: Target, first: Floats, logit: Floats, weights: MatchWeights | None = None) -> Self:
        """The view from the first pass's log odds and the latest. The match weights are estimated unless given."""
        weights = weights or estimate(target.levels, logit)
        weighed = weight_features(weights, target.levels)
        scores = np.column_stack(
            [logit, first, weighed[:, 0], target.general[:, JOINT.gram_cosine] * (20 * _BYTE) - 10]
        )
        return cls(target, weights, weighed, *context(target.pairs, scores, target.graph, target.count, target.split))

    def batch(self, pairs: slice = slice(None)) -> ContextBatch:
        return ContextBatch(self.target.general[pairs], self.weighed[pairs], self.scores.cut(pairs))


def inputs_of(view: Target | View, which: Ints) -> Floats:
    """The view's `features` of the chosen pairs."""
    return view.batch().inputs(which, cast(Any, view.context))


@one_blas_thread()
def score(view: Target | View, network: Network, before: Floats) -> Floats:
    """The log odds after one more pass."""
    batches = [(before[pairs], view.batch(pairs)) for pairs in slices(len(before), 3072)]
    return np.concatenate(distribute(_score, (network.taking(view.features), view.context), batches, "Scoring"))


def _score(shared: tuple[Network, Any], batch: tuple[Floats, PairBatch | ContextBatch]) -> Floats:
    (network, context), (before, pairs) = shared, batch
    logit, which = before.copy(), np.flatnonzero(before > SETTLED)
    logit[which] = network(pairs.inputs(which, context))
    return logit

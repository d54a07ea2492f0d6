"""Scoring in passes. The first sees a pair alone; each later one also sees what the pass before made of the task."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

import numpy as np

from er_core.compare import Candidates, shared_fields
from er_core.compare.features import ALL_FEATURES, CONTEXT_FEATURES, JOINT, PAIR_FEATURES, WEIGHTS
from er_core.core.arrays import Bools, Bytes, Floats, Ints
from er_core.core.graph import Graph, adjacency
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.core.records import Records, Schema
from er_core.match.similarity.context import NOW, Context, Scores, context, describe
from er_core.match.similarity.drop_rates import Held, estimate_drop_rates, held_tokens
from er_core.match.similarity.match_weights import (
    MatchWeights,
    Weigher,
    comparison_levels,
    corroboration,
    estimate,
)
from er_core.match.similarity.perceptron import Network
from er_core.prepare.corpus import corpus_of
from er_core.runtime.kernels import one_blas_thread
from er_core.runtime.parallel import distribute, slices

_MAIN = [PAIR_FEATURES.index(f"main_{name}") for name in ("edit", "less_found", "more_found")]
_SEEDS, _FEWEST_SEEDS = (
    0.03,
    12,
)  # the share and number of records whose best pairs the match weights are learned from, at least
_BYTE = np.float32(1 / 255)


def text_fields(schema: Schema) -> Bools:
    """Which of the shared fields hold text."""
    return np.array([schema.fields[at].kind == "text" for at in shared_fields(schema)], np.bool_)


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
    is_text: Bools
    dropped: Ints
    held: Held
    count: int
    split: int

    features = PAIR_FEATURES
    context = None

    @classmethod
    def of(cls, records: Records, candidates: Candidates) -> Self:
        is_text = text_fields(records.schema)
        levels = comparison_levels(candidates.of_fields, is_text)
        return cls(
            candidates.pairs,
            candidates.general,
            levels,
            is_text,
            candidates.dropped,
            held_tokens(corpus_of(records)),
            len(records),
            records.split,
        )

    def __len__(self) -> int:
        return len(self.pairs)

    @cached_property
    def graph(self) -> Graph | None:
        return None if self.split < self.count else adjacency(self.count, self.pairs)

    @cached_property
    def similarities(self) -> Floats:
        """Each pair's `TEXT` and `NAME` scores."""
        edit, less, more = (self.general[:, at] * _BYTE for at in _MAIN)
        return 20 * np.column_stack([self.general[:, JOINT.gram_cosine] * _BYTE, (edit + less + more) / 3]) - 10

    def weighed(self, weigher: Weigher, first: Floats, logit: Floats) -> tuple[Floats, Floats]:
        """Each pair's `Weights` features, and its five scores."""
        weighed = weigher(self.levels, self.dropped)
        return weighed, np.column_stack([logit, first, weighed[:, WEIGHTS.weights_logit], self.similarities])

    def seed_shift(self, logit: Floats) -> float:
        """What must be added to the log odds for some records to have a likely match, however low the scores are."""
        best = np.full(self.count, -30, np.float32)
        np.maximum.at(best, self.pairs.left, logit)
        np.maximum.at(best, self.pairs.right, logit)
        best = best[: self.split]
        seeds = min(max(int(_SEEDS * len(best)), _FEWEST_SEEDS), len(best) // 4)
        return float(np.clip(1 - np.partition(best, -1 - seeds)[-1 - seeds], 0, 20))

    def first_impression(self, first: Floats) -> tuple[float, float, float]:
        """`first_doubt`, `plain_matches` and `name_clashes`, from the first pass's log odds."""
        doubt = np.count_nonzero((first > -3) & (first < 1)) / (np.count_nonzero(first >= 1) + 1)
        plain, seen = first > 2, np.zeros(self.count, np.bool_)
        seen[self.pairs.left[plain]] = seen[self.pairs.right[plain]] = True
        clashes = self.general[:, JOINT.other_name][first > 0] > 100
        return min(doubt, 1.25), seen[: self.split].mean(), max(int(clashes.sum()) - 3, 0) / max(len(clashes), 1)

    def estimate(self, logit: Floats) -> MatchWeights:
        probability = sigmoid(logit)
        drops = estimate_drop_rates(self.held, self.pairs, self.dropped, probability)
        return replace(estimate(self.levels, probability), drops=drops)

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
        shift = target.seed_shift(logit)
        weights = weights or target.estimate(logit + np.float32(shift))
        weighed, scores = target.weighed(Weigher(weights, target.is_text), first, logit)
        of_task = (
            np.tanh(shift / 6),
            np.tanh(corroboration(weights, target.is_text) / 8),
            *target.first_impression(first),
        )
        return cls(
            target, weights, weighed, *context(target.pairs, scores, target.graph, target.count, target.split, of_task)
        )

    def beside(self, others: Target, logit: Floats) -> "View":
        """The view of other pairs of the same records, with these log odds, in this view's context."""
        weighed, scores = others.weighed(Weigher(self.weights, others.is_text), logit, logit)
        return View(others, self.weights, weighed, Scores.of(others.pairs, scores, None), self.context)

    @property
    def logit(self) -> Floats:
        return self.scores.scores[:, NOW]

    def __len__(self) -> int:
        return len(self.target)

    def batch(self, pairs: slice = slice(None)) -> ContextBatch:
        return ContextBatch(self.target.general[pairs], self.weighed[pairs], self.scores.cut(pairs))


def inputs_of(view: Target | View, which: Ints) -> Floats:
    """The view's `features` of the chosen pairs."""
    return view.batch().inputs(which, cast(Any, view.context))


@one_blas_thread()
def score(view: Target | View, network: Network) -> Floats:
    """The log odds of every candidate, by one pass."""
    batches = [view.batch(pairs) for pairs in slices(len(view), 2048)]
    return np.concatenate(distribute(_score, (network.taking(view.features), view.context), batches, "Scoring"))


def _score(shared: tuple[Network, Any], batch: PairBatch | ContextBatch) -> Floats:
    network, context = shared
    return network(batch.inputs(np.arange(len(batch.general)), context))

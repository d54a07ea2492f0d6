"""Algorithm 1 of Kasai et al. 2019, and the four samplers of their table 6."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np
import safetensors.numpy
import xxhash

from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.pairs import Answers, Pairs
from er_core.match.active.sampling import most_confident, most_uncertain, partition
from er_core.match.dtal.embed import Embedded
from er_core.match.dtal.examples import Examples
from er_core.match.dtal.network import Network
from er_core.match.dtal.train import Schedule, train

Sampler = Literal["entropy", "confident", "partition", "confident-partition"]
"""Whether high-confidence examples are added, and whether each side of the boundary gives half of the examples."""

_NO_PROXY = -1


@dataclass(frozen=True)
class Strategy:
    """How to learn from rounds of answers. The defaults are the paper's, and `sampling_size` is its K."""

    sampler: Sampler = "confident-partition"
    schedule: Schedule = field(default_factory=Schedule)
    seed: int = 0
    sampling_size: int = 20


class DeepActiveLearner:
    """A `Learner` over `pool`, which is D^U at the start. Its answers are about pairs of the corpus's records.

    It trains once for each round of the answers, in order. Proxy labels stay inside it. Given a `folder`, it writes a
    checkpoint (3 MB) after each round, and a learner that is taught the same rounds later begins there.
    It asks only about the pairs that `askable` allows (by default, all).
    """

    def __init__(
        self,
        network: Network,
        text: Embedded,
        pool: Pairs,
        strategy: Strategy,
        folder: Path | None = None,
        askable: Bools | None = None,
    ) -> None:
        self.network, self._text, self._pool, self._strategy = network, text, pool, strategy
        self._proxy: Ints = np.full(len(pool), _NO_PROXY, np.int8)
        self._start = self._state()
        self._origin = self._key = _digest(
            f"{strategy} {network.device} {network.dtype}",
            *(pool.keys, text.vectors, text.corpus.tokens, text.corpus.starts, text.corpus.cells),
            *self._start.values(),
        )
        self._folder = folder and folder / self._origin
        self._unasked: Ints = np.arange(len(pool))
        self._askable = np.ones(len(pool), np.bool_) if askable is None else askable
        self._logits: Floats | None = None

    def teach(self, answers: Answers) -> None:
        answers = answers[np.lexsort((answers.pairs.keys, answers.round))]
        ends = [0, *np.cumsum(np.unique(answers.round, return_counts=True)[1])]
        keys = [self._origin]
        for start, end in pairwise(ends):
            keys.append(_digest(keys[-1], answers.pairs.keys[start:end], answers.label[start:end].astype(np.int8)))
        for number in range(self._resume(keys) + 1, len(keys)):
            self._learn(answers[: ends[number]], ends[number] - ends[number - 1], number)
            self._key = keys[number]
            self._checkpoint()
        self._unasked = self._without(answers)

    def questions(self, count: int) -> Pairs:
        pick = partition if "partition" in self._strategy.sampler else most_uncertain
        unasked = self._unasked[self._askable[self._unasked]]
        return self._pool[unasked[pick(self.logits()[unasked], count)]]

    def round_size(self, most: int) -> int:
        return most

    def logits(self) -> Floats:
        if self._logits is None:
            self._logits = self.network.logits(self._text, self._pool)
        return self._logits

    def labelled(self, answers: Answers) -> Examples:
        """D^L: the answers, and the high-confidence examples that nobody has answered."""
        sure, unasked = answers.sure, self._without(answers)
        proxies = unasked[self._proxy[unasked] != _NO_PROXY]
        return Examples.join([Examples(sure.pairs, sure.label), Examples(self._pool[proxies], self._proxy[proxies])])

    def _learn(self, answers: Answers, size: int, number: int) -> None:
        """Lines 4 to 12, for a round of `size` answers. Its high-confidence examples are not yet in D^L."""
        if "confident" in self._strategy.sampler:
            unasked = self._without(answers)
            # Only the more confident half of a class counts, or a small class would be used up to its doubtful end.
            confident = unasked[_confident_of_each_side(self.logits()[unasked], lambda size: size // 2)]
            new = np.sort(confident[self._proxy[confident] == _NO_PROXY])
            logit = self.logits()[new]
            split = "partition" in self._strategy.sampler
            count = min(size, self._strategy.sampling_size)
            chosen = _confident_of_each_side(logit, lambda _: count // 2) if split else most_confident(logit, count)
            self._proxy[new[chosen]] = logit[chosen] >= 0
        if len(labelled := self.labelled(answers)):
            schedule = self._strategy.schedule
            if schedule.pairs_seen:  # a file of labels comes as one large round, which must not be cut to one epoch
                schedule = replace(schedule, pairs_seen=max(schedule.pairs_seen, schedule.epochs * size))
            train(self.network, self._text, labelled, labelled, schedule, (self._strategy.seed, number))
            self._logits = None

    def _without(self, answers: Answers) -> Ints:
        return np.flatnonzero(~np.isin(self._pool.keys, answers.pairs.keys))

    def _state(self) -> dict[str, np.ndarray]:
        return {**self.network.weights(), "proxy": self._proxy.copy()}

    def _resume(self, keys: list[str]) -> int:
        """Restore the latest of these rounds that is in memory or has a checkpoint, and return its number."""
        saved = {path.stem: path for path in self._folder.glob("*.safetensors")} if self._folder else {}
        number = max(n for n, key in enumerate(keys) if key in (self._origin, self._key) or key in saved)
        if keys[number] != self._key:
            state = safetensors.numpy.load_file(saved[keys[number]]) if number else dict(self._start)
            self._proxy, self._key, self._logits = state.pop("proxy").copy(), keys[number], None
            self.network.restore(state)
        return number

    def _checkpoint(self) -> None:
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            draft = self._folder / f"{os.getpid()}.draft"
            safetensors.numpy.save_file(self._state(), draft)
            draft.replace(self._folder / f"{self._key}.safetensors")


def _confident_of_each_side(logit: Floats, count: Callable[[int], int]) -> Ints:
    """The most confident of each class, as many as `count` gives for its size.

    A short class is not filled from the other, which would deepen the bias.
    """
    sides = np.flatnonzero(logit >= 0), np.flatnonzero(logit < 0)
    return np.concatenate([side[most_confident(logit[side], count(len(side)))] for side in sides])


def _digest(text: str, *arrays: np.ndarray) -> str:
    digest = xxhash.xxh3_128(text.encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()

"""Epochs of Adam on the negative log-likelihood, keeping the weights that score best (Kasai et al., section 3)."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from er_core.match.dtal.device import on_device, repeatable
from er_core.match.dtal.embed import Embedded
from er_core.match.dtal.examples import UNLABELLED, Examples
from er_core.match.dtal.network import Network
from er_core.runtime.progress import bar

log = logging.getLogger(__name__)

LEARNING_RATE = 0.001
_LOGGED_FROM = 5000  # an epoch of this many pairs takes seconds


@dataclass(frozen=True)
class Schedule:
    """How long to train; the defaults are table 8's. No epoch starts once `pairs_seen` pairs have been trained on."""

    epochs: int = 20
    batch_size: int = 16
    pairs_seen: int | None = None

    def epochs_for(self, pairs: int) -> int:
        return min(self.epochs, -(-self.pairs_seen // pairs)) if self.pairs_seen and pairs else self.epochs


class Trainer:
    """Steps of Adam. `adversary` adds a loss for a batch's similarity vectors and pairs, and is trained too."""

    def __init__(
        self,
        network: Network,
        text: Embedded,
        batch_size: int,
        seed: int | Sequence[int],
        adversary: nn.Module | None = None,
    ) -> None:
        self._network, self._text, self._batch_size, self._adversary = network, text, batch_size, adversary
        self._random, self.steps = np.random.default_rng(seed), 0
        parameters = [*network.parameters(), *(adversary.parameters() if adversary else ())]
        self._optimiser = torch.optim.Adam(parameters, LEARNING_RATE, fused=True)

    def batches(self, examples: Examples) -> Iterator[Examples]:
        """One epoch, in a new order."""
        order, size = self._random.permutation(len(examples)), self._batch_size
        return (examples[order[start : start + size]] for start in range(0, len(order), size))

    def step(self, batch: Examples) -> None:
        """Call this under `repeatable()`."""
        self._optimiser.zero_grad()
        batch_loss(self._network, self._text, batch, self._adversary).backward()
        self._optimiser.step()
        self.steps += 1


def train(
    network: Network, text: Embedded, examples: Examples, dev: Examples, schedule: Schedule, seed: int | Sequence[int]
) -> None:
    """Train `network` in place, and leave it with the weights of the first epoch whose F1 on `dev` was highest."""
    trainer = Trainer(network, text, schedule.batch_size, seed)
    level = logging.INFO if len(examples) >= _LOGGED_FROM else logging.DEBUG
    best_f1, best = -1.0, network.weights()
    epochs = schedule.epochs_for(len(examples))
    with bar("Training the network", epochs * len(examples)) as advance:
        for epoch in range(epochs):
            with repeatable():
                for batch in trainer.batches(examples):
                    trainer.step(batch)
                    advance(len(batch))
            f1 = dev.quality(network.logits(text, dev.pairs) >= 0)["f1"]
            log.log(level, "  epoch %d: F1 %.1f%% on the development pairs", epoch + 1, 100 * f1)
            if f1 > best_f1:
                best_f1, best = f1, network.weights()
            if f1 == 1:  # no later epoch could replace a perfect one
                break
    network.restore(best)


def batch_loss(network: Network, text: Embedded, batch: Examples, adversary: nn.Module | None) -> Tensor:
    """The mean loss of a pair."""
    similarity = network(text, batch.pairs)
    label = on_device(batch.label.astype(np.int64), network.device)
    loss = nn.functional.cross_entropy(network.matching(similarity), label, ignore_index=UNLABELLED, reduction="sum")
    if adversary:
        loss = loss + adversary(similarity, batch.pairs)
    return loss / len(batch)

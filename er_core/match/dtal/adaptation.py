"""Adapting the network to a target that has no labels: gradient reversal, and self-training.

The constants were chosen on validation splits, as docs/papers.md describes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.match.active.sampling import most_confident
from er_core.match.dtal.device import on_device, repeatable, seeded
from er_core.match.dtal.embed import Embedded
from er_core.match.dtal.examples import UNLABELLED, Examples
from er_core.match.dtal.network import Classifier, Network
from er_core.match.dtal.train import Schedule, Trainer
from er_core.runtime.progress import bar

# The reversed gradient also pushes the target to have as many matches as the sources, so its weight must be small.
_WEIGHT_ALONE, _WEIGHT_WITH_SELF_TRAINING = 0.03, 0.01
_WARM_UP = 0.3  # the share of the epochs before self-training starts
_CONFIDENT = 0.9  # the share of each predicted class that gets proxy labels


class ReverseGradient(torch.autograd.Function):
    """The identity, whose gradient is multiplied by -`weight` (Ganin and Lempitsky 2015)."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: float) -> Tensor:
        ctx.weight = weight
        return x.view_as(x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        return -ctx.weight * gradient, None


class DatasetClassifier(nn.Module):
    """Learns which task a pair is from, while the reversed gradient teaches the BiGRU to hide it."""

    def __init__(self, first_records: Ints, weight: float) -> None:
        super().__init__()
        self.first_records, self.weight = first_records, weight
        self.classifier = Classifier(len(first_records))

    def forward(self, similarity: Tensor, pairs: Pairs) -> Tensor:
        task = on_device(np.searchsorted(self.first_records, pairs.left, "right") - 1, similarity.device)
        scores = self.classifier(ReverseGradient.apply(similarity, self.weight))
        return nn.functional.cross_entropy(scores, task, reduction="sum")


def adapted(
    text: Embedded, sources: Sequence[Examples], target: Pairs, schedule: Schedule, seed: int, self_training: bool
) -> Network:
    """A network trained on the sources' labels and the target's pairs. `schedule` counts the sources' pairs alone.

    Each epoch draws as many of the target's pairs as the average source has. The sources cannot tell which epoch suits
    the target, and its F1 swings between them, so the result is an average of the weights, which also gives the proxy
    labels.
    """
    network, average, labelled = Network(seed), Network(seed), Examples.join(sources)
    with seeded(seed + 1):
        weight = _WEIGHT_WITH_SELF_TRAINING if self_training else _WEIGHT_ALONE
        adversary = DatasetClassifier(text.corpus.offsets[:-1], weight).to(network.device)
    trainer = Trainer(network, text, schedule.batch_size, seed, adversary)
    unlabelled, count = Examples(target, np.full(len(target), UNLABELLED)), len(labelled) // len(sources)
    epochs = schedule.epochs_for(len(labelled))
    with bar("Training the network", epochs * (len(labelled) + min(count, len(target)))) as advance:
        for epoch in range(epochs):
            drawn = unlabelled.sample(count, (seed, epoch))
            if self_training and epoch >= _WARM_UP * epochs:
                drawn = Examples(drawn.pairs, proxy_labels(average.logits(text, drawn.pairs), labelled.label.mean()))
            with repeatable():
                for batch in trainer.batches(Examples.join([labelled, drawn])):
                    trainer.step(batch)
                    _add_to_average(average, network, trainer.steps)
                    advance(len(batch))
    return average


def proxy_labels(logit: Floats, most_matches: float) -> Ints:
    """The predicted class for the more confident pairs of each class, and `UNLABELLED` for the rest.

    At most the share `most_matches` of the pairs become matches, so that a network that links too much does not teach
    itself to link more.
    """
    label = np.full(len(logit), UNLABELLED)
    for value, most in ((0, len(logit)), (1, most_matches * len(logit))):
        side = np.flatnonzero((logit >= 0) == value)
        label[side[most_confident(logit[side], int(np.ceil(min(_CONFIDENT * len(side), most))))]] = value
    return label


@torch.no_grad()
def _add_to_average(average: Network, network: Network, step: int) -> None:
    """A step counts by about the square of its number (polynomial-decay averaging), so the early ones fade."""
    for mean, latest in zip(average.parameters(), network.parameters(), strict=True):
        mean.lerp_(latest, 3 / (step + 2))

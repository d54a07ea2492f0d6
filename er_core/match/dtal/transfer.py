"""Learning from sources, and adapting to a target that has no labels (Kasai et al. 2019, section 4.1)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from er_core.core.arrays import Ints
from er_core.core.pairs import Pairs
from er_core.match.dtal.device import on_device, seeded
from er_core.match.dtal.embed import Embedded
from er_core.match.dtal.examples import UNLABELLED, Examples, Source
from er_core.match.dtal.network import Classifier, Network
from er_core.match.dtal.train import Schedule, train


class ReverseGradient(torch.autograd.Function):
    """The identity, whose gradient has the opposite sign (Ganin and Lempitsky 2015)."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        return x.view_as(x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:  # type: ignore[override]
        return -gradient


class DatasetClassifier(nn.Module):
    """Learns which task a pair is from, while the reversed gradient teaches the BiGRU to hide it."""

    def __init__(self, first_records: Ints) -> None:
        super().__init__()
        self.first_records = first_records
        self.classifier = Classifier(len(first_records))

    def forward(self, similarity: Tensor, pairs: Pairs) -> Tensor:
        task = on_device(np.searchsorted(self.first_records, pairs.left, "right") - 1, similarity.device)
        return nn.functional.cross_entropy(self.classifier(ReverseGradient.apply(similarity)), task, reduction="sum")


def transfer(text: Embedded, sources: Sequence[Source], target: Pairs | None, schedule: Schedule, seed: int) -> Network:
    """A network trained on the sources and, if the target's pairs are given, adapted to them.

    The target adds as many pairs as the average source, so that the dataset classifier cannot ignore it.
    """
    network, adversary = Network(seed), None
    parts = [source.train for source in sources]
    if target is not None and len(target):
        count = sum(map(len, parts)) // len(parts)
        parts.append(Examples(target, np.full(len(target), UNLABELLED)).sample(count, seed))
        with seeded(seed + 1):
            adversary = DatasetClassifier(text.corpus.offsets[:-1]).to(network.device)
    dev = Examples.join([source.dev for source in sources])
    train(network, text, Examples.join(parts), dev, schedule, seed, adversary)
    return network

"""The network beside a plain one with the same weights, which pads its values and encodes each pair anew."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.match.dtal.device import repeatable
from er_core.match.dtal.embed import DIMENSIONS, Embedded
from er_core.match.dtal.gru import HIDDEN
from er_core.match.dtal.network import Network
from er_core.match.dtal.train import Schedule, train
from er_core.research.papers.deep import Genre
from er_core.runtime import store

_TRAINING_PAIRS = 1600


class PlainNetwork(Network):
    """Each attribute is padded to its longest value in the batch.

    Padding would reach a reversed GRU's state, so each direction runs forwards and is read at the last token.
    """

    def __init__(self, seed: int = 0, batch_size: int = 16) -> None:
        super().__init__(seed)
        self._batch_size = batch_size
        self._one_way = (nn.GRU(DIMENSIONS, HIDDEN, device="meta"),)  # in a tuple, to be no part of the weights

    def forward(self, text: Embedded, pairs: Pairs) -> Tensor:
        cells = text.corpus.cells[np.stack([pairs.left, pairs.right])]
        total = torch.zeros(len(pairs), 2 * HIDDEN, device=self.device)
        for values in np.moveaxis(cells, 2, 0):
            if np.ptp(values):  # else it is one of the blank attributes that fill out a narrow task
                left, right = self._encoded(text, values.ravel()).chunk(2)
                total = total + (left - right).abs()
        return total

    @torch.no_grad()
    def logits(self, text: Embedded, pairs: Pairs) -> Floats:
        size = self._batch_size
        with repeatable():
            scores = [self.matching(self(text, pairs[at : at + size])) for at in range(0, len(pairs), size)]
        return torch.cat(scores).diff().ravel().cpu().numpy()

    def _encoded(self, text: Embedded, values: Ints) -> Tensor:
        first, last = text.corpus.starts[values], text.corpus.starts[values + 1] - 1
        steps = np.minimum(np.arange((last - first).max() + 1)[:, None], last - first)
        [one_way], states = self._one_way, []
        for suffix, at in (("", first + steps), ("_reverse", last - steps)):
            weights = {name: getattr(self.gru, name + suffix) for name, _ in one_way.named_parameters()}
            padded = torch.from_numpy(text.vectors[text.corpus.tokens[at]]).to(self.device)
            states.append(torch.func.functional_call(one_way, weights, padded)[0][last - first, np.arange(len(values))])
        return torch.cat(states, dim=1)


def side_by_side(out: Path, genre: str, target: str, batch_size: int) -> list[dict[str, Any]]:
    """CPU seconds to train an epoch, and to score every candidate of the target."""
    sets = store.load(Genre, out.with_name(genre))
    examples = sets.splits[target]["train"][:_TRAINING_PAIRS]
    candidates = Pairs.from_keys(np.concatenate([split.pairs.keys for split in sets.splits[target].values()]))
    plain, exact, fastest = PlainNetwork(0, batch_size), Network(), Network()
    exact.dtype = torch.float32
    rows, expected = [], None
    for name, network in {"plain": plain, "float32": exact, "default": fastest}.items():
        train(network, sets.text, examples[:320], examples[:1], Schedule(1, batch_size), 0)  # compiles the kernels
        start = time.process_time()
        train(network, sets.text, examples, examples[:1], Schedule(1, batch_size), 0)
        trained = time.process_time()
        network.restore(plain.weights())
        logit = network.logits(sets.text, candidates)
        expected = logit if expected is None else expected
        seconds = {"training": trained - start, "scoring": time.process_time() - trained}
        rows.append({"network": name, **seconds, "difference": float(np.abs(logit - expected).max())})
    return rows

"""The network of Kasai et al. 2019, section 3 and table 8."""

import numpy as np
import torch
from torch import Tensor, nn

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.match.dtal.device import best_device, on_device, repeatable, seeded
from er_core.match.dtal.embed import DIMENSIONS, Embedded
from er_core.match.dtal.encode import encode_on_cpu, encode_with_torch
from er_core.match.dtal.gru import HIDDEN
from er_core.runtime.progress import track

WIDTH = 2 * HIDDEN
_PAIRS_IN_MEMORY = 1 << 18
_PAIRS_IN_CACHE = 256

Weights = dict[str, Floats]


class Highway(nn.Module):
    """A layer that learns how much of its input to pass on unchanged (Srivastava et al. 2015)."""

    def __init__(self) -> None:
        super().__init__()
        self.linear = nn.Linear(WIDTH, 2 * WIDTH)
        nn.init.constant_(self.linear.bias[WIDTH:], -2.0)  # the gate starts mostly closed

    def forward(self, x: Tensor) -> Tensor:
        change, gate = self.linear(x).float().chunk(2, dim=1)
        return torch.lerp(x, change.relu(), gate.sigmoid())


class Classifier(nn.Module):
    """Two highway layers and a score for each class: the matching classifier, and the dataset classifier."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(Highway(), Highway())
        self.out = nn.Linear(WIDTH, classes)

    def forward(self, similarity: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
            hidden = self.layers(similarity)
        return self.out(hidden)


class Network(nn.Module):
    """One BiGRU for every attribute, the sum of the attributes' absolute differences, and the matching classifier.

    `dtype` is what a CPU multiplies matrices in: bfloat16 where it has instructions for it. Weights, states and sums
    are always float32.
    """

    def __init__(self, seed: int = 0, weights: Weights | None = None, device: torch.device | None = None) -> None:
        super().__init__()
        with seeded(seed):
            self.gru = nn.GRU(DIMENSIONS, HIDDEN, bidirectional=True)
            self.matching = Classifier(2)
        for bias in map(self.gru.get_parameter, ("bias_hh_l0", "bias_hh_l0_reverse")):
            nn.init.constant_(bias[HIDDEN : 2 * HIDDEN], 1.0)  # so that a value's first tokens reach its last state
        if weights is not None:
            self.restore(weights)
        self.device = device or best_device()
        native = self.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
        self.dtype = torch.bfloat16 if native else torch.float32
        self._vectors: tuple[Floats, Tensor] | None = None
        with repeatable():  # moving the GRU to a GPU starts cuDNN
            self.to(self.device)

    def weights(self) -> Weights:
        """A copy of the weights, which later training does not change."""
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def restore(self, weights: Weights) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def forward(self, text: Embedded, pairs: Pairs) -> Tensor:
        """The similarity vector of each pair, which both classifiers take."""
        return _similarity(*self._attributes(text, pairs))

    @torch.no_grad()
    def logits(self, text: Embedded, pairs: Pairs) -> Floats:
        """The log odds that each pair is a match."""
        scores = [torch.zeros(0, 2, device=self.device)]
        with repeatable(), torch.autocast("cpu", enabled=False):  # while this is open, weights are cast only once
            starts = range(0, len(pairs), _PAIRS_IN_MEMORY)
            for start in track(starts, "Scoring with the network") if len(starts) > 1 else starts:
                vectors, cells = self._attributes(text, pairs[start : start + _PAIRS_IN_MEMORY])
                parts = cells.split(_PAIRS_IN_CACHE if self.device.type == "cpu" else 1 << 13, dim=1)
                scores += [self.matching(_similarity(vectors, part), self.dtype) for part in parts]
        return torch.cat(scores).diff().ravel().cpu().numpy()

    def _attributes(self, text: Embedded, pairs: Pairs) -> tuple[Tensor, Tensor]:
        """Vectors of the distinct values, and their index for each side, pair and attribute."""
        cells = text.corpus.cells[np.stack([pairs.left, pairs.right])]
        values, at = np.unique(cells, return_inverse=True)
        longest_first: Ints = np.argsort(text.corpus.starts[values] - text.corpus.starts[values + 1], kind="stable")
        index = on_device(np.argsort(longest_first)[at.reshape(cells.shape)], self.device)
        return self._encode(text, values[longest_first]), index

    def _encode(self, text: Embedded, values: Ints) -> Tensor:
        """The word vectors are copied to a GPU once and stay there, so a batch sends it only numbers of tokens."""
        if self.device.type == "cpu":
            return encode_on_cpu(self.gru, text, values, self.dtype)
        if self._vectors is None or self._vectors[0] is not text.vectors:
            self._vectors = text.vectors, on_device(text.vectors, self.device)
        return encode_with_torch(self.gru, text.corpus, self._vectors[1], values)


def _similarity(vectors: Tensor, cells: Tensor) -> Tensor:
    left, right = vectors.index_select(0, cells.flatten()).view(*cells.shape, WIDTH)
    return (left - right).abs().sum(dim=1)

"""A small multilayer perceptron, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from er_core.core.arrays import Floats


@dataclass(frozen=True)
class Network:
    """`features` names its inputs, which are the rows of the first layer's weights."""

    features: tuple[str, ...]
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def __call__(self, inputs: Floats) -> Floats:
        """One logit for each row of inputs."""
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            inputs = inputs @ weights
            inputs += bias
            np.maximum(inputs, 0, out=inputs)
        return inputs @ self.weights[-1][:, 0] + self.biases[-1]

    def taking(self, features: tuple[str, ...]) -> "Network":
        """The same function, of inputs that have these columns."""
        return Network(features, (by_name(self.weights[0], self.features, features), *self.weights[1:]), self.biases)


def by_name(weights: Floats, names: Sequence[str], wanted: Sequence[str]) -> Floats:
    """The rows of `weights`, which have `names`, moved to their places among `wanted`. The other rows are 0."""
    place, moved = {name: at for at, name in enumerate(wanted)}, np.zeros((len(wanted), *weights.shape[1:]), np.float32)
    moved[[place[name] for name in names]] = weights
    return moved

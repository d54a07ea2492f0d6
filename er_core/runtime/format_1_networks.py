"""Format 1's networks relied on adjustments in the code around them. Here those become layers of the networks.

A *signal* is a linear function of one layer's units: a vector of its weights, and last its bias.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

Signal = np.ndarray
_LIFT = 60  # added to log odds, so that a ReLU passes them unchanged
_STEEP = 10_000
_HANDFUL = 25  # the records at which half of a score was the first pass's
_STEPS = 16  # that follow that share
_BOLDNESS = 0.5  # about what was added between passes


class _Layers:
    def __init__(self, features: Sequence[str]) -> None:
        self._features = list(features)
        self._layers: list[np.ndarray] = []
        *units, self.one = np.eye(len(features) + 1)
        self.inputs = dict(zip(features, units, strict=True))

    def relu(self, *signals: Signal) -> list[Signal]:
        """Add a layer with a unit for each signal, and return those units."""
        self._layers.append(np.column_stack(signals))
        *units, self.one = np.eye(len(signals) + 1)
        return units

    def fields(self, output: Signal) -> dict[str, Any]:
        """Those of a stored `Network` that ends in this signal."""
        layers = [layer.astype(np.float32) for layer in (*self._layers, output[:, None])]
        return {"features": self._features, "weights": [a[:-1] for a in layers], "biases": [a[-1] for a in layers]}


def later_pass(
    features: Sequence[str], weights: Sequence[np.ndarray], biases: Sequence[np.ndarray], last: bool
) -> dict[str, Any]:
    """The same network, except that it leaves alone a pair whose log odds are under -7, which it never trained on."""
    net = _Layers(features)
    units, before = list(net.inputs.values()), 8 * net.inputs["logit"] + _LIFT * net.one
    for matrix, bias in zip(weights[:-1], biases, strict=False):
        *units, before = net.relu(*(matrix.T @ np.array(units) + np.outer(bias, net.one)), before)
    after = weights[-1][:, 0] @ np.array(units) + (biases[-1].item() + _LIFT + _BOLDNESS * (not last)) * net.one
    edge = before - (_LIFT - 7) * net.one
    before, after, under, over = net.relu(
        before, after, 0.01 * net.one - edge, 0.01 * net.one + edge
    )  # at most one passes
    before, after = net.relu(before - _STEEP * over, after - _STEEP * under)
    return net.fields(before + after - _LIFT * net.one)


def final_pass() -> dict[str, Any]:
    """A pass that raises the log odds where matches are common, caps their rise, and penalises common name clashes.

    In a small task it then draws them towards the first pass's.
    """
    of_task = ("first_doubt", "plain_matches", "name_clashes", "linking", "smallness")
    net = _Layers(("logit", "first_logit", "other_name", *of_task, "contested_table_matched", "other_table_matched"))
    logit, first, other_name, doubt, plain, clashes, linking, small, *matched = net.inputs.values()
    common, one = 0.6 * sum(matched), net.one
    logit, first, small, clipped, same_name, room, rare, ten, few, many, most, some, enough = net.relu(
        8 * logit + _LIFT * one, 8 * first + _LIFT * one, small, -9.9 * one - 8 * logit, 0.41 * one - other_name,
        one + 16 * doubt, 20 * plain + _LIFT * linking, 10 * one + _LIFT * linking,
        clashes - 0.06 * one, clashes - 0.2 * one, clashes - 0.9 * one, common - 0.03 * one, common - 0.15 * one,
    )  # fmt: skip
    penalty, boldness = 6 / 0.14 * (few - many) - 60 * most - _STEEP * same_name, 0.65 / 0.12 * (some - enough)
    logit, first, small, penalty, room, rare, excess, unearned = net.relu(
        logit + boldness - 150 * clipped, first, small, penalty, room, rare, rare - ten,
        boldness - 0.2 * (room - net.one),
    )  # fmt: skip
    logit, first, small, penalty, room, excess = net.relu(
        logit - unearned, first, small, penalty, room, room - (rare - excess)
    )
    shares = (np.arange(_STEPS) + 0.5) / _STEPS
    logit, first, penalty, excess, *too_large = net.relu(
        logit, first, penalty, logit - (first + room - excess),
        *(bound * net.one - small for bound in (_HANDFUL * np.sqrt(1 / shares - 1)) ** -0.5),
    )  # fmt: skip
    gap = first + net.one - (logit := logit - excess - penalty)
    logit, *steps = net.relu(logit, *(sign * gap - _STEEP * over for sign in (1, -1) for over in too_large))
    return net.fields(logit + (sum(steps[:_STEPS]) - sum(steps[_STEPS:])) / _STEPS - _LIFT * net.one)

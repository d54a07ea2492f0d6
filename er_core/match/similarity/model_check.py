"""Check a model that came from a file before it is used. Kernels index its arrays with no check of bounds."""

import numpy as np

from er_core.compare import shared_fields
from er_core.compare.features import ALL_FEATURES, PAIR_FEATURES
from er_core.compare.token_differences import TOKEN_SLOTS
from er_core.match.similarity.match_weights import LEVELS
from er_core.match.similarity.model import Model


def check(model: Model) -> None:
    """Raise `ValueError` unless this release can score with the model."""
    networks, fields = model.prior.networks, len(shared_fields(model.schema))
    for number, network in enumerate(networks):
        _expect_known(network.features, ALL_FEATURES if number else PAIR_FEATURES)
        widths = [len(network.features), *map(len, network.biases[:-1]), 1]
        for layer, (matrix, bias) in enumerate(zip(network.weights, network.biases, strict=True)):
            _expect("a layer's weights", matrix, (widths[layer], widths[layer + 1]))
            _expect("a layer's biases", bias, (widths[layer + 1],))
    if len(model.match_weights) != len(networks) - 1:
        raise ValueError("it lacks the match weights for a pass")
    for weights in (*model.match_weights, *(update.weights for update in model.updates)):
        _expect("the match weights", weights.weight, (fields, LEVELS))
        _expect("the m probabilities", weights.log_m, (fields, LEVELS))
        _expect("the fields' shares", weights.share, (fields,))
        _expect("the drop rates", weights.drops.values, (weights.drops.slots.size, 2))
        if weights.drops.slots.dtype != np.uint16 or weights.drops.slots.ndim != 1:
            raise ValueError("the drop rates are of tokens that do not exist")
        _expect("the base rates", np.float32(weights.base + 0.0), ())
    for correction in (update.correction for update in model.updates):
        from er_core.match.similarity.correction import dense_features  # scipy is slow to import

        slots = correction.slots
        _expect_known(correction.features, dense_features(fields))
        _expect("a correction's dense weights", correction.dense, (len(correction.features),))
        _expect("a correction's sparse weights", correction.sparse, (slots.size,))
        if slots.dtype.kind != "i" or slots.ndim != 1 or ((slots < 0) | (slots >= TOKEN_SLOTS + fields * LEVELS)).any():
            raise ValueError("a correction has weights for features that do not exist")


def _expect_known(names: tuple[str, ...], known: tuple[str, ...]) -> None:
    if unknown := sorted(set(names) - set(known)):
        raise ValueError(f"it uses features that this release does not compute: {', '.join(unknown)}")


def _expect(what: str, array: np.ndarray | np.float32, shape: tuple[int, ...]) -> None:
    if array.shape != shape or array.dtype != np.float32 or not np.isfinite(array).all():
        raise ValueError(f"{what} are not finite float32 numbers of shape {shape}")

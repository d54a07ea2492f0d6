"""Which pairs to ask about (Kasai et al. 2019, section 4.2). Entropy falls as a logit moves away from zero."""

import numpy as np

from er_core.core.arrays import Floats, Ints


def most_uncertain(logit: Floats, count: int) -> Ints:
    """The positions of the `count` pairs of highest entropy."""
    return _lowest(np.abs(logit), count)


def most_confident(logit: Floats, count: int) -> Ints:
    """The positions of the `count` pairs of lowest entropy."""
    return _lowest(-np.abs(logit), count)


def partition(logit: Floats, count: int, *, confident: bool = False) -> Ints:
    """Half from the predicted matches and half from the rest, in turns. If a side runs out, the other makes it up."""
    pick = most_confident if confident else most_uncertain
    sides = [side[pick(logit[side], count)] for side in (np.flatnonzero(logit >= 0), np.flatnonzero(logit < 0))]
    turn = np.concatenate([np.arange(len(side)) for side in sides])
    return np.concatenate(sides)[np.argsort(turn, kind="stable")[:count]]


def _lowest(values: Floats, count: int) -> Ints:
    """Ties go to the earlier position, which records' content decides."""
    if count <= 0:
        return np.zeros(0, np.int64)
    bound = np.partition(values, count - 1)[count - 1] if count < len(values) else np.inf
    within = np.flatnonzero(values <= bound)
    return within[np.argsort(values[within], kind="stable")[:count]]

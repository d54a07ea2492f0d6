"""One step of a GRU (Cho et al. 2014) and its derivative, for both directions, in one pass over memory.

The first axis of every array is the direction. Gates are in torch's order: reset, update, new.
"""

from functools import partial

import numba
import numpy as np

from er_core.core.arrays import Floats, Ints
from er_core.runtime.jit import compiled

HIDDEN = 150
"""Units in each direction (table 8 of Kasai et al.). As a constant, it lets the compiler unroll the loops."""

_kernel = partial(compiled, fastmath=True)
_ONE, _TWO = np.float32(1), np.float32(2)


@numba.njit(inline="always", fastmath=True, error_model="numpy")
def _sigmoid(x: np.float32) -> np.float32:
    """Within 1e-6. `exp` is a call that cannot be vectorised, so take a series for e^(-x/16) and square it 4 times."""
    y = min(max(x, np.float32(-16)), np.float32(16)) * np.float32(-1 / 16)
    e = np.float32(1 / 24) + y * (np.float32(1 / 120) + y * np.float32(1 / 720))
    e = _ONE + y * (_ONE + y * (np.float32(1 / 2) + y * (np.float32(1 / 6) + y * e)))
    e *= e
    e *= e
    e *= e
    return _ONE / (_ONE + e * e)


@_kernel
def step(inputs: Floats, tokens: Ints, mixed: Floats, bias: Floats, state: Floats, gates: Floats, at: int) -> None:
    """Let row `i` of `state` read `tokens[:, i]`, and keep in row `at + i` of `gates` what `step_back` needs.

    `inputs` holds each token times the input weights, and `mixed` each row of `state` times the hidden weights.
    """
    for way in range(2):
        b = bias[way]
        for row in range(tokens.shape[1]):
            x, m, h, kept = inputs[way, tokens[way, row]], mixed[way, row], state[way, row], gates[way, at + row]
            for j in range(2 * HIDDEN):
                kept[j] = _sigmoid(x[j] + m[j] + b[j])
            for j in range(2 * HIDDEN, 3 * HIDDEN):
                kept[HIDDEN + j] = m[j] + b[j]
                kept[j] = _TWO * _sigmoid(_TWO * (x[j] + kept[j - 2 * HIDDEN] * kept[HIDDEN + j])) - _ONE
            for j in range(HIDDEN):
                kept[4 * HIDDEN + j] = h[j]
                h[j] = kept[2 * HIDDEN + j] + kept[HIDDEN + j] * (h[j] - kept[2 * HIDDEN + j])


@_kernel
def step_back(d_inputs: Floats, tokens: Ints, d_mixed: Floats, d_state: Floats, gates: Floats, at: int) -> None:
    """Undo `step` on the gradient `d_state`, but for the part that flows through `mixed`, which goes to `d_mixed`."""
    for way in range(2):
        for row in range(tokens.shape[1]):
            dx, dm = d_inputs[way, tokens[way, row]], d_mixed[way, at + row]
            dh, kept = d_state[way, row], gates[way, at + row]
            for j in range(HIDDEN):
                reset, update, new = kept[j], kept[HIDDEN + j], kept[2 * HIDDEN + j]
                d_new = dh[j] * (_ONE - update) * (_ONE - new * new)
                dm[j] = d_new * kept[3 * HIDDEN + j] * reset * (_ONE - reset)
                dm[HIDDEN + j] = dh[j] * (kept[4 * HIDDEN + j] - new) * update * (_ONE - update)
                dm[2 * HIDDEN + j] = d_new * reset
                dx[2 * HIDDEN + j] += d_new
                dh[j] *= update
            for j in range(2 * HIDDEN):
                dx[j] += dm[j]

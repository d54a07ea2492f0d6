"""Names for the kinds of array that pass between steps."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


def spans(start: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Every number from each `start` up to its `stop`: which of those ranges it is in, and the number."""
    size = stop - start
    which = np.repeat(np.arange(len(size)), size)
    return which, np.arange(len(which)) + (stop - np.cumsum(size))[which]


# For kernels, where `int` leaves an unsigned number unsigned, and mixing the two kinds can make a float.
signed = cast(Callable[[Any], int], np.int64)

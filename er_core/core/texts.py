"""Many texts in two arrays, which can be memory-mapped."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from er_core.core.arrays import Bytes, Ints
from er_core.runtime.kernels import kernel


@dataclass(frozen=True)
class Texts:
    """Their UTF-8, and where each starts in that and, last, its end. An empty text is a null."""

    data: Bytes
    start: Ints

    @classmethod
    def of(cls, values: pl.Series) -> Self:
        values = values.alias("").cast(pl.String).fill_null("")
        start = np.zeros(len(values) + 1, np.int64)
        np.cumsum(values.str.len_bytes().to_numpy(), dtype=np.int64, out=start[1:])
        return cls(np.frombuffer(values.str.join().cast(pl.Binary).item(), np.uint8), start)

    def __getitem__(self, at: int) -> str | None:
        return self.data[self.start[at] : self.start[at + 1]].tobytes().decode() or None

    def joined(self, which: Ints) -> Bytes:
        """The UTF-8 of the chosen texts, one after another."""
        start, end = self.start[which], self.start[which + 1]
        out = np.empty((end - start).sum(), np.uint8)
        _copy(self.data, start, end, out)
        return out


@kernel
def _copy(data: Bytes, start: Ints, end: Ints, out: Bytes) -> None:
    size = 0
    for text in range(len(start)):
        for at in range(start[text], end[text]):
            out[np.uint64(size)], size = data[np.uint64(at)], size + 1

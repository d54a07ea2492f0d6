"""Hashes of rows from the hashes of their cells. Names of columns play no part, and a blank (0) leaves no trace."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from er_core.core.arrays import Ints
from er_core.prepare.columns import Column


@dataclass(frozen=True)
class DistinctRows:
    """A table's `columns` with each distinct row once, in no order. `of_row` is the place there of each of its rows."""

    columns: dict[str, Column]
    of_row: Ints
    height: int

    @classmethod
    def of(cls, columns: Mapping[str, Column], height: int) -> Self:
        hashes = ordered_hash(columns.values(), height)
        _, first, of_row = np.unique(hashes, return_index=True, return_inverse=True)
        return cls({name: column.take(first) for name, column in columns.items()}, of_row.astype(np.int32), len(first))


def ordered_hash(columns: Iterable[Column], height: int) -> Ints:
    """Equal for rows that have the same value in each column."""
    salted = (_mixed(column.hashes * np.uint64(2 * place + 1))[column.codes] for place, column in enumerate(columns))
    return sum(salted, np.zeros(height, np.uint64))


def unordered_hash(columns: Iterable[Column], height: int) -> Ints:
    """Equal for rows that have the same values, in whichever columns."""
    return _mixed(sum((column.hashes[column.codes] for column in columns), np.zeros(height, np.uint64)))


def _mixed(hashes: Ints) -> Ints:
    hashes = (hashes ^ hashes >> 32) * np.uint64(0x9E3779B97F4A7C15)
    return hashes ^ hashes >> 29

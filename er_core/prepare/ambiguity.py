"""Choose between two ways to read a column: 01/02/2020 has two, and so has 1.234."""

from collections.abc import Sequence

import numpy as np

from er_core.core.arrays import Floats

_MAJORITY = 9  # a few damaged values do not outvote the rest
_CLEARLY = 2


def settle(readings: Sequence[tuple[Floats, Floats]], stated: int | None, default: int | None) -> list[Floats]:
    """One number for each value of each table's column, given its two readings, which are NaN where impossible.

    A column is read in the way that its other values need; else in the way that the user stated; else in the way that
    finds its values among the certain ones of either table; else by default. With no default, the number is NaN.
    """
    choices = [_by_need(first, second) for first, second in readings]
    choices = [stated if choice is None else choice for choice in choices]
    certain = [_read(*both, choice) for both, choice in zip(readings, choices, strict=True)]
    known = np.concatenate(certain)
    return [
        values if choice is not None else _read(*both, _by_overlap(*both, known, default))
        for both, choice, values in zip(readings, choices, certain, strict=True)
    ]


def _by_need(first: Floats, second: Floats) -> int | None:
    return _winner(np.sum(np.isnan(second) > np.isnan(first)), np.sum(np.isnan(first) > np.isnan(second)), _MAJORITY)


def _by_overlap(first: Floats, second: Floats, known: Floats, default: int | None) -> int | None:
    differ = np.abs(first - second) > 0
    if not differ.any():
        return default
    choice = _winner(np.isin(first[differ], known).sum(), np.isin(second[differ], known).sum(), _CLEARLY)
    return default if choice is None else choice


def _winner(first: np.integer, second: np.integer, margin: int) -> int | None:
    return 0 if first > margin * second else 1 if second > margin * first else None


def _read(first: Floats, second: Floats, choice: int | None) -> Floats:
    either = np.fmin(first, second)
    return np.where(np.abs(first - second) > 0, np.nan if choice is None else (first, second)[choice], either)

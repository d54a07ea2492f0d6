"""Coordinates in degrees, from two columns or one cell. A position's number packs both, so that it is one field."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np
import polars as pl

from er_core.core.arrays import Floats
from er_core.core.records import is_shared
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column
from er_core.prepare.text import tokenise

STEPS = 100_000  # to a degree, which makes one about a metre
SPAN = 1 << 26  # more steps than 360 degrees have; its square is still exact in a float
_DEGREES = r"([-+−]?[0-9]{1,3}(?:[.,][0-9]+)?)\s*°?\s*([NSEW])?"
_POSITION = rf"^(?:POINT\s*)?[(\[]?\s*{_DEGREES}(?:\s*[,;/]\s*|\s+){_DEGREES}\s*[)\]]?$"
_AXIS = r"^[-+−]?[0-9]{1,3}(?:[.,][0-9]+)?$"
_THOUSANDS = r"^[-+−]?[0-9]{1,3}(?:\.[0-9]{3},|,[0-9]{3}\.)[0-9]+$"  # one number, such as 1.234,50
_MOST = 0.9
_SAMPLE = 500


def find_positions(
    tables: Sequence[Mapping[str, Column]], by_hand: Sequence[Group], typed: Collection[str]
) -> Group | None:
    """The columns that hold a position in each table, if it is shared. Some table must give it to three decimals.

    Columns that the user has aligned or typed are left alone.
    """
    chosen = {*typed, *(name for group in by_hand for names in group for name in names)}
    found = [_position_in({name: column for name, column in table.items() if name not in chosen}) for table in tables]
    if is_shared([names for names, _ in found]) and max(decimals for _, decimals in found) >= 3:
        return tuple(names for names, _ in found)
    return None


def look_like_positions(values: pl.Series) -> bool:
    """Whether most are two numbers of degrees, with at least two decimals."""
    two_fractions = values.str.count_matches("[0-9][.,][0-9]{2}").eq(2) & ~values.str.contains(_THOUSANDS)
    if 2 * two_fractions.sum() <= len(values):
        return False
    return bool(np.mean(~np.isnan(_degrees(values)).any(axis=1)) > _MOST)


def read_positions(columns: Sequence[pl.Series]) -> list[tuple[pl.Series, Floats]]:
    """The text and packed number of each table's values. The axes are put in the first table's order."""
    read, first = [], None
    for values in columns:
        degrees = _degrees(values)
        known = ~np.isnan(degrees).any(axis=1) & degrees.any(axis=1)  # 0, 0 is what a failed geocoder gives
        if known.any():
            centre = np.median(degrees[known], axis=0)
            first = centre if first is None else first
            if np.abs(centre[::-1] - first).sum() < np.abs(centre - first).sum():
                degrees = degrees[:, ::-1]
        packed = np.where(known, np.round((degrees + 180) * STEPS) @ [SPAN, 1], np.nan)
        text = pl.Series(packed, nan_to_null=True).cast(pl.Int64).cast(pl.String)
        unread = np.flatnonzero(np.isnan(degrees).any(axis=1))
        read.append((text.scatter(unread, tokenise(values.gather(unread))), packed))
    return read


def unpacked(numbers: Floats) -> Floats:
    """The two axes of each position, in steps."""
    return np.column_stack(np.divmod(numbers, SPAN))


def _degrees(values: pl.Series) -> Floats:
    one, one_side, other, other_side = values.str.extract_groups(_POSITION).struct.unnest()
    axes = [
        _number(number) * np.where(side.is_in(["S", "W"]).fill_null(False), -1, 1)
        for number, side in ((one, one_side), (other, other_side))
    ]
    degrees = np.column_stack(axes)
    return np.where(np.abs(degrees) <= 180, degrees, np.nan)


def _number(text: pl.Series) -> Floats:
    return text.str.replace("−", "-").str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy()


def _decimals(values: pl.Series) -> float:
    """How many the longer half of the values have."""
    return float(np.median(values.str.extract(r"[.,]([0-9]+)").str.len_bytes().fill_null(0).to_numpy()))


def _position_in(table: Mapping[str, Column]) -> tuple[tuple[str, ...], float]:
    """One column of pairs, or the only two of small numbers with several decimals. They may be no shares."""
    axes: dict[str, tuple[float, float, float]] = {}
    for name, column in table.items():
        if not len(values := column.sample(_SAMPLE)) or not values.head(20).str.contains("[0-9][.,][0-9]{2}").any():
            continue
        if look_like_positions(values):
            return (name,), _decimals(values)
        if values.str.contains(_AXIS).sum() > _MOST * len(values) and _decimals(values) >= 2:
            typical, largest = np.nanquantile(np.abs(_number(values)), [0.5, 0.95])
            axes |= {name: (_decimals(values), largest, typical)} if largest <= 180 else {}
    # Latitude and longitude are given equally finely, one is within 90 degrees, and they are blank together.
    pairs = [
        (min(a[0], b[0]), sorted((one, other), key=lambda name: axes[name][2]))
        for (one, a), (other, b) in combinations(axes.items(), 2)
        if min(a[1], b[1]) <= 90 and max(a[2], b[2]) > 1 and abs(a[0] - b[0]) <= 0.3 * max(a[0], b[0]) + 1
        if (table[one].cells().is_null() == table[other].cells().is_null()).sum() > _MOST * len(table[one].codes)
    ]
    if len(pairs) != 1:
        return (), 0
    return tuple(pairs[0][1]), pairs[0][0]

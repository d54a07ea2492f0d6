"""Tell another value from another way of writing the same one."""

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process, utils
from rapidfuzz.distance import OSA

from er_core.core.arrays import Bools, Ints
from er_core.publish.golden.golden_columns import Cells

_ALIKE = 70  # of 100
_COMPARED = 100  # characters


def changed(cells: Cells, one: Ints, other: Ints) -> Bools:
    """Whether each pair of rows has two different values, where a slip or a short form makes no difference.

    Another first number always does: it is another house or postcode.
    """
    found = cells.filled[one] & cells.filled[other] & (cells.keys[one] != cells.keys[other])
    if cells.kind == "text" and len(at := np.flatnonzero(found)):
        a, b = (cells.values.gather(rows[at]).str.head(_COMPARED) for rows in (one, other))
        scores = process.cpdist(a.to_list(), b.to_list(), scorer=fuzz.WRatio, processor=utils.default_process)
        found[at] = (scores < _ALIKE) | (_first_number(a) != _first_number(b)).fill_null(False).to_numpy()
    return found


def one_edit_apart(cells: Cells, one: Ints, other: Ints) -> Bools:
    """Whether each pair of rows has values of four characters or more that differ by one, or by a swap of two."""
    found = cells.filled[one] & cells.filled[other] & (cells.keys[one] != cells.keys[other])
    a, b = (cells.values.gather(rows[found]).str.head(_COMPARED) for rows in (one, other))
    edits = process.cpdist(a.to_list(), b.to_list(), scorer=OSA.distance, score_cutoff=1)
    found[found] = (edits == 1) & (a.str.len_chars() >= 4).to_numpy()
    return found


def _first_number(values: pl.Series) -> pl.Series:
    return values.str.extract("([0-9]+)")

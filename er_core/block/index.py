"""The inverted index: the records under each key, and the keys of each record from rarest to commonest."""

from typing import NamedTuple

import numpy as np

from er_core.block.blocking_keys import RECORD_BITS
from er_core.core.arrays import Floats, Ints, signed
from er_core.runtime.kernels import kernel, prefetch

RECORD = (1 << RECORD_BITS) - 1
_LENGTHS, _LENGTH_STEP = 1 << 32 - RECORD_BITS, 0.08
_WEIGHT_UNIT = 16
_AHEAD = 8
SCALE = np.exp(-_LENGTH_STEP * np.arange(_LENGTHS, dtype=np.float32)) / _WEIGHT_UNIT**0.5


class Index(NamedTuple):
    """A member is a record under its `length`, so that a search need not fetch that from elsewhere."""

    members: Ints  # key after key
    bounds: Ints  # for each key: where its members start, where the second table's start, their end, and its weight
    key_start: Ints  # for each record, into `keys`
    keys: Ints
    length: Ints  # for each record, the step of `scale` that gives its keys unit length
    scale: Floats


def index(entries: Ints, count: int, split: int) -> Index:
    """Index sorted entries. Keys that bring no two records together (from two tables, when linking) are left out."""
    members, bounds = np.empty(len(entries), np.uint32), np.empty((len(entries) // 2 + 1, 4), np.uint32)
    key_start = np.zeros(count + 1, np.int64)
    bounds = bounds[: _group(entries, split if split < count else 0, members, bounds, key_start[1:])]
    np.cumsum(key_start, out=key_start)
    size = bounds[:, 2] - bounds[:, 0]
    bounds[:, 3] = key_weights(size, count)
    order = np.argsort(np.minimum(size, 65535).astype(np.uint16), kind="stable")
    keys, tally = np.empty(key_start[-1], np.uint32), np.zeros((count, 2), np.int64)
    tally[:, 0] = key_start[:-1]
    _invert(members, bounds, order, tally, keys)
    length, members = lengths(tally[:, 1]), members[: len(keys)]
    add_lengths(members, length)
    return Index(members, bounds, key_start, keys, length, SCALE)


def key_weights(size: Ints, count: int) -> Ints:
    """The squared IDF of keys that `size` of `count` records have."""
    return (_WEIGHT_UNIT * np.log(np.float32(count + 100) / size.astype(np.float32)) ** 2 + 1).astype(np.uint32)


def lengths(weight: Ints) -> Ints:
    """For records whose keys have this weight in all, the step of `SCALE` that gives them unit length."""
    steps = np.log(np.maximum(weight, _WEIGHT_UNIT) / _WEIGHT_UNIT) / (2 * _LENGTH_STEP)
    return steps.round().clip(max=_LENGTHS - 1).astype(np.uint8)


@kernel
def _group(entries: Ints, split: int, members: Ints, bounds: Ints, key_count: Ints) -> int:
    keys = start = end = first_table = 0
    for at in range(len(entries)):
        entry = signed(entries[at])
        members[np.uint64(end)] = entry & RECORD
        new = at == 0 or entries[at] != entries[at - 1]
        first_table, end = first_table + (new & (entry & RECORD < split)), end + new
        last = at + 1 == len(entries) or signed(entries[at + 1]) >> RECORD_BITS != entry >> RECORD_BITS
        # Where a key ends is chance, so nothing branches on it.
        kept = last & (end - start > max(first_table, 1)) & ((first_table > 0) | (split == 0))
        row = bounds[np.uint64(keys)]
        row[0], row[1], row[2] = start, start + first_table, end
        keys, start = keys + kept, start + kept * (end - start)
        end, first_table = end - last * (end - start), first_table * (not last)
    for at in range(end):
        key_count[members[at]] += 1
    return keys


@kernel
def _invert(members: Ints, bounds: Ints, order: Ints, tally: Ints, keys: Ints) -> None:
    """`tally` has each record's next free place, and the weight of its keys so far."""
    for place in range(len(order)):
        if place + 3 * _AHEAD < len(order):
            prefetch(bounds, order[place + 3 * _AHEAD])
            prefetch(members, bounds[order[place + 2 * _AHEAD], 0])
        key = order[place]
        for at in range(signed(bounds[key, 0]), signed(bounds[key, 2])):
            own = tally[members[at]]
            keys[np.uint64(own[0])] = key
            own[0], own[1] = own[0] + 1, own[1] + bounds[key, 3]


@kernel
def add_lengths(members: Ints, length: Ints) -> None:
    for at in range(len(members)):
        members[at] |= np.uint32(length[members[at]]) << RECORD_BITS

"""The index that a result keeps, in which new records find their nearest.

Unlike the index of a search, it has the keys that only one record has, since a new record may be the second.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from er_core.block.blocking_keys import RECORD_BITS, Neighbourhoods, entries
from er_core.block.effort import Effort
from er_core.block.index import RECORD, SCALE, Index, add_lengths, key_weights, lengths
from er_core.block.neighbours import Profiles, Search, nearest, profiles
from er_core.core.arrays import Ints, signed
from er_core.prepare.corpus import Corpus
from er_core.prepare.vocabulary import Vocabulary
from er_core.runtime.kernels import kernel, prefetch

_LOW = 0xFFFFFFFF
_AHEAD = 8
_SHORTLIST = 3  # records for each neighbour, at least


@dataclass(frozen=True)
class StoredIndex:
    """The top bits of a key's hash choose a bucket of `members`, which is sorted by the `low` bits and the record."""

    bucket_start: Ints
    low: Ints
    members: Ints
    ranked_by: tuple  # `Profiles`
    neighbourhoods: Neighbourhoods
    split: int
    neighbours: int

    @classmethod
    def of(cls, corpus: Corpus, vocabulary: Vocabulary, split: int, neighbours: int) -> Self:
        count, neighbourhoods = corpus.records, Neighbourhoods.of(corpus)
        near, tables = neighbourhoods.steps(corpus), _tables(split, count)
        pieces = [Effort.of(len(table), count, neighbours).pieces for table in tables]
        filed = entries(corpus._replace(term_count=vocabulary.with_one_more), near, tables, pieces, count)
        bucket_start = np.zeros((1 << max(len(filed).bit_length() - 5, 6)) + 1, np.uint32)
        low = np.empty(len(filed), np.uint32)
        weight, of_size = np.zeros(count, np.uint32), key_weights(np.arange(1, count + 1), count)
        size = _lay_out(filed, _shift(bucket_start), of_size, bucket_start[1:], low, filed.view(np.uint32), weight)
        filed.resize((size + 1) // 2, refcheck=False)  # the members took the entries' place, and need half of it
        members = filed.view(np.uint32)
        np.cumsum(bucket_start, out=bucket_start)
        add_lengths(members[:size], lengths(weight))
        ranked_by = tuple(profiles(corpus, near))
        return cls(bucket_start, low[:size], members[:size], ranked_by, neighbourhoods, split, neighbours)

    def nearest(self, new: Corpus, terms: Ints, vocabulary: Vocabulary) -> list[Ints]:
        """For each table: each new record's nearest records in it, or -1. `terms` numbers `new` by the vocabulary."""
        count, near = vocabulary.records, self.neighbourhoods.steps(new)
        tables = _tables(self.split, count)
        efforts = [Effort.of(len(table), count, self.neighbours) for table in tables]
        numbered = new._replace(token=terms[new.token], cell=terms[new.cell], term_count=vocabulary.with_one_more)
        filed = self._with(entries(numbered, near, [range(new.records)], [max(e.pieces for e in efforts)], count), new)
        own, records, found = profiles(new, near), np.arange(new.records, dtype=np.int32), []
        for table, effort in zip(tables, efforts[::-1], strict=True):
            to_second = table.stop == count  # one table is filed as a second
            # In a run, a record is also found by those that look for it. A longer shortlist makes up for that.
            kept = max(self.neighbours, (len(effort.ranks) - 1) * (len(tables) > 1))
            ranks = np.array([*range(kept), max(effort.ranks[-1], _SHORTLIST * self.neighbours)])
            search = Search(filed, Profiles(*self.ranked_by), new.records * to_second, effort.visits, ranks, own)
            found.append(nearest(search, records)[0])
        return found

    def _with(self, filed: Ints, new: Corpus) -> Index:
        """An index of the stored members, and of the keys of new records."""
        count, bounds = len(Profiles(*self.ranked_by).scale), np.empty((len(filed), 4), np.uint32)
        split = self.split if self.split < count else 0
        _locate(filed, _shift(self.bucket_start), self.bucket_start, self.low, self.members, split, bounds)
        size, record = bounds[:, 2] - bounds[:, 0], filed.view(np.int64) & RECORD
        bounds[:, 3] = key_weights(size + 1, count + 1)
        keys = np.flatnonzero(size)
        keys = keys[np.argsort(record[keys] << 32 | size[keys], kind="stable")].astype(np.uint32)
        key_start = np.searchsorted(record[keys], np.arange(new.records + 1))
        length = lengths(np.bincount(record[keys], bounds[keys, 3], new.records))
        return Index(self.members, bounds, key_start, keys, length, SCALE)


def _tables(split: int, count: int) -> list[range]:
    return [range(split), range(split, count)] if split < count else [range(count)]


def _shift(bucket_start: Ints) -> np.uint64:
    """What turns an entry into its bucket."""
    return np.uint64(65 - (len(bucket_start) - 1).bit_length())


@kernel
def _lay_out(
    filed: Ints, shift: np.uint64, of_size: Ints, bucket_size: Ints, low: Ints, members: Ints, weight: Ints
) -> int:
    """Copy the distinct entries, perhaps over themselves. A record's `weight` is that of the keys that it shares."""
    start = size = entry = 0
    for at in range(len(filed)):
        entry, new = signed(filed[at]), at == 0 or signed(filed[at]) != entry
        bucket_size[filed[at] >> shift] += new
        low[np.uint64(size)], members[np.uint64(size)] = entry >> RECORD_BITS & _LOW, entry & RECORD
        size += new
        if at + 1 == len(filed) or signed(filed[at + 1]) >> RECORD_BITS != entry >> RECORD_BITS:
            for place in range(start, size if size - start > 1 else start):
                weight[members[np.uint64(place)]] += of_size[np.uint64(size - start - 1)]
            start = size
    return size


@kernel
def _first_from(low: Ints, members: Ints, start: int, stop: int, wanted: int) -> int:
    """The first place in a bucket whose key and record are not below those `wanted`."""
    while start < stop:
        middle = np.uint64((start + stop) >> 1)
        if signed(low[middle]) << RECORD_BITS | members[middle] & RECORD < wanted:
            start = signed(middle) + 1
        else:
            stop = signed(middle)
    return start


@kernel
def _locate(
    filed: Ints, shift: np.uint64, bucket_start: Ints, low: Ints, members: Ints, split: int, bounds: Ints
) -> None:
    """For each entry, where its key's members start, where the second table's do, and their end. A repeat has none."""
    for at in range(len(filed)):
        prefetch(bucket_start, filed[min(at + 2 * _AHEAD, len(filed) - 1)] >> shift)
        for array in (low, members):
            prefetch(array, bucket_start[filed[min(at + _AHEAD, len(filed) - 1)] >> shift])
        bucket, key = signed(filed[at] >> shift), (signed(filed[at]) >> RECORD_BITS & _LOW) << RECORD_BITS
        start, stop = signed(bucket_start[bucket]), signed(bucket_start[bucket + 1])
        start = _first_from(low, members, start, stop, key)
        stop = start if at and filed[at] == filed[at - 1] else _first_from(low, members, start, stop, key + RECORD + 1)
        bounds[at, 0], bounds[at, 2] = start, stop
        bounds[at, 1] = _first_from(low, members, start, stop, key + split) if split else start

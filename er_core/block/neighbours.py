"""Each record's nearest records: a shortlist from the index, at a fixed cost, ranked again by trigrams and numbers."""

from typing import NamedTuple

import numpy as np

from er_core.block.blocking_keys import RECORD_BITS
from er_core.block.index import RECORD, Index
from er_core.core.arrays import Bytes, Floats, Ints, signed
from er_core.prepare.corpus import GRAMS, Corpus
from er_core.runtime.kernels import kernel, prefetch

BY_KEYS, BY_GRAMS, BY_NUMBERS = range(3)
_BINS = 128
_NOBODY = 0xFFFFFFFF


class Profiles(NamedTuple):
    """What records are ranked by."""

    start: Ints  # for each record, into `grams`
    grams: Ints  # each of its trigrams once
    weight: Bytes  # for each trigram, its squared idf
    scale: Floats  # for each record, what gives its trigrams unit length
    near: Floats
    fields: int


class Search(NamedTuple):
    """`visits` is how many members of the index a record may look at. The last of `ranks` ends the shortlist."""

    filed: Index
    profiles: Profiles
    split: int
    visits: int
    ranks: Ints
    new: Profiles | None = None  # of the records to look from, if they have keys in the index but are no members


class _Scratch(NamedTuple):
    holder: Ints  # a table of the members that were met. Of the few that want one slot, the first keeps it
    score: Ints
    met: Ints  # the slots in use, and then the shortlisted records
    similarity: Floats
    histogram: Ints
    parts: Floats
    ranked: Ints
    marked: Bytes


def profiles(corpus: Corpus, near: Floats) -> Profiles:
    fields = len(corpus.holds)
    grams, start = np.empty(len(corpus.gram) + 1, np.uint16), np.zeros(corpus.records + 1, np.int64)
    weight, scale = np.zeros(GRAMS, np.uint8), np.empty(corpus.records, np.float32)
    made = Profiles(start, grams, weight, scale, near.astype(np.float32), fields)
    _profile(corpus.token_start[corpus.cell_start[::fields]], corpus.gram, corpus.gram_weight, made)
    return made._replace(grams=grams[: start[-1]])


def nearest(search: Search, records: Ints) -> tuple[Ints, Floats]:
    """For each of `records`, the records at the search's ranks of nearness, or -1, and the three parts of that."""
    shape, listed = (len(records), len(search.ranks) - 1), 2 * search.ranks[-1]
    found, parts = np.full(shape, -1, np.int32), np.zeros((*shape, 3), np.float32)
    slots = 1 << min(200 * search.visits, len(search.profiles.scale)).bit_length()
    scratch = _Scratch(
        np.full(slots, _NOBODY, np.uint32),
        np.zeros(slots, np.uint32),
        np.empty(search.visits + 1, np.uint32),
        np.empty(search.visits + 1, np.float32),
        np.empty(_BINS + 1, np.int32),
        np.empty((listed, 3), np.float32),
        np.empty((2, listed), np.int32),
        np.zeros(GRAMS, np.uint8),
    )
    own = search.new or search.profiles
    _search(*search[:-1], own, search.new is not None, scratch, records, found, parts)
    return found, parts


@kernel
def _profile(char_start: Ints, gram: Ints, gram_weight: Bytes, p: Profiles) -> None:
    size = 0
    for record in range(len(p.scale)):
        total = 1
        for at in range(signed(char_start[record]), signed(char_start[record + 1])):
            weight = signed(gram_weight[at]) ** 2 >> 8
            p.grams[np.uint64(size)], p.weight[gram[at]] = gram[at], max(p.weight[gram[at]], weight)
            size, total = size + (weight > 0), total + weight
        p.start[record + 1], p.scale[record] = size, 1 / np.sqrt(total)


@kernel
def _visit(index: Index, s: _Scratch, record: int, itself: int, side: int, visits: int) -> int:
    """Add each key's weight to the records under it, rarest key first, until the visits are spent."""
    count, mask = 0, np.uint64(len(s.holder) - 1)
    for at in range(index.key_start[record], index.key_start[record + 1]):
        row = index.bounds[index.keys[np.uint64(at)]]
        start, end, weight = signed(row[side]), signed(row[side + 1]), row[3]
        if end - start > visits:
            if count > 32:
                break
            start += itself * 7919 % (end - start - visits + 1)  # only common keys: each record takes its own stretch
            end = start + visits
        for place in range(start, end):
            member = index.members[np.uint64(place)]
            slot = member & mask
            free = s.holder[slot] == _NOBODY
            s.met[np.uint64(count)], count = slot, count + free
            s.holder[slot] &= member | np.uint32(free) - 1
            s.score[slot] += weight * (s.holder[slot] == member)
        visits -= end - start
    return count


@kernel
def _shortlist(index: Index, s: _Scratch, record: int, itself: int, met: int, wanted: int) -> int:
    """Move about `wanted` of the likest records that were met to the front, by a histogram and not by a sort."""
    own, top = index.scale[index.length[record]], np.float32(1e-9)
    for at in range(met):
        slot = s.met[at]
        other, scale = s.holder[slot] & RECORD, index.scale[s.holder[slot] >> RECORD_BITS] * own
        s.met[at], s.similarity[at] = other, np.sqrt(np.float32(s.score[slot] * (other != itself)) * scale)
        s.holder[slot], s.score[slot], top = _NOBODY, 0, max(top, s.similarity[at])
    for at in range(_BINS + 1):
        s.histogram[at] = 0
    per_bin = np.float32(_BINS) / top
    for at in range(met):
        s.histogram[np.uint32(s.similarity[at] * per_bin)] += 1
    lowest, above = _BINS, 0
    while lowest and above + s.histogram[lowest] < wanted:
        lowest, above = lowest - 1, above + s.histogram[lowest]
    listed, ties = 0, wanted + wanted // 2 - above
    for at in range(met):
        level = signed(s.similarity[at] * per_bin)
        ties -= level == lowest
        s.met[np.uint64(listed)], s.similarity[np.uint64(listed)] = s.met[at], s.similarity[at]
        listed += ((level > lowest) | (level == lowest) & (ties >= 0)) & (s.similarity[at] > 0)
    return listed


@kernel
def _rank(p: Profiles, own: Profiles, s: _Scratch, record: int, listed: int) -> None:
    """Fill `parts` for the shortlist, and put its places into the second row of `ranked`, the likest first."""
    for at in range(listed):
        prefetch(p.scale, s.met[at])
        prefetch(p.near, s.met[at])
        prefetch(p.grams, p.start[s.met[at]])
        prefetch(p.grams, p.start[s.met[at]] + 32)
    for at in range(own.start[record], own.start[record + 1]):
        s.marked[own.grams[np.uint64(at)]] = p.weight[own.grams[np.uint64(at)]]
    for place in range(listed):
        other, shared, by_numbers = s.met[place], 0, np.float32(0)
        for at in range(p.start[other], p.start[other + 1]):
            shared += s.marked[p.grams[np.uint64(at)]]
        for column in range(p.near.shape[1]):
            gap = own.near[record, column] - p.near[other, column]
            by_numbers += np.float32(0 if np.isnan(gap) else 0.5 / (p.fields * (1 + 4 * gap * gap)))
        by_keys, by_grams = s.similarity[place] ** 2, shared * own.scale[record] * p.scale[other]
        s.parts[place, BY_KEYS], s.parts[place, BY_GRAMS], s.parts[place, BY_NUMBERS] = by_keys, by_grams, by_numbers
        s.ranked[0, place] = signed((by_keys + by_grams + by_numbers) * (1 << 16)) << 12 | place
    for at in range(own.start[record], own.start[record + 1]):
        s.marked[own.grams[np.uint64(at)]] = 0
    for place in range(listed):  # counting beats sorting, since it has no branch to guess
        value, above = s.ranked[0, place], np.int32(0)
        for at in range(listed):
            above = np.int32(above + (s.ranked[0, at] > value))
        s.ranked[1, above] = place


@kernel
def _search(
    index: Index, p: Profiles, split: int, visits: int, ranks: Ints, own: Profiles, new: bool,
    s: _Scratch, records: Ints, found: Ints, parts: Floats,
) -> None:  # fmt: skip
    for row in range(len(records)):
        record, side = signed(records[row]), int(records[row] < split)
        if row + 2 < len(records):
            for at in range(index.key_start[records[row + 2]], index.key_start[records[row + 2] + 1]):
                prefetch(index.bounds, index.keys[at])
            for at in range(index.key_start[records[row + 1]], index.key_start[records[row + 1] + 1]):
                prefetch(index.members, index.bounds[index.keys[at], side])
        itself = len(p.scale) if new else record
        listed = _shortlist(index, s, record, itself, _visit(index, s, record, itself, side, visits), ranks[-1])
        _rank(p, own, s, record, listed)
        for column in range(len(ranks) - 1):
            if ranks[column] < listed:
                place = s.ranked[1, ranks[column]]
                found[row, column] = s.met[place]
                for part in range(3):
                    parts[row, column, part] = s.parts[place, part]

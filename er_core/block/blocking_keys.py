"""What records are filed under: their terms, pairs of their rarer terms, and pieces of their rarest tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Self

import numpy as np

from er_core.core.arrays import Bytes, Floats, Ints, signed
from er_core.prepare.corpus import DATE, NUMBER, POSITION, QUANTITY, TEXT, WORD, Corpus
from er_core.prepare.positions import unpacked
from er_core.prepare.spelling import LONGEST, write_sounds
from er_core.runtime.kernels import kernel
from er_core.runtime.parallel import in_batches

RECORD_BITS = 26  # an entry is a key's hash above a record's number, so one sort groups the records by key
_PIECE, _LONGEST_CODE = 4, 12  # characters
_MOST_TERMS = 48
_PAIRED = 8  # the rarest terms, which are also taken two by two
_MOST_TRIPLES = 16
_MOST_VALUES, _RARE_VALUE = 4, 4  # whole values, and the records that may share one
_COMMON_PAIR = 5  # records that two terms would share by chance, past which they are also filed with a neighbourhood
_THOROUGH, _LOOSE = 24, 16  # the pieces from which a record is also filed by its sounds and initials, and how often
_CROWD = 3  # other records in a typical record's square of the map


def entries(corpus: Corpus, near: Floats, sides: Sequence[range], all_pieces: Sequence[int], among: int) -> Ints:
    """Sorted entries of the records of each table, each with at most that table's number of pieces.

    The corpus has its terms counted `among` so many records.
    """
    fields = len(corpus.holds)
    longest = int(np.diff(corpus.cell_start[::fields]).max()) + fields + 4
    filed, end, lock = np.empty(0, np.uint64), 0, Lock()

    def work(side: range, pieces: int, batch: slice) -> None:
        nonlocal end
        most = _MOST_TERMS + (_PAIRED + 4) * (_PAIRED + 3) // 2 + _MOST_TRIPLES + _MOST_VALUES + 2 * pieces + 4
        out, scratch = np.empty(len(own := side[batch]) * (most + _LOOSE), np.uint64), np.empty((2, longest), np.int64)
        size = _file(corpus, near, among, own.start, own.stop, pieces, scratch, out)
        if min(all_pieces) >= _THOROUGH:
            size = _file_loosely(corpus, own.start, own.stop, np.empty(LONGEST + 1, np.uint8), out, size)
        with lock:  # one growing array, since the batches and their concatenation would take twice the memory
            if end + size > len(filed):
                filed.resize(max(int(1.05 * (end + size)), size * len(side) // len(own)), refcheck=False)
            filed[end : end + size], end = out[:size], end + size

    for side, most in zip(sides, all_pieces, strict=True):
        in_batches(partial(work, side, most), len(side), 4096, "Indexing")
    filed.resize(end, refcheck=False)
    filed.sort()
    return filed


def across_tables(corpus: Corpus, split: int) -> Corpus:
    """For linking, where a token that only one table has is as useless as one that only one record has."""
    has = np.zeros((2, len(corpus.term_count)), np.bool_)
    for row, tokens in zip(has, np.split(corpus.token, [corpus.cell_start[split * len(corpus.holds)]]), strict=True):
        row[tokens] = True
    return corpus._replace(term_count=np.where(has[0] == has[1], corpus.term_count, 1))


@dataclass(frozen=True)
class Neighbourhoods:
    """The `fields` whose values drift: a position, with the side of its grid's `square`, or two amounts or dates."""

    fields: tuple[int, ...]
    square: int = 0

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        numbers = corpus.numbers.reshape(corpus.records, -1)
        if POSITION in corpus.holds:
            field = int(np.argmax(corpus.holds == POSITION))
            return cls((field,), _square(unpacked(numbers[:, field])))
        variety = {int(at): len(np.unique(numbers[:4096, at])) for at in np.flatnonzero(corpus.holds >= QUANTITY)}
        return cls(tuple(sorted(variety, key=variety.__getitem__)[-2:]))

    def steps(self, corpus: Corpus) -> Floats:
        """Each record's values, in squares of the grid, or in steps of 12% or of 32 days."""
        numbers = corpus.numbers.reshape(corpus.records, -1)
        if self.square:
            return unpacked(numbers[:, self.fields[0]]) / self.square
        steps = np.empty((corpus.records, len(self.fields)))
        for column, field in enumerate(self.fields):
            values = numbers[:, field]
            steps[:, column] = values / 32 if corpus.holds[field] == DATE else np.arcsinh(values * 10) / 0.12
        return steps


def _square(axes: Floats) -> int:
    """That of the finest grid, from 60 metres up, in whose squares records have some company."""
    known = axes[~np.isnan(axes[:, 0])].astype(np.int64)
    sample = known[:20_000]
    for shift in range(6, 18):
        square, count = np.unique((sample >> shift) @ [1 << 32, 1], return_inverse=True, return_counts=True)[1:]
        if not len(sample) or np.mean(np.minimum(count[square] - 1, 2 * _CROWD)) * len(known) >= _CROWD * len(sample):
            break
    return 1 << shift


@kernel
def _entry(one: int, other: int, record: int) -> int:
    mixed = (min(one, other) * 0x2545F4914F6CDD1D + max(one, other)) * 0x5851F42D4C957F2D
    return (mixed ^ mixed << 29) >> RECORD_BITS << RECORD_BITS | record


@kernel
def _insert(ordered: Ints, count: int, value: int) -> None:
    while count and ordered[count - 1] > value:
        ordered[count] = ordered[count - 1]
        count -= 1
    ordered[count] = value


@kernel
def _file(c: Corpus, near: Floats, among: int, start: int, stop: int, pieces: int, scratch: Ints, out: Ints) -> int:
    fields, size = len(c.holds), 0
    terms, tokens = scratch[0], scratch[1]  # each a count of records above a term or a position, rarest first
    for record in range(start, stop):
        first = signed(c.cell_start[record * fields])
        term_count, token_count, whole = 0, 0, _MOST_VALUES
        for cell in range(record * fields, (record + 1) * fields):
            begin, end = signed(c.cell_start[cell]), signed(c.cell_start[cell + 1])
            holds = c.holds[cell - record * fields]
            if (
                (holds == QUANTITY or (end - begin > 1 and holds == DATE))
                and c.cell[cell]
                and c.term_count[c.cell[cell]] > 1
            ):
                _insert(terms, term_count, signed(c.term_count[c.cell[cell]]) << 32 | c.cell[cell])
                term_count += 1
            if holds < QUANTITY and end - begin > 1 and whole and 1 < c.term_count[c.cell[cell]] <= _RARE_VALUE:
                out[size] = _entry(c.cell[cell], 2, record)  # a value's term is blind to where its spaces are
                size, whole = size + 1, whole - 1
            for at in range(begin, min(end, begin + 1) if holds == DATE else end):
                if c.token_counts[at]:
                    count = signed(c.term_count[c.token[at]])
                    if count > 1:
                        _insert(terms, term_count, count << 32 | c.token[at])
                        term_count += 1
                    if holds != DATE:
                        _insert(tokens, token_count, count << 32 | at - first)
                        token_count += 1

        for i in range(min(term_count, _MOST_TERMS)):
            out[size] = _entry(terms[i], 0, record)
            size += 1
        term_count = plain = min(term_count, _PAIRED)
        for column in range(near.shape[1]):
            if not np.isnan(near[record, column]):
                for shift in range(2):  # two grids, so that values on both sides of a line still meet
                    step = signed(np.floor(near[record, column] + shift / 2))
                    terms[term_count] = -1 - ((step + (1 << 32)) * 4 + column * 2 + shift)
                    out[size] = _entry(terms[term_count], 0, record)
                    size, term_count = size + 1, term_count + 1
        spare = size + term_count * (term_count - 1) // 2 + _MOST_TRIPLES
        for i in range(term_count):
            for j in range(i):
                if j < plain or (-1 - terms[i]) & 2 != (-1 - terms[j]) & 2:
                    out[size] = _entry(terms[i], terms[j], record)
                    size += 1
        for i in range(plain):
            for j in range(i):
                if (terms[i] >> 32) * (terms[j] >> 32) > _COMMON_PAIR * among:
                    for k in range(max(plain, term_count - 2), min(term_count, term_count + spare - size - 2)):
                        out[size] = _entry(_entry(terms[i], terms[j], 0), terms[k], record)
                        size += 1

        full = size + pieces // 2
        for i in range(token_count):  # a code, whether it is written in one token or in two
            at = first + (tokens[i] & 0xFFFFFFFF)
            if c.token_kind[at] & NUMBER:
                for begin, end in ((at, at + 1), (at - 1, at + 1), (at, at + 2)):
                    if size < full and begin >= first and end <= c.cell_start[(record + 1) * fields]:
                        code, length = 0, c.token_start[end] - c.token_start[begin]
                        for char in range(c.token_start[begin], c.token_start[end]):
                            code = code * 263 + c.chars[char]
                        out[size] = _entry(code, 3, record)
                        size += _PIECE < length <= _LONGEST_CODE

        full, last = size + pieces, c.token_start[c.cell_start[(record + 1) * fields]]
        for i in range(token_count):
            at = first + (tokens[i] & 0xFFFFFFFF)
            begin, end = signed(c.token_start[at]), signed(c.token_start[at + 1])
            # A short token is often part of a code that the other record writes as one, so its piece runs on.
            for char in range(begin, max(end - _PIECE, begin) + 1):
                if size < full and char + _PIECE <= last and (end - begin > 2 or c.token_kind[at] & NUMBER):
                    piece = 0
                    for k in range(_PIECE):
                        piece = piece << 8 | c.chars[char + k]
                    out[size] = _entry(piece, 1, record)
                    size += 1
    return size


@kernel
def _file_loosely(c: Corpus, start: int, stop: int, sounds: Bytes, out: Ints, size: int) -> int:
    """File each short text under runs of its sounds, and under its initials or, if it may be an acronym, itself."""
    fields = len(c.holds)
    for record in range(start, stop):
        full = size + _LOOSE
        for cell in range(record * fields, (record + 1) * fields):
            begin, end = signed(c.cell_start[cell]), signed(c.cell_start[cell + 1])
            if c.holds[cell - record * fields] != TEXT or end - begin > 8 or size == full:
                continue
            initials = words = first = kinds = 0
            for at in range(begin, end):
                if not c.token_minor[at]:
                    first, kinds = first if words else at, kinds | c.token_kind[at]
                    initials, words = initials << 8 | c.chars[c.token_start[at]], words + 1
            if kinds != WORD:
                continue
            if words == 1 and c.token_start[first + 1] - c.token_start[first] <= 6:
                initials = 0
                for char in range(c.token_start[first], c.token_start[first + 1]):
                    initials = initials << 8 | c.chars[char]
            out[size] = _entry(initials, 4, record)
            size += initials > 1 << 16
            length = write_sounds(c.chars, signed(c.token_start[begin]), signed(c.token_start[end]), sounds, 0)
            for at in range(min(length - 2, full - size) * (length <= 14)):
                out[size] = _entry(signed(sounds[at]) << 16 | signed(sounds[at + 1]) << 8 | sounds[at + 2], 5, record)
                size += 1
    return size

"""What records are filed under: their terms, pairs of their rarer terms, and pieces of their rarest tokens."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from er_core.core.arrays import Floats, Ints, signed
from er_core.prepare.corpus import DATE, NUMBER, QUANTITY, Corpus
from er_core.runtime.kernels import kernel
from er_core.runtime.parallel import in_batches

RECORD_BITS = 26  # an entry is a key's hash above a record's number, so one sort groups the records by key
_PIECE, _LONGEST_CODE = 4, 12  # characters
_MOST_TERMS = 48
_PAIRED = 8  # the rarest terms, which are also taken two by two
_MOST_TRIPLES = 16
_MOST_VALUES, _RARE_VALUE = 4, 4  # whole values, and the records that may share one
_COMMON_PAIR = 5  # records that two terms would share by chance, past which they are also filed with a neighbourhood


def entries(corpus: Corpus, near: Floats, sides: Sequence[range], pieces: Sequence[int]) -> Ints:
    """Sorted entries of the records of each table, each with at most that table's number of `pieces`."""
    fields = len(corpus.holds)
    longest = int(np.diff(corpus.cell_start[::fields]).max()) + fields + 4
    if len(sides) == 2:  # a token that only one table has is as useless as one that only one record has
        has = np.zeros((2, len(corpus.term_count)), np.bool_)
        for row, tokens in zip(has, np.split(corpus.token, [corpus.cell_start[sides[1].start * fields]]), strict=True):
            row[tokens] = True
        corpus = corpus._replace(term_count=np.where(has[0] == has[1], corpus.term_count, 1))

    def work(side: range, pieces: int, batch: slice) -> Ints:
        most = _MOST_TERMS + (_PAIRED + 4) * (_PAIRED + 3) // 2 + _MOST_TRIPLES + _MOST_VALUES + 2 * pieces + 4
        out, scratch = np.empty(len(own := side[batch]) * most, np.uint64), np.empty((2, longest), np.int64)
        return out[: _file(corpus, near, own.start, own.stop, pieces, scratch, out)].copy()

    parts = (
        in_batches(partial(work, side, most), len(side), 4096, "Indexing")
        for side, most in zip(sides, pieces, strict=True)
    )
    filed = np.concatenate([part for of_side in parts for part in of_side])
    filed.sort()
    return filed


def neighbourhoods(corpus: Corpus) -> Floats:
    """The two most varied fields of amounts or dates, which drift, in steps of about 12% or of 32 days."""
    numbers = corpus.numbers.reshape(corpus.records, -1)
    variety = {field: len(np.unique(numbers[:4096, field])) for field in np.flatnonzero(corpus.holds >= QUANTITY)}
    fields = sorted(variety, key=variety.__getitem__)[-2:]
    steps = np.empty((corpus.records, len(fields)))
    for column, field in enumerate(fields):
        values = numbers[:, field]
        steps[:, column] = values / 32 if corpus.holds[field] == DATE else np.arcsinh(values * 10) / 0.12
    return steps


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
def _file(c: Corpus, near: Floats, start: int, stop: int, pieces: int, scratch: Ints, out: Ints) -> int:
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
                if (terms[i] >> 32) * (terms[j] >> 32) > _COMMON_PAIR * len(near):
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

"""Records as flat arrays of characters, trigrams, tokens and cells, in which one record is one stretch of each."""

from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Bytes, Floats, Ints, signed
from er_core.core.records import Records
from er_core.errors import UserError
from er_core.prepare.lexicon import LEGAL_FORM, minor_words, senses
from er_core.runtime.kernels import kernel

WORD, NUMBER, CODE = 1, 2, 3  # a token has letters, digits, or both
TEXT, WHOLE, QUANTITY, DATE, POSITION = range(5)  # what a field holds; a whole number may be a name, as a postcode is
GRAMS = 1 << 16
LONGEST_CELL = 2000  # characters that are compared; the start of a longer text says enough
_MINOR_IDF = 0.2  # the most that a word such as "the" or "ltd" has, which a small table could not tell
_UNSEEN_RECORDS = 100  # added to the count, because a token of a tiny table is rarer than it looks


class Corpus(NamedTuple):
    """A *term* is a distinct token, or a distinct value of one field. Cell `f` of record `r` is at `r * fields + f`.

    IDF is scaled to end at 1: terms whose IDFs add up to 1 single out about one record.
    """

    chars: Bytes  # without spaces, one byte for a character of any script
    gram: Ints  # the trigram around each character
    gram_weight: Bytes  # its idf in 255ths; 0 when the record has had it already
    token_start: Ints  # into `chars`
    token: Ints  # its term
    token_kind: Bytes
    token_idf: Floats
    token_minor: Bytes  # whether it is a filler or, at the end of a name, a legal form
    token_counts: Bools  # false when the record has had it already, or for a quantity
    cell_start: Ints  # into the tokens
    cell: Ints  # its term; 0 for a blank
    term_hash: Ints
    term_count: Ints  # of records
    term_idf: Floats
    term_sense: Ints  # in the lexicon, or 0
    numbers: Floats  # for each cell
    holds: Bytes  # for each field

    @property
    def records(self) -> int:
        return len(self.cell) // len(self.holds)


_made: WeakKeyDictionary[Records, Corpus] = WeakKeyDictionary()


def corpus_of(records: Records) -> Corpus:
    """The corpus of these records, made once and kept for as long as they are."""
    if records not in _made:
        _made[records] = _build(records)
    return _made[records]


class Scanned(NamedTuple):
    """What can be known of records without counting anything."""

    chars: Bytes
    gram: Ints
    token_start: Ints
    kind: Bytes
    cell_start: Ints
    hashes: Ints  # of the cells, then of the tokens


class Terms(NamedTuple):
    """For each term: its hash, how many records have it, its sense in the lexicon and its class of minor word."""

    hashes: Ints
    holders: Ints
    sense: Ints
    minor: Bytes


def as_lines(table: pl.DataFrame) -> pl.Series:
    """Each record's normalised text as `scan` takes it, with a tab after each cell."""
    cells = pl.all().str.slice(0, LONGEST_CELL).str.strip_chars_end().fill_null("")
    return table.select(pl.concat_str(cells, separator="\t") + "\t").to_series()


def scan(text: Bytes, records: int, fields: int) -> Scanned:
    """Scan the UTF-8 of these records' lines."""
    if len(text) >= 1 << 32:
        raise UserError("The tables hold more than the limit of 4 GB of text. Ignore their longest columns.")
    cell_count = records * fields
    most_tokens = int(np.count_nonzero(text <= 32))

    chars, gram = np.empty(len(text), np.uint8), np.empty(len(text), np.uint16)
    token_start, cell_start = np.zeros(most_tokens + 1, np.uint32), np.zeros(cell_count + 1, np.uint32)
    kind, hashes = np.empty(most_tokens, np.uint8), np.zeros(cell_count + most_tokens, np.uint64)
    text.flags.writeable = False  # or the kernel would be compiled twice
    _scan(text, fields, chars, gram, token_start, kind, cell_start, hashes)
    tokens = int(cell_start[-1])
    size = int(token_start[tokens])
    return Scanned(
        chars[:size], gram[:size], token_start[: tokens + 1], kind[:tokens], cell_start, hashes[: cell_count + tokens]
    )


def _scanned(table: pl.DataFrame) -> Scanned:
    return scan(np.frombuffer(as_lines(table).str.join().cast(pl.Binary).item(), np.uint8), *table.shape)


@cache
def known_words() -> tuple[Ints, Ints, Ints]:
    """The hash of each word of the lexicon, its sense, and its class among the minor words."""
    meanings = senses(), minor_words()
    words = list(meanings[0] | meanings[1])
    sense, minor = (np.array([meaning.get(word, 0) for word in words]) for meaning in meanings)
    return _scanned(pl.DataFrame({"word": words})).hashes[len(words) :], sense, minor


def interned(hashes: Ints) -> tuple[Ints, Ints, Ints]:
    """The term of each hash, the hash of each term, and the hash table that `slot_of` searches."""
    terms, term_hash = np.empty(len(hashes), np.uint32), np.zeros(len(hashes) + 1, np.uint64)
    slots = np.zeros(1 << int(1.3 * len(terms)).bit_length(), np.int32)
    return terms, term_hash[: _intern(hashes, slots, terms, term_hash)].copy(), slots


def _build(records: Records) -> Corpus:
    scanned = _scanned(records.text)
    known_hashes, sense, minor = known_words()
    terms, term_hash = interned(np.concatenate([scanned.hashes, known_hashes]))[:2]
    terms, known = np.split(terms, [len(scanned.hashes)])
    scanned = scanned._replace(hashes=known_hashes[:0])  # to free them
    term_sense = np.zeros(len(term_hash), np.uint16)
    term_minor = np.zeros(len(term_hash), np.uint8)
    term_sense[known], term_minor[known] = sense, minor

    holds = np.array([_holds(f.kind, records.numbers[:, i]) for i, f in enumerate(records.schema.fields)], np.uint8)
    cell, token = np.split(terms, [len(scanned.cell_start) - 1])
    first_token = scanned.cell_start[:: len(holds)].copy()
    token_counts, term_count = first_in_record(token, first_token, len(term_hash))
    gram_counts, gram_count = first_in_record(scanned.gram, scanned.token_start[first_token], GRAMS)
    term_count += np.bincount(cell, minlength=len(term_hash))
    gram_weight = gram_weights(gram_count, len(records))[scanned.gram] * gram_counts
    of_terms = Terms(term_hash, term_count, term_sense, term_minor)
    return assemble(scanned, terms, of_terms, token_counts, gram_weight, records.numbers, holds, len(records))


def assemble(
    scanned: Scanned, terms: Ints, of_terms: Terms, token_counts: Bools, gram_weight: Bytes,
    numbers: Floats, holds: Bytes, among: int,
) -> Corpus:  # fmt: skip
    """The corpus of scanned records, whose `terms` were counted `among` so many records."""
    chars, gram, token_start, kind, cell_start, _ = scanned
    cell, token = terms[: len(cell_start) - 1], terms[len(cell_start) - 1 :]
    if (drifts := (holds == QUANTITY) | (holds == POSITION)).any():  # so their digits say nothing of the whole record
        token_counts &= np.repeat(np.tile(~drifts, len(numbers)), np.diff(cell_start))
        gram_weight *= np.repeat(np.tile(~drifts, len(numbers)), np.diff(token_start[cell_start]))
    term_idf = _idf(of_terms.holders, among)
    token_idf, token_minor = term_idf[token], of_terms.minor[token]
    _lighten_minor_words(cell_start, token_start, token_minor, token_idf, gram_weight)
    return Corpus(
        chars, gram, gram_weight,
        token_start, token, kind, token_idf, token_minor, token_counts,
        cell_start, cell, of_terms.hashes, of_terms.holders, term_idf, of_terms.sense,
        numbers.astype(np.float64).ravel(), holds,
    )  # fmt: skip


def gram_weights(count: Ints, records: int) -> Bytes:
    """The IDF of each trigram in 255ths, given how many of the records have it."""
    return (255 * _idf(count, records)).astype(np.uint8)


def _holds(kind: str, numbers: Floats) -> int:
    if kind != "number":
        return {"date": DATE, "position": POSITION}.get(kind, TEXT)
    known = numbers[~np.isnan(numbers)]
    return QUANTITY if np.count_nonzero(known != np.round(known)) > 0.1 * len(known) else WHOLE


def _idf(count: Ints, records: int) -> Floats:
    return (1 - np.log(np.maximum(count, 1)) / np.log(records + _UNSEEN_RECORDS)).astype(np.float32)


def first_in_record(items: Ints, record_start: Ints, distinct: int) -> tuple[Bools, Ints]:
    """Whether each item is its record's first of that value, and how many records have each value."""
    first, count = np.empty(len(items), np.bool_), np.zeros(distinct, np.int32)
    _count(items, record_start, np.full(distinct, -1, np.int32), first, count)
    return first, count


@kernel
def _lighten_minor_words(cell_start: Ints, token_start: Ints, minor: Bytes, idf: Floats, gram_weight: Bytes) -> None:
    """A word is minor only beside others, and a legal form only at either end of a name."""
    for cell in range(len(cell_start) - 1):
        begin, end = signed(cell_start[cell]), signed(cell_start[cell + 1])
        for at in range(begin, end):
            if not minor[at]:
                continue
            if end - begin == 1 or (minor[at] == LEGAL_FORM and begin < at < end - 2):
                minor[at] = 0
                continue
            idf[at] = min(idf[at], _MINOR_IDF)
            gram_weight[token_start[at] : token_start[at + 1]] = 0


@kernel
def _count(items: Ints, record_start: Ints, last: Ints, first: Bools, count: Ints) -> None:
    for record in range(len(record_start) - 1):
        for at in range(record_start[record], record_start[record + 1]):
            first[at] = last[items[at]] != record
            count[items[at]] += first[at]
            last[items[at]] = record


@kernel
def _scan(
    text: Bytes, fields: int, chars: Bytes, gram: Ints, token_start: Ints, kind: Bytes, cell_start: Ints, hashes: Ints
) -> None:
    """Split UTF-8 into tokens at spaces and into cells at tabs. `hashes` gets the cells' FNV-1a, then the tokens'."""
    basis, prime = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
    cells = len(cell_start) - 1
    size = tokens = cell = seen = 0
    token_hash = cell_hash = basis
    for byte in text:
        if byte > 32:
            token_hash = (token_hash ^ np.uint64(byte)) * prime
            cell_hash = (cell_hash ^ np.uint64(byte)) * prime
            seen |= NUMBER if 48 <= byte <= 57 else 0 if byte == 46 else WORD
            if byte & 0xC0 == 0x80:
                chars[size - 1] = 128 | (chars[size - 1] * 67 + byte) & 127
            else:
                chars[size] = byte
                size += 1
            continue
        if size > token_start[tokens]:
            hashes[cells + tokens], kind[tokens] = token_hash, seen
            tokens += 1
            token_start[tokens] = size
        token_hash, seen = basis, 0
        if byte == 9:
            start = signed(token_start[cell_start[cell]])
            for at in range(start, size):
                before = chars[at - 1] if at > start else 0
                after = chars[at + 1] if at + 1 < size else 0
                gram[at] = (before << 16 | chars[at] << 8 | after) * 0x9E3779B1 >> 16 & GRAMS - 1
            if size > start:
                hashes[cell] = (cell_hash ^ np.uint64(256 + cell % fields)) * prime
            cell += 1
            cell_start[cell], cell_hash = tokens, basis


@kernel
def slot_of(hashed: np.uint64, slots: Ints, term_hash: Ints) -> int:
    """The slot that holds the term with this hash, or the empty one that would."""
    mask = len(slots) - 1
    slot = signed(hashed * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & mask
    while slots[slot] and term_hash[slots[slot]] != hashed:
        slot = slot + 1 & mask
    return slot


@kernel
def _intern(hashes: Ints, slots: Ints, terms: Ints, term_hash: Ints) -> int:
    """Number the distinct hashes from 1 as they come, leaving 0 for 0, and return how many numbers that took."""
    count = 1
    for at in range(len(terms)):
        term = 0
        if hashes[at]:
            slot = slot_of(hashes[at], slots, term_hash)
            if not slots[slot]:
                slots[slot], term_hash[count] = count, hashes[at]
                count += 1
            term = slots[slot]
        terms[at] = term
    return count

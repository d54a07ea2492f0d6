"""The terms and trigrams of a project's records with their counts, by which new records are weighed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from er_core.core.arrays import Bytes, Floats, Ints
from er_core.prepare.corpus import (
    GRAMS,
    Corpus,
    Terms,
    assemble,
    first_in_record,
    gram_weights,
    interned,
    known_words,
    scan,
    slot_of,
)
from er_core.runtime.kernels import kernel


@dataclass(frozen=True)
class Vocabulary:
    """Terms are numbered as in the corpus that they came from. One more, the last, stands for every unknown term."""

    slots: Ints
    term_hash: Ints
    with_one_more: Ints  # for each term: how many records would have it, were there one more that did
    term_sense: Ints
    term_minor: Bytes
    gram_weight: Bytes  # of each trigram: as it is, and were there one more record that had it
    holds: Bytes
    records: int

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        slots, (known, _, minor) = interned(corpus.term_hash)[2], known_words()
        term_minor = np.zeros(len(corpus.term_hash) + 1, np.uint8)
        term_minor[_found(known, slots, corpus.term_hash)] = minor
        grams = first_in_record(corpus.gram, corpus.token_start[corpus.cell_start[:: len(corpus.holds)]], GRAMS)[1]
        return cls(
            slots,
            corpus.term_hash,
            np.pad(corpus.term_count, (0, 1)) + 1,
            np.pad(corpus.term_sense, (0, 1)),
            term_minor,
            gram_weights(np.stack([grams, grams + 1]), corpus.records + 1),
            corpus.holds,
            corpus.records,
        )

    def corpus(self, lines: Bytes, numbers: Floats, beside: Ints) -> tuple[Corpus, Ints]:
        """The corpus of some new records and, after them, some known ones; and each of its terms' numbers here.

        `beside` has, for each record, the new record that it is to be compared with, or itself. It is weighed as if
        that were the only new one, so no new record changes another's scores.
        """
        fields, new = len(self.holds), int(beside.max()) + 1
        scanned = scan(lines, len(beside), fields)
        first_token, cells = scanned.cell_start[::fields].copy(), len(beside) * fields
        salt = 2 * beside.astype(np.uint64) + 1
        terms, term_hash, _ = interned(
            scanned.hashes * np.concatenate([np.repeat(salt, fields), np.repeat(salt, np.diff(first_token))])
        )
        term_hash[terms] = scanned.hashes
        known = _found(term_hash, self.slots, self.term_hash)
        count, only_known = self.with_one_more[known], np.ones(len(known), np.bool_)
        only_known[terms[: new * fields]] = only_known[terms[cells : cells + first_token[new]]] = False
        of_terms = Terms(term_hash, count - only_known, self.term_sense[known], self.term_minor[known])

        first_char, weight = scanned.token_start[first_token], np.empty(len(scanned.gram), np.uint8)
        _weigh_grams(scanned.gram, first_char, beside, self.gram_weight, np.full(GRAMS, -1, np.int32), weight)
        weight *= first_in_record(scanned.gram, first_char, GRAMS)[0]
        token_counts = first_in_record(terms[cells:], first_token, len(known))[0]
        return assemble(scanned, terms, of_terms, token_counts, weight, numbers, self.holds, self.records + 1), known


def _found(hashes: Ints, slots: Ints, term_hash: Ints) -> Ints:
    terms = np.empty(len(hashes), np.uint32)
    _find(hashes, slots, term_hash, terms)
    return terms


@kernel
def _find(hashes: Ints, slots: Ints, term_hash: Ints, terms: Ints) -> None:
    for at in range(len(hashes)):
        terms[at] = slots[slot_of(hashes[at], slots, term_hash)] or len(term_hash) * (hashes[at] != 0)


@kernel
def _weigh_grams(gram: Ints, start: Ints, beside: Ints, weights: Bytes, holder: Ints, out: Bytes) -> None:
    for record in range(len(beside)):
        new = beside[record]
        if record == 0 or new != beside[record - 1]:
            for at in range(start[new], start[new + 1]):
                holder[gram[at]] = new
        for at in range(start[record], start[record + 1]):
            out[at] = weights[int(holder[gram[at]] == new), gram[at]]

"""The kernel that measures pairs: what each record finds of itself in the other, as a whole and field by field.

`features.py` says what each measure is.
"""

from typing import NamedTuple

import numpy as np

from er_core.compare.features import DIRECTED, FIELD, JOINT, MUTUAL
from er_core.core.arrays import Bytes, Floats, Ints, signed
from er_core.prepare.corpus import CODE, DATE, GRAMS, NUMBER, QUANTITY, TEXT, WORD, Corpus
from er_core.prepare.lexicon import ALTERNATIVE, KIND_SHIFT
from er_core.runtime.kernels import kernel, prefetch

_TALLIED = len(DIRECTED) + len(MUTUAL)
_MOST_MISSING = 40  # tokens of each record that are looked for in other spellings
_CHARS = 63  # of a value, whose edit distance fits one machine word
_AT, _FIELD, _LETTERS, _BEFORE, _AFTER, _SENSE = range(6)


class Side(NamedTuple):
    """Working memory for one record of a pair. Marks carry the record's number, so they never need to be cleared."""

    has_term: Ints  # the record above a bit for each field
    has_gram: Ints
    found: Floats  # for each token, how surely the other record has it
    missing: Ints  # each token that it does not have as written, with its field, letters, neighbours and sense
    tally: Floats
    in_field: Floats  # share found, mass found, and mass of digits missed


def side(corpus: Corpus, longest: int) -> Side:
    """Working memory for records of at most `longest` tokens."""
    return Side(
        np.full(len(corpus.term_count), -1, np.int64),
        np.full(GRAMS, -1, np.int32),
        np.empty(longest, np.float32),
        np.empty((_MOST_MISSING, 6), np.int64),
        np.empty(_TALLIED),
        np.empty((len(corpus.holds), 3)),
    )


@kernel
def edit_distance(chars: Bytes, a: int, a_length: int, b: int, b_length: int, positions: Ints) -> int:
    """Edits and swaps of neighbours between two stretches of `chars`, the first of 1 to 63 (Hyyrö 2003).

    `positions` is 256 zeros of working memory.
    """
    for i in range(a_length):
        positions[chars[np.uint64(a + i)]] |= 1 << i
    up, down, same, before, distance = -1, 0, 0, 0, a_length
    for j in range(b_length):
        equal = positions[chars[np.uint64(b + j)]]
        same = ((~same & equal) << 1 & before) | (((equal & up) + up) ^ up) | equal | down
        rises, falls = down | ~(same | up), same & up
        distance += (rises >> a_length - 1 & 1) - (falls >> a_length - 1 & 1)
        rises = rises << 1 | 1
        up, down, before = falls << 1 | ~(same | rises), rises & same, equal
    for i in range(a_length):
        positions[chars[np.uint64(a + i)]] = 0
    return distance


@kernel
def _span(start: Ints, first: int, count: int) -> tuple[int, int]:
    """Where `count` items begin and end. The compiler sees that neither is negative, and spares indexes a test."""
    return signed(start[np.uint64(first)]), signed(start[np.uint64(first + count)])


@kernel
def _mark(c: Corpus, s: Side, record: int, other_has: Ints, other: int) -> tuple[int, int]:
    """Mark what the record has. Return the squared weight of its trigrams, and of those that the other has."""
    fields = len(c.holds)
    for field in range(fields):
        for at in range(*_span(c.cell_start, record * fields + field, 1)):
            mark = s.has_term[c.token[at]]
            s.has_term[c.token[at]] = (mark if mark >> 32 == record else record << 32) | 1 << (field & 31)
    first, last = _span(c.cell_start, record * fields, fields)
    total, shared = 1, 0
    for at in range(*_span(c.token_start, first, last - first)):
        gram, square = c.gram[at], signed(c.gram_weight[at]) ** 2
        s.has_gram[gram] = record
        total += square
        shared += square * (other_has[gram] == other)
    return total, shared


@kernel
def _find(c: Corpus, s: Side, record: int, there: Side, other: int) -> int:
    """Look for each token in the other record, as a token or inside its text. Return how many are missing."""
    fields, missing = len(c.holds), 0
    first = signed(c.cell_start[record * fields])
    for field in range(fields):
        begin, stop = _span(c.cell_start, record * fields + field, 1)
        for at in range(begin, stop):
            mark = there.has_term[c.token[at]]
            start, end = _span(c.token_start, at, 1)
            if mark >> 32 == other and mark >> (field & 31) & 1:
                found = 1.0
            elif mark >> 32 == other and (end - start > 2 or c.holds[field] == TEXT):
                found = 0.95
            else:
                inside, letters = 0, 1 << (c.chars[start] & 63) | 1 << (c.chars[end - 1] & 63)
                for char in range(start + 1, end - 1):
                    inside += there.has_gram[c.gram[char]] == other
                    letters |= 1 << (c.chars[char] & 63)
                share = inside / max(end - start - 2, 1)
                found = (0.9 if end - start > 3 else 0.7) if share == 1 else 0.5 * share * share
                if missing < _MOST_MISSING and c.holds[field] != DATE and c.holds[field] != QUANTITY:
                    s.missing[missing, _AT], s.missing[missing, _FIELD] = at, field
                    s.missing[missing, _LETTERS], s.missing[missing, _SENSE] = letters, c.term_sense[c.token[at]]
                    s.missing[missing, _BEFORE] = c.token[at - 1] if at > begin else -1 - record
                    s.missing[missing, _AFTER] = c.token[at + 1] if at + 1 < stop else -1 - record
                    missing += 1
            s.found[np.uint64(at - first)] = found
    return missing


@kernel
def _similarity(c: Corpus, short: int, long: int, same_field: bool, few_letters_differ: bool, positions: Ints) -> float:
    """How surely one token is the other misspelt or shortened. Negative for numbers and codes that nearly agree."""
    (a, a_end), (b, b_end) = _span(c.token_start, short, 1), _span(c.token_start, long, 1)
    a_length, b_length = a_end - a, b_end - b
    words = c.token_kind[short] == WORD and c.token_kind[long] == WORD
    if c.chars[a] == c.chars[b] and a_length < b_length:
        kept = start = 0
        for j in range(b_length):
            if kept < a_length and c.chars[a + kept] == c.chars[b + j]:
                kept += 1
                start += kept == j + 1
        if start == a_length:
            was_digit, is_digit = c.chars[a_end - 1] < 58, c.chars[b + a_length] < 58
            if was_digit != is_digit or (a_length > 3 and not is_digit) or (words and same_field):
                return 0.8 if a_length > 2 else 0.6
        if kept == a_length and words and same_field and a_length + 1 < b_length:
            return 0.55
    if few_letters_differ and a_length > 2 and b_length - a_length < 3 and b_length <= _CHARS:
        distance = edit_distance(c.chars, a, a_length, b, b_length, positions)
        if distance <= (2 if b_length > 5 else 1):
            return (1 - distance / b_length) * (1 if words else -1)
    return 0.0


@kernel
def _find_spellings(
    c: Corpus, a: Side, missing_a: int, first_a: int, b: Side, missing_b: int, first_b: int, positions: Ints, out: Bytes
) -> None:
    """Pair off the two records' missing tokens, and note where each has another number or word in the same place."""
    near_miss = other_number = other_word = other_initial = other_name = other_choice = 0.0
    for i in range(missing_a):
        one, letters = a.missing[i, _AT], a.missing[i, _LETTERS]
        for j in range(missing_b):
            only_a, only_b = letters & ~b.missing[j, _LETTERS], b.missing[j, _LETTERS] & ~letters
            rest_a, rest_b = only_a & only_a - 1, only_b & only_b - 1
            few = (rest_a & rest_a - 1 | rest_b & rest_b - 1) == 0
            in_place = (a.missing[i, _BEFORE] == b.missing[j, _BEFORE]) | (a.missing[i, _AFTER] == b.missing[j, _AFTER])
            same_field = a.missing[i, _FIELD] == b.missing[j, _FIELD]
            lead = (a.missing[i, _BEFORE] & b.missing[j, _BEFORE]) < 0
            sense_a, sense_b = a.missing[i, _SENSE], b.missing[j, _SENSE]
            names = (sense_a * sense_b > 0) & (sense_a | sense_b < ALTERNATIVE) & same_field & (in_place | lead)
            choices = (sense_a >= ALTERNATIVE) & (sense_a >> KIND_SHIFT == sense_b >> KIND_SHIFT)
            if not (few | in_place | names | choices | (only_a == 0) | (only_b == 0)):
                continue
            two = b.missing[j, _AT]
            (a_start, a_end), (b_start, b_end) = _span(c.token_start, one, 1), _span(c.token_start, two, 1)
            short, long = (one, two) if a_end - a_start < b_end - b_start else (two, one)
            like = _similarity(c, short, long, same_field, few, positions)
            choices &= in_place | (min(a_end - a_start, b_end - b_start) > 2)  # a stray "m" or "2" may be anything
            if (names or choices) and sense_a == sense_b:
                like = 0.85
            elif choices:
                like, other_choice = 0.0, other_choice + 1
            elif names and max(a.found[one - first_a], b.found[two - first_b]) < 0.7:
                other_name += 0.4 if like else 1  # Maria may be a slip for Mario, and Ruth is none for Peter
            if like < 0:
                near_miss = max(near_miss, min(c.token_idf[one], c.token_idf[two]))
                like *= -0.4
            found_a, found_b = max(a.found[one - first_a], like), max(b.found[two - first_b], like)
            a.found[one - first_a], b.found[two - first_b] = found_a, found_b
            if in_place and max(found_a, found_b) < 0.5:
                other_number += c.token_kind[one] & c.token_kind[two] & NUMBER > 0
                words = c.token_kind[one] | c.token_kind[two] == WORD
                other_word += words
                # A nickname mostly keeps the initial, and a relative's name mostly does not.
                other_initial += words and c.chars[a_start] != c.chars[b_start]
    out[JOINT.near_miss] = 255 * near_miss
    for at, count in enumerate((other_number, other_word, other_initial, other_name, other_choice)):
        out[JOINT.other_number + at] = 255 * count / (count + 1)


@kernel
def _tally(c: Corpus, s: Side, record: int) -> None:
    """Fill `tally` with values from 0 to 1, and fill `in_field`."""
    fields, out = len(c.holds), s.tally
    first = signed(c.cell_start[record * fields])
    for i in range(_TALLIED):
        out[i] = 0
    squares = mass = short_mass = start_mass = 1e-6
    found_squares = exact_squares = found_mass = short_found = start_found = 0.0
    for field in range(fields):
        begin, end = _span(c.cell_start, record * fields + field, 1)
        cell_mass, cell_found, digits_missed, kinds = 1e-6, 0.0, 0.0, 0
        for at in range(begin, end):
            idf, found, kind = np.float64(c.token_idf[at]), s.found[np.uint64(at - first)], c.token_kind[at]
            missed = idf * (1 - found) * (found < 0.7)
            cell_mass, cell_found, kinds = cell_mass + idf, cell_found + idf * found, kinds | kind
            digits_missed += missed * (kind >= NUMBER)
            if not c.token_counts[at]:
                continue
            holders, exact = c.term_count[c.token[at]], idf * (found > 0.92)
            exclusive = (found > 0.75) * 2 / max(holders, 2)
            mass, found_mass = mass + idf, found_mass + idf * found
            squares, found_squares = squares + idf * idf, found_squares + idf * idf * found
            exact_squares += exact * exact
            start_mass, start_found = (
                start_mass + idf * (at < begin + 3),
                start_found + idf * found * (at < begin + 3),
            )
            out[MUTUAL.shared_mass] += exact
            out[MUTUAL.rarest_shared] = max(out[MUTUAL.rarest_shared], exact)
            out[MUTUAL.exclusive] += exclusive
            if kind == WORD:
                out[DIRECTED.rarest_missed_word] = max(out[DIRECTED.rarest_missed_word], missed)
                out[DIRECTED.missed_known_words] += missed * (holders > 2)
            elif c.token_start[at + 1] - c.token_start[at] > (2 if kind == CODE else 3 + (idf < 0.6)):
                out[DIRECTED.code_missed] += missed
                out[DIRECTED.known_code_missed] += missed * (holders > 1)
                out[DIRECTED.code_part] = max(out[DIRECTED.code_part], idf * found)
                out[DIRECTED.code_found] += idf * idf * (found > 0.75)
                out[DIRECTED.exclusive_code] = max(out[DIRECTED.exclusive_code], exclusive)
            else:
                out[DIRECTED.numbers_missed] += missed
                out[MUTUAL.numbers_found] += idf * found
        share = cell_found / cell_mass
        s.in_field[field, 0], s.in_field[field, 1], s.in_field[field, 2] = share, cell_found, digits_missed
        if c.holds[field] == TEXT:
            short_mass += cell_mass / (end - begin + 2)
            short_found += cell_found / (end - begin + 2)
        if (
            kinds & NUMBER and end - begin < 5 and c.holds[field] < QUANTITY
        ):  # a cell that may be a model or phone number
            idf = np.float64(c.term_idf[c.cell[record * fields + field]]) ** 2
            out[DIRECTED.key_found] = max(out[DIRECTED.key_found], idf * share**3)
            out[DIRECTED.key_missed] = max(out[DIRECTED.key_missed], idf * min(3 * (1 - share), 1))

    out[DIRECTED.found], out[DIRECTED.found_squared], out[MUTUAL.token_cosine] = (
        found_mass / mass,
        found_squares / squares,
        exact_squares / squares,
    )
    out[DIRECTED.found_in_short_cells], out[DIRECTED.found_at_start] = (
        short_found / short_mass,
        start_found / start_mass,
    )
    out[DIRECTED.mass], out[DIRECTED.missed_mass] = mass / (mass + 5), (mass - found_mass) / (mass - found_mass + 2)
    out[MUTUAL.shared_mass] /= out[MUTUAL.shared_mass] + 2
    for i in (
        DIRECTED.missed_known_words,
        DIRECTED.code_found,
        DIRECTED.code_missed,
        DIRECTED.known_code_missed,
        MUTUAL.numbers_found,
        DIRECTED.numbers_missed,
        MUTUAL.exclusive,
    ):
        out[i] /= out[i] + 1


@kernel
def _measure_field(
    c: Corpus, a: int, in_a: Floats, b: int, in_b: Floats, holds: int, positions: Ints, out: Bytes
) -> None:
    """Measure cell `a` against cell `b`."""
    if c.cell[a] == c.cell[b]:
        out[FIELD.edit] = out[FIELD.less_found] = out[FIELD.more_found] = 255
        out[FIELD.idf] = 1 + 254 * c.term_idf[c.cell[a]]
    else:
        start_a, end_a = signed(c.token_start[c.cell_start[a]]), signed(c.token_start[c.cell_start[a + 1]])
        start_b, end_b = signed(c.token_start[c.cell_start[b]]), signed(c.token_start[c.cell_start[b + 1]])
        length_a, length_b = min(end_a - start_a, _CHARS), min(end_b - start_b, _CHARS)
        distance = edit_distance(c.chars, start_a, length_a, start_b, length_b, positions)
        shared = min(in_a[1], in_b[1])
        out[FIELD.edit], out[FIELD.idf] = (
            1 + 250 * (1 - distance / max(length_a, length_b)),
            1 + 254 * shared / (shared + 0.7),
        )
        out[FIELD.less_found], out[FIELD.more_found] = 1 + 254 * min(in_a[0], in_b[0]), 1 + 254 * max(in_a[0], in_b[0])
    x, y = c.numbers[a], c.numbers[b]
    if holds == TEXT:
        out[FIELD.gap] = 1 + 254 * min(in_a[2], in_b[2], 1)
    elif x == y:
        out[FIELD.gap] = 128
    elif not np.isnan(x - y):
        # On a log scale that ends at 30 years, or at numbers of opposite sign.
        gap = (
            np.log(1 + 2 * abs(y - x)) / 10 if holds == DATE else np.log(1 + 2e3 * abs(y - x) / (abs(x) + abs(y))) / 7.6
        )
        out[FIELD.gap] = 128 + np.sign(y - x) * np.ceil(127 * min(gap, 1))


@kernel
def _fetch_ahead(c: Corpus, right: Ints, pair: int) -> None:
    """In a large table the next records are far away in memory, and each array says where they lie in the next."""
    fields, last = len(c.holds), len(right) - 1
    cell = right[min(pair + 4, last)] * fields
    prefetch(c.cell_start, cell)
    prefetch(c.cell, cell)
    prefetch(c.numbers, cell)
    token = c.cell_start[right[min(pair + 3, last)] * fields]
    prefetch(c.token_start, token)
    prefetch(c.token, token)
    prefetch(c.token_idf, token)
    prefetch(c.token_kind, token)
    prefetch(c.token_counts, token)
    char = c.token_start[c.cell_start[right[min(pair + 2, last)] * fields]]
    prefetch(c.chars, char)
    prefetch(c.gram, char)
    prefetch(c.gram, char + 32)
    prefetch(c.gram_weight, char)


@kernel
def measure(
    c: Corpus,
    a: Side,
    b: Side,
    positions: Ints,
    left: Ints,
    right: Ints,
    shared: Ints,
    general: Bytes,
    of_fields: Bytes,
) -> None:
    """Measure each pair as a whole, and in each of the `shared` fields. Quickest when equal `left`s stand together."""
    fields, grams_a = len(c.holds), 1
    for pair in range(len(left)):
        one, two, out = signed(left[pair]), signed(right[pair]), general[pair]
        _fetch_ahead(c, right, pair)
        if pair == 0 or left[pair - 1] != one:
            grams_a, _ = _mark(c, a, one, b.has_gram, two)
        grams_b, grams = _mark(c, b, two, a.has_gram, one)
        missing_a, missing_b = _find(c, a, one, b, two), _find(c, b, two, a, one)
        first_a, first_b = signed(c.cell_start[one * fields]), signed(c.cell_start[two * fields])
        _find_spellings(c, a, missing_a, first_a, b, missing_b, first_b, positions, out)
        _tally(c, a, one)
        _tally(c, b, two)
        a.tally[DIRECTED.found_grams], b.tally[DIRECTED.found_grams] = min(grams / grams_a, 1), grams / grams_b
        out[JOINT.gram_cosine] = 255 * np.sqrt(a.tally[DIRECTED.found_grams] * b.tally[DIRECTED.found_grams])
        for i in range(len(DIRECTED)):
            out[2 * i], out[2 * i + 1] = 255 * min(a.tally[i], b.tally[i]), 255 * max(a.tally[i], b.tally[i])
        for i in range(len(DIRECTED), _TALLIED):
            out[len(DIRECTED) + i] = 255 * np.sqrt(a.tally[i] * b.tally[i])
        for i in range(len(shared)):
            field = shared[i]
            cell_a, cell_b = one * fields + field, two * fields + field
            if c.cell[cell_a] and c.cell[cell_b]:
                _measure_field(
                    c,
                    cell_a,
                    a.in_field[field],
                    cell_b,
                    b.in_field[field],
                    c.holds[field],
                    positions,
                    of_fields[pair, i],
                )

"""The kernel that measures pairs: what each record finds of itself in the other, as a whole and field by field.

`features.py` says what each measure is.
"""

from typing import NamedTuple

import numpy as np

from er_core.compare.features import DIRECTED, FIELD, JOINT, MUTUAL
from er_core.core.arrays import Bytes, Floats, Ints, signed
from er_core.prepare.corpus import CODE, DATE, GRAMS, NUMBER, POSITION, QUANTITY, TEXT, WORD, Corpus
from er_core.prepare.lexicon import ALTERNATIVE, KIND_SHIFT, LEGAL_FORM, SHORT_FORM
from er_core.prepare.positions import SPAN
from er_core.prepare.spelling import LONGEST, edit_distance, write_sounds
from er_core.runtime.kernels import kernel, prefetch

_TALLIED = len(DIRECTED) + len(MUTUAL)
_MOST_MISSING = 40  # tokens of each record that are looked for in other spellings
DROPPED = 3  # of the tokens that each record has and the other lacks, the commonest are kept
FEWEST_HOLDERS = 3  # records that must have a token for anything to be learned of it
_AT, _FIELD, _LETTERS, _BEFORE, _AFTER, _SENSE = range(6)


class Side(NamedTuple):
    """Working memory for one record of a pair. Marks carry the record's number, so they never need to be cleared."""

    has_term: Ints  # the record above a bit for each field
    has_gram: Ints  # the record above a bit that says whether the trigram has any weight in it
    found: Floats  # for each token, how surely the other record has it
    missing: Ints  # each token that it does not have as written, with its field, letters, neighbours and sense
    tally: Floats
    dropped: Ints  # the count of records above the slot of each such token, the commonest first
    sounds: Bytes
    rivals: Ints  # pairs of missing tokens that stand in the same place
    in_field: Floats  # share found, mass found, and mass of digits missed


def side(corpus: Corpus, longest: int) -> Side:
    """Working memory for records of at most `longest` tokens."""
    return Side(
        np.full(len(corpus.term_count), -1, np.int64),
        np.full(GRAMS, -1, np.int32),
        np.empty(longest, np.float32),
        np.empty((_MOST_MISSING, 6), np.int64),
        np.empty(_TALLIED),
        np.empty(DROPPED, np.int64),
        np.empty(2 * LONGEST + 2, np.uint8),
        np.empty((_MOST_MISSING**2, 3), np.int64),
        np.empty((len(corpus.holds), 3)),
    )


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
        s.has_gram[gram] = record << 1 | (square > 0) | (s.has_gram[gram] == record << 1 | 1)
        total += square
        shared += square * (other_has[gram] == other << 1 | 1)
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
                    inside += there.has_gram[c.gram[char]] >> 1 == other
                    letters |= 1 << (c.chars[char] & 63)
                share = inside / max(end - start - 2, 1)
                found = (0.9 if end - start > 3 else 0.7) if share == 1 else 0.5 * share * share
                if missing < _MOST_MISSING and c.holds[field] < QUANTITY:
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
    if few_letters_differ and a_length > 2 and b_length - a_length < 3 and b_length <= LONGEST:
        distance = edit_distance(c.chars, a, a_length, b, b_length, positions)
        if distance <= (2 if b_length > 5 else 1):
            return (1 - distance / b_length) * (1 if words else -1)
    return 0.0


@kernel
def _find_spellings(
    c: Corpus, a: Side, missing_a: int, first_a: int, b: Side, missing_b: int, first_b: int, positions: Ints, out: Bytes
) -> None:
    """Pair off the two records' missing tokens, and note where each has another number or word in the same place."""
    near_miss = other_choice = other_legal_form = 0.0
    rivals = 0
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
            choices = (sense_a & ALTERNATIVE > 0) & (sense_a >> KIND_SHIFT == sense_b >> KIND_SHIFT)
            short_form = (sense_a >= SHORT_FORM) & (sense_a == sense_b)
            if not (few | in_place | names | choices | short_form | (only_a == 0) | (only_b == 0)):
                continue
            two = b.missing[j, _AT]
            (a_start, a_end), (b_start, b_end) = _span(c.token_start, one, 1), _span(c.token_start, two, 1)
            short, long = (one, two) if a_end - a_start < b_end - b_start else (two, one)
            like = _similarity(c, short, long, same_field, few, positions)
            choices &= in_place | (min(a_end - a_start, b_end - b_start) > 2)  # a stray "m" or "2" may be anything
            if (names or choices or short_form) and sense_a == sense_b:
                like, names = 0.85, False
            elif choices:
                like, other_choice = 0.0, other_choice + 1
            if like < 0:
                near_miss = max(near_miss, min(c.token_idf[one], c.token_idf[two]))
                like *= -0.4
            if in_place or names:  # Maria may be a slip for Mario, and Ruth is none for Peter
                a.rivals[rivals, 0], a.rivals[rivals, 1] = one, two
                a.rivals[rivals, 2] = in_place | (names and like < 0.5) << 1 | (names and like >= 0.5) << 2
                rivals += 1
            a.found[one - first_a] = max(a.found[one - first_a], like)
            b.found[two - first_b] = max(b.found[two - first_b], like)
    acronym = _find_acronyms(c, a, missing_a, first_a, b, missing_b, first_b)
    acronym += _find_acronyms(c, b, missing_b, first_b, a, missing_a, first_a)
    number = word = initial = name = known_word = 0.0
    for at in range(rivals):  # only now, so that it does not matter which record's tokens were taken first
        one, two, how = a.rivals[at, 0], a.rivals[at, 1], a.rivals[at, 2]
        found = max(a.found[one - first_a], b.found[two - first_b])
        name += (found < 0.7) * (how >> 1 & 1) + 0.4 * (found < 0.85) * (how >> 2)
        if how & 1 and found < 0.5:
            if c.token_minor[one] or c.token_minor[two]:
                other_legal_form += c.token_minor[one] & c.token_minor[two] == LEGAL_FORM
                continue
            words = c.token_kind[one] | c.token_kind[two] == WORD
            number, word = number + (c.token_kind[one] & c.token_kind[two] & NUMBER > 0), word + words
            # A nickname mostly keeps the initial, and a relative's name mostly does not.
            initial += words and c.chars[c.token_start[one]] != c.chars[c.token_start[two]]
            known_word += words and min(c.term_count[c.token[one]], c.term_count[c.token[two]]) >= FEWEST_HOLDERS
    out[JOINT.near_miss] = 255 * near_miss
    for at, count in enumerate((number, word, initial, name, other_choice, known_word, other_legal_form, acronym)):
        out[JOINT.other_number + at] = 255 * count / (count + 1)
    lone = _lone_choices(a, missing_a, first_a) + _lone_choices(b, missing_b, first_b)
    out[JOINT.lone_choice] = 255 * lone / (lone + 1) * (other_choice == 0)


@kernel
def _lone_choices(s: Side, missing: int, first: int) -> int:
    count = 0
    for i in range(missing):
        count += (s.missing[i, _SENSE] & ALTERNATIVE > 0) & (s.found[s.missing[i, _AT] - first] < 0.5)
    return count


@kernel
def _find_acronyms(c: Corpus, a: Side, missing_a: int, first_a: int, b: Side, missing_b: int, first_b: int) -> float:
    """Count the missing words of `a` that are the initials of a run of missing words of `b`, and mark both as found."""
    count = 0.0
    for i in range(missing_a):
        start, end = _span(c.token_start, a.missing[i, _AT], 1)
        if not 2 <= end - start <= 6 or c.token_kind[a.missing[i, _AT]] != WORD:
            continue
        for j in range(missing_b - 1):
            char, last = start, j
            while last < missing_b and char < end and b.missing[last, _FIELD] == b.missing[j, _FIELD]:
                at = b.missing[last, _AT]
                if at - b.missing[j, _AT] > last - j + 1 or c.token_kind[at] != WORD:
                    break
                if c.chars[c.token_start[at]] == c.chars[char]:
                    char += 1
                elif last == j or not c.token_minor[at]:
                    break
                last += 1
            if char == end and a.missing[i, _FIELD] == b.missing[j, _FIELD]:
                like, count = (0.8, count + 1) if end - start > 2 else (0.6, count + 0.3)
                a.found[a.missing[i, _AT] - first_a] = max(a.found[a.missing[i, _AT] - first_a], like)
                for k in range(j, last):
                    b.found[b.missing[k, _AT] - first_b] = max(b.found[b.missing[k, _AT] - first_b], like)
                break
    return count


@kernel
def token_slot(term_hash: int, field: int) -> int:
    """A number from 1 to 65,535 for a token in a field. It comes from the hash, so it is the same in any table."""
    return 1 + ((signed(term_hash) >> 20 & 0xFFFFFFFF) + 40503 * field) % 0xFFFF


@kernel
def _other_given_name(c: Corpus, a: int, b: int, positions: Ints) -> bool:
    """Whether two short cells start with different given names, of which neither is in the other cell."""
    (one, a_end), (two, b_end) = _span(c.cell_start, a, 1), _span(c.cell_start, b, 1)
    sense_a, sense_b = c.term_sense[c.token[one]], c.term_sense[c.token[two]]
    if not (0 < sense_a < ALTERNATIVE and 0 < sense_b < ALTERNATIVE) or max(a_end - one, b_end - two) > 3:
        return False
    for at in range(one, a_end):
        if c.term_sense[c.token[at]] == sense_b:
            return False
    for at in range(two, b_end):
        if c.term_sense[c.token[at]] == sense_a:
            return False
    shorter = c.token_start[one + 1] - c.token_start[one] < c.token_start[two + 1] - c.token_start[two]
    return _similarity(c, one if shorter else two, two if shorter else one, False, True, positions) < 0.5


@kernel
def _sound_similarity(c: Corpus, a: int, b: int, sounds: Bytes, positions: Ints) -> float:
    """Of cells `a` and `b`."""
    if c.cell[a] == c.cell[b]:
        return 1.0
    start_a, end_a = signed(c.token_start[c.cell_start[a]]), signed(c.token_start[c.cell_start[a + 1]])
    start_b, end_b = signed(c.token_start[c.cell_start[b]]), signed(c.token_start[c.cell_start[b + 1]])
    length_a = write_sounds(c.chars, start_a, end_a, sounds, 0)
    length_b = write_sounds(c.chars, start_b, end_b, sounds, LONGEST + 1)
    if not length_a:
        return 0.0
    return 1 - edit_distance(sounds, 0, length_a, LONGEST + 1, length_b, positions) / max(length_a, length_b)


@kernel
def _tally(c: Corpus, s: Side, record: int) -> None:
    """Fill `tally` with values from 0 to 1, and fill `in_field`."""
    fields, out = len(c.holds), s.tally
    first = signed(c.cell_start[record * fields])
    for i in range(_TALLIED):
        out[i] = 0
    for i in range(DROPPED):
        s.dropped[i] = 0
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
            if found < 0.7 and holders >= FEWEST_HOLDERS:
                token = signed(holders) << 16 | token_slot(c.term_hash[c.token[at]], field)
                for i in range(DROPPED):
                    s.dropped[i], token = max(token, s.dropped[i]), min(token, s.dropped[i])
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
        length_a, length_b = min(end_a - start_a, LONGEST), min(end_b - start_b, LONGEST)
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
    elif holds == POSITION and not np.isnan(x - y):  # on a log scale from 10 metres to 1,000 kilometres
        steps = np.hypot(x // SPAN - y // SPAN, x % SPAN - y % SPAN)
        out[FIELD.gap] = 128 + np.ceil(127 * min(np.log(1 + steps / 10) / 11.5, 1))
        out[FIELD.edit] = 1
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
    main: int,
    general: Bytes,
    of_fields: Bytes,
    dropped: Ints,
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
        for i in range(DROPPED):
            dropped[pair, i], dropped[pair, DROPPED + i] = a.dropped[i] & 0xFFFF, b.dropped[i] & 0xFFFF
        for i in range(len(shared)):
            field = shared[i]
            cell_a, cell_b = one * fields + field, two * fields + field
            if c.cell[cell_a] and c.cell[cell_b]:
                if c.cell[cell_a] != c.cell[cell_b] and c.holds[field] == TEXT:
                    out[JOINT.given_names_differ] |= 255 * _other_given_name(c, cell_a, cell_b, positions)
                if i == main:
                    out[JOINT.main_sound] = 255 * _sound_similarity(c, cell_a, cell_b, a.sounds, positions)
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

"""Find where one text differs from another.

Case, accents, spaces and the order of words are no difference. Signs, decimal points and the order of numbers are.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel, Levenshtein, Opcode

Span = tuple[int, int]

_ALIKE = 66  # words this similar, of 100, are compared letter by letter
_MOST_PARTS = 3  # a word that differs in more places than this reads better marked whole
_MOST_COMPARED = 300  # words of a text that are compared letter by letter
_MINUS = "-−–"
# These match the classes of characters that `_class_of` gives. A word may be a number with a sign and a point.
_WORD = r"(?:(?<![a0.])-?\.?(?=0))?(?:[a0]|(?<=0)[.,](?=0)){1,100}"
_SIGN = r"\+|(?<=[a0])-(?![a0])|-$"


class Word(NamedTuple):
    """A word, a number or a sign, without its case or accents."""

    start: int
    text: str

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


class Differences(NamedTuple):
    """`marks` are what the other text lacks. `edits` also cover moved words, and are empty where the other has more."""

    marks: list[Span]
    edits: list[Span]


def _words(text: str) -> list[Word]:
    classes, folded = _each(text, _class_of), _each(text, _folded)
    return [Word(found.start(), folded[slice(*found.span())]) for found in re.finditer(f"{_WORD}|{_SIGN}", classes)]


def signs_conflict(one: str, other: str) -> bool:
    """Whether texts with the same letters and digits mean different things, as -5 and 5 do, or $5 and €5."""
    own, theirs = ("".join(word.text for word in _words(text)) for text in (one, other))
    if re.sub(r"\W", "", own) != re.sub(r"\W", "", theirs):
        return False
    own, theirs = (re.sub(r"[\w.,]", "", text) for text in (own, theirs))
    return own.count("-") != theirs.count("-") or bool(own and theirs and own != theirs)


def differences(value: str, other: str) -> Differences:
    own, theirs = _words(value), _words(other)
    edits = _edits(own, theirs)
    extra = [word for edit in edits for word in own[edit.src_start : edit.src_end]]
    missing = [word for edit in edits for word in theirs[edit.dest_start : edit.dest_end]]
    spare = _texts(_not_among(missing, extra))
    # A space more or fewer is no difference.
    whole, respaced = {*_texts(theirs)}, {joined for _, joined in _joined(theirs)}
    respaced |= {word for pair, joined in _joined(own) if joined in whole for word in pair}
    marks = _reordered_numbers(own, theirs)
    for number, word in enumerate(word for word in _not_among(extra, missing) if word.text not in respaced):
        parts = _differing_letters(word.text, spare if number < _MOST_COMPARED else [])
        marks += [(word.start + start, word.start + end) for start, end in parts]
    starts = [*(word.start for word in own), len(value)]
    return Differences(marks, [(starts[edit.src_start], starts[edit.src_end]) for edit in edits])


def _edits(own: list[Word], theirs: list[Word]) -> list[Opcode]:
    # With a hint, long texts that are alike take linear time.
    return [edit for edit in Levenshtein.opcodes(_texts(own), _texts(theirs), score_hint=32) if edit.tag != "equal"]


def _not_among(words: list[Word], others: list[Word]) -> list[Word]:
    """The words that are left once each of the others has cancelled one that equals it."""
    counts, left = Counter(_texts(others)), []
    for word in words:
        counts[word.text] -= 1
        if counts[word.text] < 0:
            left.append(word)
    return left


def _reordered_numbers(own: list[Word], theirs: list[Word]) -> list[Span]:
    """Where two numbers have changed places, an alignment keeps one. Aligning both ways finds both."""
    shared = {text for text in {*_texts(own)} & {*_texts(theirs)} if text[-1].isdigit()}
    own, theirs = ([word for word in words if word.text in shared] for words in (own, theirs))
    places = [(edit.src_start, edit.src_end) for edit in _edits(own, theirs)]
    places += [(edit.dest_start, edit.dest_end) for edit in _edits(theirs, own)]
    return [word.span for start, end in places for word in own[start:end]]


def _joined(words: list[Word]) -> Iterator[tuple[tuple[str, str], str]]:
    """Each two adjacent words, and the one that they would be with no space. 1/2 is not 12."""
    return ((pair, joined) for pair in pairwise(_texts(words)) if not _is_short_number(joined := "".join(pair)))


def _differing_letters(word: str, theirs: list[str]) -> list[Span]:
    nearest = not _is_short_number(word) and process.extractOne(word, theirs, scorer=fuzz.ratio, score_cutoff=_ALIKE)
    if nearest:
        parts = [(edit.src_start, edit.src_end) for edit in Indel.opcodes(word, nearest[0]) if edit.tag == "delete"]
        if len(parts) <= _MOST_PARTS:
            return parts
    return [(0, len(word))]


def _is_short_number(word: str) -> bool:
    """Such a word is marked whole, since 1992 is not a misspelling of 12."""
    return bool(re.fullmatch(r"-?(?:[.,]?\d){1,4}", word))


def _texts(words: list[Word]) -> list[str]:
    return [word.text for word in words]


def _each(text: str, change: Callable[[str], str]) -> str:
    """Change each character into one other, so that positions in the result are positions in the text."""
    return "".join(map(change, text))


@cache
def _class_of(letter: str) -> str:
    """`a` for a letter, `0` for a digit, `+` for a sign, one of `-.,` for itself, and a space for the rest."""
    if letter.isalnum() or is_accent(letter):
        return "0" if letter.isdecimal() else "a"
    if letter in "+<>≤≥±%#" or unicodedata.category(letter) == "Sc":
        return "+"
    return "-" if letter in _MINUS else letter if letter in ".," else " "


@cache
def _folded(letter: str) -> str:
    if letter in _MINUS:
        return "-"
    return letter if letter > "\u2e7f" else unicodedata.normalize("NFKD", letter.lower())[0]


def is_accent(letter: str) -> bool:
    """Whether it is a vowel sign or an accent, which is drawn on the letter before it."""
    return unicodedata.category(letter).startswith("M")

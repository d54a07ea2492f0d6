"""Mark where two values differ. The order of words, their case and their accents are no difference."""

import re
import unicodedata
from itertools import groupby, pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from er_core.prepare.originals import Line

Marked = list[tuple[str, bool]]
"""A value in runs of text, each with whether the other value lacks it."""

LONGEST = 2000  # characters that are shown of a value
_ALIKE = 66  # words this similar, of 100, are compared letter by letter
_MOST_PARTS = 3  # a word that differs in more places than this reads better marked whole


def marked(line: Line, longest: int = LONGEST) -> list[Marked]:
    """The line's first value marked against its second, and each of the others against the first."""
    values = [value[:longest] + "…" * (len(value) > longest) for value in line.values]
    others = [values[-1] if len(values) == 2 else "", *values[:1] * (len(values) - 1)]
    return [_runs(value, "" if line.agree else other) for value, other in zip(values, others, strict=True)]


def _runs(value: str, other: str) -> Marked:
    lacking, own, theirs = [False] * len(value), _words(value), list(_words(other).values())
    # Spaces are ignored too: two adjacent words on one side equal the same words joined on the other.
    same = {*theirs, *map("".join, pairwise(theirs))}
    same |= {word for pair in pairwise(own.values()) if "".join(pair) in theirs for word in pair}
    for place, word in own.items() if theirs else ():
        for start, end in () if word in same else _differing(word, theirs):
            lacking[place + start : place + end] = [True] * (end - start)
    for at in reversed(range(1, len(value))):
        lacking[at - 1] |= lacking[at] and _is_mark(value[at])
    for at in range(1, len(value)):
        if _is_mark(value[at]) or (not value[at].isalnum() and lacking[at + 1 : at + 2] == [True]):
            lacking[at] = lacking[at - 1]
    runs = groupby(zip(value, lacking, strict=True), key=lambda letter: letter[1])
    return [("".join(letter for letter, _ in run), differs) for differs, run in runs]


def _differing(word: str, theirs: list[str]) -> list[tuple[int, int]]:
    short_number = word.isdigit() and len(word) <= 4  # 1992 is not a misspelling of 12
    if not short_number and (nearest := process.extractOne(word, theirs, scorer=fuzz.ratio, score_cutoff=_ALIKE)):
        parts = [(edit.src_start, edit.src_end) for edit in Indel.opcodes(word, nearest[0]) if edit.tag == "delete"]
        if len(parts) <= _MOST_PARTS:
            return parts
    return [(0, len(word))]


def _words(text: str) -> dict[int, str]:
    """Each word without case or accents, keyed by its start."""
    plain = "".join(letter if letter.isalnum() or _is_mark(letter) else " " for letter in text)
    return {word.start(): _folded(word[0]) for word in re.finditer("[^ ]+", plain)}


def _folded(text: str) -> str:
    """Drop case and accents letter by letter, so that positions in the result are positions in the text."""
    return "".join(letter if letter > "\u2e7f" else unicodedata.normalize("NFKD", letter.lower())[0] for letter in text)


def _is_mark(letter: str) -> bool:
    """A vowel sign or an accent must stay in one run with its letter."""
    return unicodedata.category(letter).startswith("M")

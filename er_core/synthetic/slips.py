"""The ways in which one value gets written down wrongly, and which of them befall each kind of value."""

import re
from collections.abc import Callable
from random import Random

Slip = Callable[[str, Random], str]


def _confusing(pairs: str) -> Slip:
    """A slip that takes one side of a pair such as `rn=m` for the other, somewhere in the text."""
    swaps = [swap for pair in pairs.split() for swap in (pair.split("="), pair.split("=")[::-1])]

    def confuse(text: str, random: Random) -> str:
        right, wrong = random.choice([swap for swap in swaps if swap[0] in text] or swaps)
        return text.replace(right, wrong, 1)

    return confuse


def _at_any(pattern: str, rewrite: Slip) -> Slip:
    """A slip that rewrites one of the pattern's matches."""
    places = re.compile(pattern)

    def slip(text: str, random: Random) -> str:
        if not (found := list(places.finditer(text))):
            return text
        place = random.choice(found)
        return text[: place.start()] + rewrite(place[0], random) + text[place.end() :]

    return slip


def _next_key(key: str, random: Random) -> str:
    row = next(row for row in ("qwertyuiop", "asdfghjkl", "zxcvbnm", "1234567890") if key in row)
    at = row.index(key)
    return random.choice(row[max(at - 1, 0) : at] + row[at + 1 : at + 2])


def truncated(text: str, random: Random) -> str:
    return text[: max(4, round(len(text) * random.uniform(0.5, 0.9)))]


def rotated(text: str, random: Random) -> str:
    words = text.split()
    cut = random.randint(1, max(len(words) - 1, 1))
    return " ".join(words[cut:] + words[:cut])


def annotated(text: str, random: Random) -> str:
    return f"{text} {random.choice(('(old)', '(new)', '- see notes', '*', '(copy)', 'tbc', '(main)', '- checked'))}"


mistyped = _at_any(r"[a-z0-9]", _next_key)
dropped_letter = _at_any(r"\B\w", lambda letter, _: "")
doubled_letter = _at_any(r"\B\w", lambda letter, _: letter * 2)
transposed = _at_any(r"\B\w\w", lambda letters, _: letters[::-1])
misread = _confusing("rn=m cl=d l=1 I=l O=0 S=5 B=8 e=c u=n h=b Z=2 3=8 1=7")
misheard = _confusing("ph=f ck=k c=k y=i ie=ei s=z ll=l tt=t nn=n ee=ea ou=o son=sen v=w th=t ai=ay er=ar")
wrong_digit = _at_any(r"\d", _next_key)
wrong_late_digit = _at_any(r"(?<=\d)\d(?!\d\d)", _next_key)  # so that a year stays in its century
dropped_word = _at_any(r" \S+|^\S+ ", lambda word, _: "")
joined_words = _at_any(r"[ -]", lambda gap, _: "")
clipped_word = _at_any(r"[^\W\d]{6,}", lambda word, random: word[: random.randint(3, 4)] + ".")
day_for_month = _at_any(r"\b(0\d|1[012])[-/.](0\d|1[012])\b", lambda both, _: both[3:] + both[2] + both[:2])
first_of_january = _at_any(r"(?<=\d{4}-)\d\d-\d\d", lambda day, _: "01-01")

TYPOS = (mistyped, dropped_letter, doubled_letter, transposed, misread, misheard)

# A slip that is listed twice is twice as likely.
NAME = (*TYPOS, misheard, truncated, joined_words, dropped_word)
TEXT = (*TYPOS, *[dropped_word] * 3, truncated, rotated, joined_words, clipped_word, annotated)
CODE = (mistyped, dropped_letter, transposed, misread, wrong_digit, joined_words)
DATE = (wrong_late_digit, wrong_late_digit, day_for_month, first_of_january)
NUMBER = (wrong_late_digit,)
CHOICE: tuple[Slip, ...] = ()  # picked from a list, so right or blank

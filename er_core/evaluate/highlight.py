"""Values for a person to compare: their differences are marked, and the equal stretches of long ones are folded."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from er_core.core.arrays import Bools
from er_core.evaluate.word_differences import Span, differences, is_accent, signs_conflict
from er_core.prepare.originals import Line

LONGEST = 2000  # characters that are shown of a value
_NEVER_FOLDED = 500  # characters of a value
_CONTEXT = 60  # characters that are shown on each side of a difference


class Run(NamedTuple):
    """A stretch of a value. One that is folded away has a `fold`, which is what to show in its place."""

    text: str
    differs: bool = False
    fold: str = ""


def agrees(line: Line) -> bool:
    """Whether the values are the same to the matcher, which overlooks signs in text, and to a person too."""
    return line.agree and not any(signs_conflict(line.values[0], value) for value in {*line.values} - {line.values[0]})


def marked(line: Line, longest: int = LONGEST) -> list[list[Run]]:
    """The line's first value marked against its second, and each of the others against the first."""
    values = line.values
    others = values if agrees(line) else [values[-1] if len(values) == 2 else "", *values[:1] * (len(values) - 1)]
    return [_runs(value, other, longest) for value, other in zip(values, others, strict=True)]


def marked_against_commonest(line: Line, longest: int = LONGEST) -> list[list[Run]]:
    """Each value marked against the line's commonest. That one is marked only against a value that is as common."""
    counts = Counter(filter(None, line.values)).most_common()
    others = dict.fromkeys(line.values, "" if agrees(line) else counts[0][0])
    others[counts[0][0]] = (
        counts[1][0] if len(counts) == 2 and counts[0][1] == counts[1][1] and not agrees(line) else ""
    )
    runs = {value: _runs(value, other, longest) for value, other in others.items()}
    return [runs[value] for value in line.values]


def _runs(value: str, other: str, longest: int) -> list[Run]:
    differs, equal = np.zeros((2, len(value)), np.bool_)
    if value and other:
        marks, edits = differences(value, other)
        differs = _marked_letters(value, marks)
        if len(value) > min(longest, _NEVER_FOLDED):
            equal = _far_from([*marks, *edits], value)
    rest = np.cumsum(~equal) > longest
    # Each character's kind: 0 is plain, 1 differs, 2 is folded as equal, and 3 is past the limit.
    kind = np.select([rest, equal, differs], [3, 2, 1])
    starts = np.flatnonzero(np.diff(kind, prepend=-1)).tolist()
    runs = zip(starts, [*starts[1:], len(value)], strict=False)
    return [Run(value[start:end], bool(kind[start] == 1), _fold(kind[start], end - start)) for start, end in runs]


def _fold(kind: int, length: int) -> str:
    return "" if kind < 2 else f"{length:,} {'equal' if kind == 2 else 'more'} character{'s' * (length > 1)}"


def _marked_letters(value: str, marks: Iterable[Span]) -> Bools:
    """An accent stays with its letter, and a space between two marks joins them."""
    differs, last = np.zeros(len(value), np.bool_), -2
    for start, end in sorted(marks):
        while start and is_accent(value[start]):
            start -= 1
        while end < len(value) and is_accent(value[end]):
            end += 1
        differs[last if start == last + 1 and not value[last].isalnum() else start : end] = True
        last = max(last, end)
    return differs


def _far_from(spans: Iterable[Span], value: str) -> Bools:
    """The stretches that are well away from all these and from the value's ends, and long enough to fold."""
    far, shown_to = np.zeros(len(value), np.bool_), _CONTEXT
    for start, end in sorted([*spans, (len(value), len(value))]):
        if (shown_from := start - _CONTEXT) - shown_to > 2 * _CONTEXT:
            # A fold takes whole words, where there are spaces to tell them by.
            first = max(shown_to, value.find(" ", shown_to, shown_to + _CONTEXT // 2) + 1)
            last = value.rfind(" ", shown_from - _CONTEXT // 2, shown_from)
            far[first : shown_from if last < 0 else last] = True
        shown_to = max(shown_to, end + _CONTEXT)
    return far

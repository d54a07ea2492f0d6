"""A rough kind for each value. It tells a record from a header or a footer, before the columns have types."""

import re
from collections import Counter
from collections.abc import Sequence

from er_core.read.grid import Row

_KINDS = re.compile(
    r"(?P<blank>(?i:|[-?.]+|n/?a|null|none|nan|unknown|\\n))"
    r"|(?P<email>[^\s@]+@[^\s@]+\.\w+)"
    r"|(?P<date>(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4})(?:[ T]\d[\d:. APMZ+-]*)?)"
    r"|(?P<number>[-+(]?[$€£¥]? ?\d[\d\s.,:/()'-]*[%$€£¥]?)"
    r"|(?P<code>\D*\d.*)",
    re.DOTALL,
)
_MOST = 0.8


def kind_of(cell: str | None) -> str:
    """One of `blank`, `email`, `date`, `number`, `code` (anything else with a digit) and `text`."""
    found = _KINDS.fullmatch((cell or "").strip())
    return str(found.lastgroup) if found else "text"


class ColumnKinds:
    """How often each column of some sample rows holds each kind of value. A column is counted when first asked for."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._counts: dict[int, Counter[str]] = {}

    def _of(self, place: int) -> Counter[str]:
        if place not in self._counts:
            self._counts[place] = Counter(kind_of(row[place] if place < len(row) else None) for row in self._rows)
        return self._counts[place]

    def share(self, place: int, kind: str) -> float:
        """The share of the rows that have this kind of value in the column."""
        return self._of(place)[kind] / max(len(self._rows), 1)

    def usual(self, place: int) -> str:
        """The column's commonest kind of value, which is `blank` only if it has no other."""
        return next((kind for kind, _ in self._of(place).most_common() if kind != "blank"), "blank")

    def has_pattern(self, place: int) -> bool:
        """Whether most of the column's values are not plain text."""
        filled = len(self._rows) - self._of(place)["blank"]
        return filled > 0 and filled - self._of(place)["text"] >= _MOST * filled

    def fits(self, place: int, cell: str | None) -> bool:
        """Whether the column has a pattern, and the cell follows it."""
        return self.has_pattern(place) and kind_of(cell) == self.usual(place)

    def clashes(self, place: int, cell: str | None) -> bool:
        """Whether the cell is words, in a column of numbers, dates, emails or codes."""
        kind = kind_of(cell)
        is_words = kind == "text" or (kind == "code" and " " in str(cell).strip() and self.usual(place) != "code")
        return is_words and self.has_pattern(place)

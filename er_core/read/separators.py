"""Which character separates the cells of a text file."""

import csv
import io
from collections import Counter
from itertools import islice

from er_core.errors import UserError
from er_core.read.grid import HEAD, is_rule

NO_SEPARATOR = "\x1f"
_COMMON = ",;\t|"
_RARE = "\x01^~"


def first_rows(start: str, separator: str) -> list[list[str]]:
    """The first rows of a text, read leniently."""
    return list(islice(csv.reader(io.StringIO(start, newline=""), delimiter=separator), HEAD))


def choose_separator(name: str, start: str, stated: str | None) -> str:
    """The user's separator, or else the likeliest one for a text that starts so."""
    if not stated:
        return _likeliest(start)
    separator = "\t" if stated in ("tab", r"\t") else stated
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise UserError(f"{name}: {stated!r} cannot separate cells. Give --separator one plain character, or 'tab'.")
    if separator not in start and _cuts_evenly(start, other := _likeliest(start)):
        raise UserError(f"{name} has no {stated!r}, and its cells are separated by {other!r}. Correct --separator.")
    return separator


def _likeliest(start: str) -> str:
    """The separator that gives the most rows the same number of cells. A tie goes to the one that does so first."""
    scores = {NO_SEPARATOR: (0.0, 0, 1)}
    for separator in filter(start.__contains__, _COMMON):
        head = first_rows(start, separator)
        rows = [row for row in head if row and not is_rule(row)]
        widths = [len(row) for row in rows]
        # In a single column of prose, commas are followed by a space and the header has none.
        tight = sum(any(not cell.startswith(" ") for cell in row[1:]) for row in rows)
        boxed = separator == "|" and any(map(is_rule, head))
        if max(widths, default=0) > 1 and (widths[0] > 1 or 3 * tight >= len(rows) or boxed):
            count, width = max((count, width) for width, count in Counter(widths).items() if width > 1)
            scores[separator] = count / len(rows), -widths.index(width), width
            if widths[0] == max(widths) > width:  # the rows may have left out their last, empty cells
                scores[separator] = 0.99 * sum(width > 1 for width in widths) / len(rows), 0, widths[0]
    best = max(scores, key=scores.__getitem__)
    if scores[best][:2] < (1, 0):
        return next((rare for rare in _RARE if rare in start and _cuts_evenly(start, rare)), best)
    return best


def _cuts_evenly(start: str, separator: str) -> bool:
    widths = [len(row) for row in first_rows(start, separator) if row]
    return len(widths) > 1 and len(set(widths)) == 1 and widths[0] > 1

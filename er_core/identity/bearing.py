"""Whether an edit to a labelled record bears on the label, so that the pair should be asked again."""

import numpy as np

from er_core.identity.comparison import RARE
from er_core.identity.recogniser import Place, Recogniser
from er_core.identity.rows import BLANK

_COMMON = 0.05  # two records are no more alike for sharing a value that this share of the rows has


def bears_on(recogniser: Recogniser, label: int | None, ends: tuple[Place, Place]) -> bool:
    """It does if a name changed, if a match lost a value that it shared, or a non-match gained one or lost a cell."""
    ledgers = [recogniser.ledgers[end.table] for end in ends]
    if label is None or all(
        end.mark.hash == each.rows.hashes[end.row] for end, each in zip(ends, ledgers, strict=True)
    ):
        return False
    now = [ledger.rows.cells[end.row].tolist() for end, ledger in zip(ends, ledgers, strict=True)]
    shared_then, shared_now = set(ends[0].mark.cells) & set(ends[1].mark.cells), set(now[0]) & set(now[1])
    for end, ledger, cells in zip(ends, ledgers, now, strict=True):
        then, rows = dict(zip(end.mark.columns, end.mark.cells, strict=True)), ledger.rows
        unwatched = {*ledger.present(recogniser.ignored).ignored, *ledger.volatile}
        for place, (column, new) in enumerate(zip(rows.columns, cells, strict=True)):
            if (old := then.get(column, new)) == new or column in unwatched:
                continue
            if column == ledger.name:
                return True
            if label:
                value = old if old in shared_then and new != BLANK and new not in shared_now else BLANK
            elif new == BLANK:
                value = old if old not in shared_then else BLANK
            else:
                value = new if new in shared_now - shared_then else BLANK
            if value != BLANK and rows.count(place, np.array([value]))[0] <= max(RARE, _COMMON * len(rows)):
                return True
    return False

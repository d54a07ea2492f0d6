"""Rows with more or fewer cells than the header.

Many programs leave out the empty cells at the end of a row, or add some. But a missing cell, an unquoted separator, an
unquoted line break and a file that was cut short also change the count, and put values in the wrong columns.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from er_core.errors import UserError
from er_core.read.grid import HEAD, Row, Sheet, filled_cells, is_blank, place
from er_core.read.value_kinds import ColumnKinds, kind_of

_RARE = 0.1


class Written(NamedTuple):
    """A row's line in the file, its number of cells, and whether it has values beyond the last column."""

    line: int
    cells: int
    overflows: bool


@dataclass(frozen=True)
class Ragged:
    """The uneven rows by their numbers, how many cells the others have, and what to advise if one is refused."""

    rows: Mapping[int, Written]
    expected: int
    remedy: str

    def checked(self, records: Sheet) -> Sheet:
        """The records with a note on the uneven ones, or a refusal if one may have its values astray."""
        uneven = records.rows.is_in(list(self.rows))
        if not uneven.any():
            return records
        numbers = records.rows.filter(uneven).to_list()
        even = records.cells.filter(~uneven).head(HEAD).rows()
        sample = even if len(even) >= min(len(numbers), 10) else records.cells.head(HEAD).rows()
        kinds, common = ColumnKinds(sample), len(numbers) >= max(3, _RARE * len(records.cells))
        cut_short = len(numbers) == 1 and numbers[0] == records.rows[-1] and kinds.share(-1, "blank") < 0.5
        repeated = _repeated_values(sample)
        for number, row in zip(numbers, records.cells.filter(uneven).iter_rows(), strict=True):
            written = self.rows[number]
            if written.overflows:
                sound = False
            elif written.cells > self.expected:
                sound = _only_padded(row, kinds, common)
            else:
                missing = self.expected - written.cells
                sound = not cut_short and (common or not self._is_broken_in_two(number))
                sound = sound and _only_trimmed(row, written.cells, missing, kinds, repeated, common)
            if not sound:
                raise UserError(
                    f"{records.name}, line {written.line}: the row has {written.cells} cells, "
                    f"where {self.expected} were expected. {self.remedy}"
                )
        return records.noting(
            f"{place(records.name, numbers)}: not {self.expected} cells. Only empty cells at the end seem to differ."
        )

    def _is_broken_in_two(self, number: int) -> bool:
        following = self.rows.get(number + 1)
        return following is not None and self.rows[number].cells + following.cells - 1 == self.expected


def _repeated_values(sample: Sequence[Row]) -> list[str | None]:
    """For each column, the value that most of its rows have, if there is one."""
    commonest = (Counter(column).most_common(1)[0] for column in zip(*sample, strict=True))
    return [value if 2 * count > len(sample) else None for value, count in commonest]


def _only_trimmed(
    row: Row, cells: int, missing: int, kinds: ColumnKinds, repeated: Sequence[str | None], common: bool
) -> bool:
    """Whether a short row is a record whose last value is in its own column, and does not belong in a later one."""
    if cells == 1:
        return kinds.fits(0, row[0]) or (common and len(row) == 2 and not kinds.clashes(0, row[0]))
    last, cell = max(filled_cells(row).items())
    later, kind = range(last + 1, min(last + missing + 1, len(row))), kind_of(cell)
    if kinds.clashes(0, row[0]) and not kinds.share(0, kind_of(row[0])):
        return False
    if cell != repeated[last] and any(cell == repeated[other] for other in later):
        return False
    return kinds.share(last, kind) >= _RARE or not any(kinds.share(other, kind) > 0.5 for other in later)


def _only_padded(row: Row, kinds: ColumnKinds, common: bool) -> bool:
    """Whether a long row's surplus is empty cells. A split value looks the same if the row's last cell was empty."""
    last, cell = max(filled_cells(row).items())
    if any(value and value.startswith(" ") and not is_blank(value) for value in row[1:]):
        return False
    if kinds.share(last, kind_of(cell)) < _RARE and kinds.share(last - 1, kind_of(cell)) > 0.5:
        return False
    return common or kinds.fits(last, cell) or not kinds.share(len(row) - 1, "blank")

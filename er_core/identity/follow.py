"""Find earlier rows in a table whose rows were since added, edited, removed, reordered or renumbered.

The evidence is taken from the surest to the weakest: an identical row, the same folded cells, the same cells apart from
columns that changed throughout the table, and then enough of the same cells. An id alone is never enough.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Ints
from er_core.identity.comparison import RARE, SAMPLE, Comparison
from er_core.identity.edits import Texts
from er_core.identity.rows import BLANK, Rows

_SAME_TABLE = 0.7  # the share of rows that must be recognised before a column is taken to change by itself
_STABLE = 0.9  # the share of rows that must have kept their ids before an id counts as evidence
# The share of its information that an edited row must keep. The last three hold in a table whose ids are stable.
_ALIKE = 0.499
_ALIKE_WITH_NEW_ID = 0.75
_ALIKE_WITH_OWN_ID = 0.25
_ALIKE_WITH_NEW_NAME = 0.95  # of what is not its name, and only with its own id


@dataclass(frozen=True)
class Present:
    """Today's rows. `name` is the column that names a record, and the `ignored` columns are no evidence."""

    rows: Rows
    name: int | None
    ignored: Collection[int]


class Search:
    """Fills `at` with the present position of each earlier row. It stays -1 for a row that is not found.

    `free` marks the present rows that are not yet taken, and the searches for several sets of rows may share it.
    `doubtful` marks the rows that were found edited, and without the help of their id. Those could be look-alikes
    that were there all along, unless `before` is the whole earlier table.
    """

    def __init__(self, before: Rows, present: Present, free: Bools | None = None, texts: Texts | None = None) -> None:
        self._before, self._now, self._present, self._texts = before, present.rows, present, texts
        self._free = np.ones(len(present.rows), np.bool_) if free is None else free
        self.at, self.doubtful = np.full(len(before), -1, np.int64), np.zeros(len(before), np.bool_)
        self._wanted = np.ones(len(before), np.bool_)
        self._width = len(set(before.columns) - set(present.ignored))
        self._one_row = np.log(len(present.rows) + 1) - 1e-3  # the information that singles out one row

    def skip(self, rows: Bools) -> None:
        """Stop looking for these rows."""
        self._wanted &= ~rows

    def find_identical(self) -> None:
        if self._is_open():
            self._by_signature(self._before.hashes, self._now.hashes)
        # Rows that agree in what is left after a column has gone need not be the same.
        if self._is_open() and len(self._evidence) >= self._width:
            self._by_signature(*self._evidence.signatures(self._lost, self._free))

    def find_edited(self) -> None:
        if not (self._is_open() and len(self._evidence)):
            return
        if steady := self._steady_columns():
            self._by_signature(*steady.signatures(self._lost, self._free), most=RARE)
        if self._is_open() and (steady or 2 * len(self._evidence) >= self._width):
            self._by_likeness(steady or self._evidence)

    def volatile_columns(self) -> set[int]:
        """The present columns that changed in most of the rows that were found."""
        return self._comparison.mostly_changed(self._found_among(self._before.sample(SAMPLE)))

    @cached_property
    def _comparison(self) -> Comparison:
        return Comparison.of(self._before, self._now, self._present.name, self._texts)

    @cached_property
    def _evidence(self) -> Comparison:
        return self._comparison.without(self._present.ignored)

    @cached_property
    def _own(self) -> Ints:
        """For each earlier row, the present row that has its id, or -1."""
        if self._before.ids.equals(self._now.ids):
            return np.arange(len(self._before))
        now = pl.DataFrame({"id": self._now.ids, "at": np.arange(len(self._now))})
        found = pl.DataFrame({"id": self._before.ids}).join(now, on="id", how="left", maintain_order="left")
        return found["at"].fill_null(-1).to_numpy()

    @property
    def _lost(self) -> Bools:
        return self._wanted & (self.at < 0)

    def _is_open(self) -> bool:
        return bool(self._lost.any() and self._free.any())

    def _found_among(self, rows: Ints) -> Ints:
        return np.array([rows, self.at[rows]])[:, self.at[rows] >= 0]

    def _take(self, pairs: Ints) -> None:
        """Accept these pairs, which are in order of preference, unless one of their rows is taken by then."""
        while (pairs := pairs[:, (self.at[pairs[0]] < 0) & self._free[pairs[1]]]).size:
            old, new = pairs[:, np.logical_and(*(pl.Series(side).is_first_distinct().to_numpy() for side in pairs))]
            self.at[old], self._free[new] = new, False

    def _by_signature(self, before: Ints, now: Ints, most: int | None = None) -> None:
        """Rows with one signature are copies. Each takes its own id if it can, and else the next copy in turn.

        The signature 0 matches nothing. One that more than `most` rows have is followed only where ids stayed.
        """
        lost = np.flatnonzero(self._lost & (before != 0) & (self._own >= 0))
        stayed = lost[before[lost] == now[self._own[lost]]]
        if most is None or 2 * len(stayed) > len(lost):
            self._take(np.array([stayed, self._own[stayed]]))
        old = _in_turn(self._before, before, self._lost, most).rename({"at": "old"})
        pairs = old.join(_in_turn(self._now, now, self._free, most), on=["signature", "turn"])
        self.at[pairs["old"].to_numpy()], self._free[pairs["at"].to_numpy()] = pairs["at"].to_numpy(), False

    def _candidates(self, comparison: Comparison, lost: Ints, least: float) -> tuple[Ints, Bools]:
        """Pairs of a lost and a free row that share their id, or `least` nats. And whether each shares its id."""
        kept = lost[(self._own[lost] >= 0) & self._free[self._own[lost]]]
        alike = comparison.sharing_a_rare_value(lost, np.flatnonzero(self._free), least)
        pairs = np.hstack([[kept, self._own[kept]], alike[:, alike[1] != self._own[alike[0]]]])
        return pairs, np.arange(pairs.shape[1]) < len(kept)

    def _steady_columns(self) -> Comparison | None:
        """The columns that did not change in most rows, as the time of an export does.

        It is None unless a sample shows that this is still the same table, and those columns say enough.
        """
        evidence, sample = self._evidence, self._before.sample(SAMPLE)
        found, lost = self._found_among(sample), sample[self._lost[sample]]
        pairs, own = self._candidates(evidence, lost, self._one_row)
        before, now = evidence.cells(pairs)
        kept = (evidence.information(now) * (before == now)).sum(axis=1)
        order = np.argsort(-kept, kind="stable")
        pairs = pairs[:, order[(~own | (2 * kept >= self._one_row))[order]]]
        pairs = pairs[:, ~evidence.renamed(pairs)]
        pairs = np.hstack([found, pairs[:, np.unique(pairs[0], return_index=True)[1]]])
        possible = found.shape[1] + min(len(lost), self._free.sum() * len(sample) / len(self._before))
        if pairs.shape[1] < _SAME_TABLE * possible:
            return None
        steady = evidence.without(evidence.mostly_changed(pairs))
        information = evidence.information(evidence.cells(pairs)[1]).sum(axis=0)
        return steady if 3 * information[np.isin(evidence.columns, steady.columns)].sum() > information.sum() else None

    def _by_likeness(self, comparison: Comparison) -> None:
        lost, enough = np.flatnonzero(self._lost), 0.75 * self._one_row
        # What a row keeps must be so rare that no lost row is expected to share as much with a new one by chance.
        beyond_chance = max(np.log(len(lost) * self._free.sum()) - 1e-3, enough)
        pairs, own = self._candidates(comparison, lost, beyond_chance)
        before, now = comparison.cells(pairs)
        worth = (comparison.information(before) + comparison.information(now)) / 2 * (before != BLANK)
        slight = comparison.slightly_edited(pairs, own[:, None] & (before != now) & (before != BLANK))
        total, kept = worth.sum(axis=1) + 1e-6, (worth * (before == now)).sum(axis=1)
        nearly = kept + (worth * slight).sum(axis=1)
        edited = (nearly >= enough) & (nearly >= _ALIKE * total)
        edited |= own & (kept >= enough) & (kept >= _ALIKE_WITH_OWN_ID * total)
        edited[edited] = ~comparison.renamed(pairs[:, edited])

        by_id = own & edited & (nearly >= _ALIKE * total)
        unmoved, stable = self._judge_ids(int(by_id.sum()))
        by_id &= unmoved
        if stable:
            rest = total - worth[:, comparison.columns == comparison.name].sum(axis=1)
            by_id |= own & (edited | ((kept >= _ALIKE_WITH_NEW_NAME * rest) & (kept >= 1.5 * self._one_row)))
        by_cells = edited & (kept >= beyond_chance) & (kept >= (_ALIKE_WITH_NEW_ID if stable else _ALIKE) * total)
        self._take(pairs[:, by_id])
        lost = lost[self.at[lost] < 0]
        order = np.lexsort((self._now.hashes[pairs[1]], self._before.hashes[pairs[0]], ~own, -kept / total))
        self._take(pairs[:, order[by_cells[order]]])
        self.doubtful[lost] = self.at[lost] >= 0

    def _judge_ids(self, edited: int) -> tuple[bool, bool]:
        """Whether the recognised rows kept their ids, and whether hardly any id has passed to another record either.

        This is judged on all the earlier rows. `edited` counts the lost ones that are much like the row with their id.
        """
        found = self.at >= 0
        moved = np.count_nonzero(self.at[found] != self._own[found])
        stayed = np.count_nonzero(found) - moved + edited
        replaced = np.count_nonzero(self._own[self._lost] >= 0) - edited
        unmoved = bool(self._now.has_own_ids and stayed > 0 and stayed >= _STABLE * (stayed + moved))
        return unmoved, unmoved and bool(stayed + 1 >= _STABLE * (stayed + moved + replaced))


def _in_turn(rows: Rows, signatures: Ints, wanted: Bools, most: int | None) -> pl.DataFrame:
    """The wanted rows, each with its `signature` and its `turn` among the copies, in the order of their ids."""
    at = np.flatnonzero(wanted & (signatures != 0))
    side = pl.DataFrame({"at": at, "signature": signatures[at], "turn": np.zeros(len(at), np.int64)})
    copied = side["signature"].is_duplicated()
    copies = side.filter(copied).sort(rows.ids.gather(at[copied.to_numpy()]), maintain_order=True)
    copies = copies.filter(pl.len().over("signature") <= (most or len(side)))
    return pl.concat([side.filter(~copied), copies.with_columns(turn=pl.int_range(pl.len()).over("signature"))])

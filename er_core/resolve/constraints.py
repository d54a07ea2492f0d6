"""Apply the rules that keep rows apart: split the records whose rows they separate, and find links that evade them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.core.rules import Rules
from er_core.resolve.clusters import MUST, cluster


@dataclass(frozen=True)
class Split:
    """The records, split so that the rows of each have the same codes. `place` is the new position of each row."""

    records: Records
    rules: Rules
    place: Ints

    @classmethod
    def of(cls, records: Records, rules: Rules) -> Self:
        if not rules.mixed(records).any():
            return cls(records, rules, np.arange(len(records.rows)))
        order = np.lexsort((*rules.codes.T, records.record_of_row))
        codes, old = rules.codes[order], records.record_of_row
        starts = np.append(True, np.diff(np.column_stack([old, codes]), axis=0).any(axis=1))
        rows = records.rows[order].with_columns(record=pl.Series(np.cumsum(starts, dtype=np.int32) - 1))
        old = old[starts]
        split = int(np.searchsorted(old, records.split))
        records = Records(records.schema, rows, records.text[old], records.numbers[old], records.content[old], split)
        return cls(records, rules.in_order(order), np.argsort(order))

    def moved(self, rows: Pairs) -> Pairs:
        return Pairs.of(self.place[rows.left], self.place[rows.right])

    def pairs_of(self, rows: Pairs) -> tuple[Pairs, Ints]:
        """Pairs of old rows as sorted pairs of new records, and which pair each came from."""
        pairs = self.records.records_of(self.moved(rows))
        order = np.argsort(pairs.keys, kind="stable")
        return pairs[order], order


def bridges(rules: Rules, links: Pairs, logit: Floats, labelled: int) -> Bools:
    """Which links would join two different values through a row with a blank.

    Links are accepted from the highest logit down. The first `labelled` of them are accepted whatever they join.
    """
    order = np.argsort(-logit, kind="stable")
    entity = cluster(np.ones(len(rules.codes), np.int8), links[order], np.full(len(links), MUST), rules, labelled)
    return entity[links.left] != entity[links.right]

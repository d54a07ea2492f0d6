"""The user's hard rules, as a code for each row and rule, and the pairs of rows that they allow."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records

ANY, NONE = 0, -1
"""The codes of a blank that a rule lets match any value, and of one that it lets match none. Values count from 1."""


@dataclass(frozen=True)
class Rule:
    """`columns` hold the value in each of the user's tables. Both kinds keep different values apart."""

    kind: Literal["must_agree", "never_differ"]
    columns: tuple[tuple[str, ...], ...]

    def __str__(self) -> str:
        names = " and ".join(dict.fromkeys(" + ".join(names) for names in self.columns))
        return f"{names} must {'agree' if self.kind == 'must_agree' else 'never differ'}"


@dataclass(frozen=True, eq=False)
class Rules:
    """`codes` has a row for each of `Records.rows`, and a column for each rule.

    A rule may be on a column that is no evidence, and then the rows of one record can differ in their codes.
    """

    stated: tuple[Rule, ...]
    codes: Ints

    def __len__(self) -> int:
        return len(self.stated)

    def broken_by(self, rows: Pairs) -> Bools:
        """For each pair of rows and each rule, whether the pair breaks it."""
        if not self:
            return np.zeros((len(rows), 0), np.bool_)
        one, other = self.codes[rows.left], self.codes[rows.right]
        return (one != ANY) & (other != ANY) & ((one != other) | (one == NONE))

    def allow(self, rows: Pairs) -> Bools:
        """Whether each pair of rows keeps every rule."""
        return np.logical_not(self.broken_by(rows).any(axis=1))

    def mixed(self, records: Records) -> Bools:
        """Whether each record has rows that the rules tell apart."""
        differs = (self.codes != self.codes[records.row_start[records.record_of_row]]).any(axis=1)
        return np.bincount(records.record_of_row[differs], minlength=len(records)) > 0

    def between(self, records: Records, pairs: Pairs) -> tuple[Pairs, Ints]:
        """The allowed pairs of rows that stand for these pairs of records, and which pair each came from.

        A record's first row stands for it or, if it is mixed, the first with each set of codes.
        """
        rows, source = records.rows_of(pairs), np.arange(len(pairs))
        if not self:
            return rows, source
        mixed = self.mixed(records)
        if (split := mixed[pairs.left] | mixed[pairs.right]).any():
            more, of_more = self._between_mixed(records, pairs[split])
            rows = Pairs.from_keys(np.append(rows.keys[~split], more.keys))
            source = np.append(source[~split], source[split][of_more])
        kept = self.allow(rows) & (rows.left != rows.right)
        return rows[kept], source[kept]

    def _between_mixed(self, records: Records, pairs: Pairs) -> tuple[Pairs, Ints]:
        """Each row with the other record's that has its codes, and with its blankest. All pairs would be quadratic."""
        codes = pl.DataFrame(self.codes, orient="row")
        agreeing = [name for name, rule in zip(codes.columns, self.stated, strict=True) if rule.kind == "must_agree"]
        heads = codes.with_columns(record=records.record_of_row).with_row_index("row")
        heads = heads.unique(["record", *codes.columns], keep="first")
        blankest = heads.sort(pl.sum_horizontal(pl.col(codes.columns) != ANY), *codes.columns)
        blankest = blankest.unique(["record", *agreeing], keep="first")
        own, other = np.append(pairs.left, pairs.right), np.append(pairs.right, pairs.left)
        ends = pl.DataFrame({"source": np.tile(np.arange(len(pairs)), 2), "record": own, "other": other})
        ends = ends.join(heads, on="record")
        found = pl.concat(
            ends.join(theirs.select(*on, other="record", partner="row"), on=["other", *on])
            for theirs, on in ((heads, codes.columns), (blankest, agreeing))
        )
        keys, first = np.unique(Pairs.of(found["row"].to_numpy(), found["partner"].to_numpy()).keys, return_index=True)
        return Pairs.from_keys(keys), found["source"].to_numpy()[first]


NO_RULES = Rules((), np.zeros((0, 0), np.int32))

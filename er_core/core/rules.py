"""The user's hard rules, encoded for each row: those that keep rows apart, and those that join them."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records

ANY, NONE = 0, -1
"""The code of a blank that may match any value, and of one that matches nothing. Values are numbered from 1."""


@dataclass(frozen=True)
class Rule:
    """`columns` hold the value in each of the user's tables.

    `must_agree` and `never_differ` keep different values apart, and `same_if` joins equal ones. A `same_if` rule may
    compare several values: then `parts` has the columns of each.
    """

    kind: Literal["must_agree", "never_differ", "same_if"]
    columns: tuple[tuple[str, ...], ...]
    parts: tuple[tuple[tuple[str, ...], ...], ...] = ()

    def __str__(self) -> str:
        names = " and ".join(dict.fromkeys(" + ".join(names) for names in self.columns if names))
        if self.kind == "same_if":
            return f"rows with the same {names} are one entity"
        return f"{names} must {'agree' if self.kind == 'must_agree' else 'never differ'}"


@dataclass(frozen=True, eq=False)
class Rules:
    """`stated` are the rules that keep rows apart, and `len` counts only those. They outrank the `same_if` rules.

    `codes` has a row for each of `Records.rows` and a column for each of `stated`. `keys` is the same for `same_if`,
    with 0 for a blank. A rule may be on an ignored column, and then the rows of one record can differ in their codes.
    """

    stated: tuple[Rule, ...]
    codes: Ints
    same_if: tuple[Rule, ...] = ()
    keys: Ints = field(default_factory=lambda: np.zeros((0, 0), np.int32))

    def __len__(self) -> int:
        return len(self.stated)

    def in_order(self, rows: Ints) -> "Rules":
        """The rules for the same rows in another order."""
        return replace(self, codes=self.codes[rows], keys=self.keys[rows] if self.same_if else self.keys)

    def joined_by(self, rows: Pairs) -> Bools:
        """For each pair of rows and each `same_if` rule, whether the two have the same value."""
        if not self.same_if:
            return np.zeros((len(rows), 0), np.bool_)
        one = self.keys[rows.left]
        return (one > 0) & (one == self.keys[rows.right])

    def join(self, rows: Pairs) -> Bools:
        """Whether a `same_if` rule joins each pair of rows, and no other rule keeps it apart."""
        return self.joined_by(rows).any(axis=1) & self.allow(rows)

    def leave_open(self, rows: Pairs) -> Bools:
        """Whether no rule decides each pair of rows, either way."""
        return ~self.joined_by(rows).any(axis=1) & self.allow(rows)

    def broken_by(self, rows: Pairs) -> Bools:
        """For each pair of rows and each rule, whether the pair breaks it."""
        if not self:
            return np.zeros((len(rows), 0), np.bool_)
        one, other = self.codes[rows.left], self.codes[rows.right]
        return (one != ANY) & (other != ANY) & ((one != other) | (one == NONE))

    def allow(self, rows: Pairs) -> Bools:
        """Whether each pair of rows breaks no rule."""
        return np.logical_not(self.broken_by(rows).any(axis=1))

    def mixed(self, records: Records) -> Bools:
        """Whether each record has rows with different codes."""
        differs = (self.codes != self.codes[records.row_start[records.record_of_row]]).any(axis=1)
        return np.bincount(records.record_of_row[differs], minlength=len(records)) > 0

    def between(self, records: Records, pairs: Pairs) -> tuple[Pairs, Ints]:
        """Pairs of records as the pairs of rows that break no rule, and which pair of records each came from.

        A record is represented by its first row or, if it is mixed, by its first row with each set of codes.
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
        """Pair each row with the other record's row that has the same codes, and with the one that has most blanks.

        Listing all pairs would be quadratic.
        """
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

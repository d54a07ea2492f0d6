"""A result as pairs of rows: those that it matches, and those that it keeps apart, each with its log odds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.pairs import Answers, Pairs
from er_core.core.records import Records
from er_core.core.rules import NO_RULES, Rules
from er_core.core.truth import rows_named

SURE = 12.0  # the log odds of identical rows, and the most that any other pair is trusted
_PARTNERS = 30  # pairs listed for each row of a cluster


@dataclass(frozen=True)
class Weighted:
    """Pairs of rows, each of which stands for `weight` pairs like it."""

    pairs: Pairs
    weight: Floats
    logit: Floats

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, which: Ints | Bools | slice) -> "Weighted":
        return Weighted(self.pairs[which], self.weight[which], self.logit[which])


@dataclass(frozen=True, eq=False)
class Outcome:
    """The candidates, their log odds, the answers, and the links or clusters (`frame`) that came of them."""

    records: Records
    pairs: Pairs
    logit: Floats
    answers: Answers
    frame: pl.DataFrame
    rules: Rules = NO_RULES

    @cached_property
    def links(self) -> Pairs:
        """The sorted pairs of rows that are linked."""
        return Pairs.from_keys(np.sort(rows_named(self.records, self.frame)[0].keys))

    @cached_property
    def group(self) -> Ints:
        """For each row, a number from 0 that it shares with the rows that go where it goes: its cluster, or copies."""
        if self.records.linking:
            return self.records.record_of_row
        clusters = self.records.rows.select("id").join(self.frame, on="id", maintain_order="left")["cluster"]
        return clusters.rank("dense").to_numpy().astype(np.int32) - 1

    @cached_property
    def members(self) -> tuple[Ints, Ints]:
        """Where each group starts among the rows in the order of their groups, and those rows."""
        return np.append(0, np.cumsum(np.bincount(self.group))), np.argsort(self.group, kind="stable")

    def groups_of(self, rows: Pairs) -> Pairs:
        return Pairs.of(self.group[rows.left], self.group[rows.right])

    def holds(self, rows: Pairs) -> Bools:
        """Whether the result matches each pair of rows."""
        return self.links.find(rows) >= 0 if self.records.linking else self.group[rows.left] == self.group[rows.right]

    def logit_of(self, rows: Pairs) -> Floats:
        """The log odds of pairs of rows, or NaN for one that was no candidate."""
        at = self.pairs.find(self.records.records_of(rows))
        return np.where(at >= 0, self.logit[at], np.nan) if len(self.pairs) else np.full(len(rows), np.nan)

    def said(self, label: int) -> Pairs:
        """The sorted pairs of rows that have this label."""
        return Pairs.from_keys(np.sort(self.answers.pairs[self.answers.label == label].keys))

    @cached_property
    def matched(self) -> Weighted:
        """The links, or the pairs within clusters. One that a label or a rule joins has infinite log odds."""
        pairs, weight = (self.links, np.ones(len(self.links))) if self.records.linking else self._within_clusters()
        logit = self.logit_of(pairs).clip(-SURE, SURE)
        content, ends = self.records.content, self.records.records_of(pairs)
        logit[(content.gather(ends.left) == content.gather(ends.right)).fill_null(False).to_numpy()] = SURE
        logit[np.isin(ends.keys, self.records.records_of(self.said(1)).keys)] = SURE  # a label speaks for copies too
        # Scored or not, a pair is at least as sure as the looser of its rows is tied to the rest of their matches.
        scored, count = ~np.isnan(logit), len(self.group)
        rows, own = np.append(pairs.left[scored], pairs.right[scored]), np.tile(logit[scored], 2)
        tie = np.bincount(rows, own, count) / np.bincount(rows, minlength=count).clip(min=1)
        logit = np.fmax(logit, np.minimum(tie[pairs.left], tie[pairs.right]))
        return Weighted(
            pairs, weight, np.where((self.said(1).find(pairs) >= 0) | self.rules.join(pairs), np.inf, logit)
        )

    def apart(self, above: float = -np.inf) -> Weighted:
        """For each two groups that a candidate joins and the result does not, the best such candidate.

        It stands for every pair of rows between the two. What a label or a rule keeps apart is left out.
        """
        which = np.flatnonzero(self.logit > above)
        rows, source = self.rules.between(self.records, self.pairs[which])
        split = (self.group[rows.left] != self.group[rows.right]) & ~self.rules.join(rows)
        rows, which = rows[split], which[source[split]]
        groups = self.groups_of(rows)
        settled = self.groups_of(self.said(0)).keys
        if self.records.linking:
            settled = np.append(settled, self.groups_of(self.links).keys)
        free = np.flatnonzero(~np.isin(groups.keys, settled))
        free = free[np.argsort(-self.logit[which[free]], kind="stable")]
        best = free[np.sort(np.unique(groups.keys[free], return_index=True)[1])]
        size = np.diff(self.members[0]).astype(np.float64)
        return Weighted(rows[best], size[groups.left[best]] * size[groups.right[best]], self.logit[which[best]])

    def _within_clusters(self) -> tuple[Pairs, Floats]:
        """Each row with those after it in its cluster, or with an even sample of them where they are many."""
        start, rows = self.members
        later = start[self.group[rows] + 1] - np.arange(len(rows)) - 1
        count = later.clip(max=_PARTNERS)
        place = np.repeat(np.arange(len(rows)), count)
        nth = np.arange(len(place)) - (np.cumsum(count) - count)[place]
        jitter = np.random.default_rng(0).integers(later.clip(min=1))[place]
        step = 1 + (nth * later[place] + jitter) // count[place]
        return Pairs(rows[place].astype(np.int32), rows[place + step].astype(np.int32)), later[place] / count[place]


def count_matched(frame: pl.DataFrame) -> int:
    """How many links there are, or pairs within clusters."""
    if "cluster" not in frame.columns:
        return len(frame)
    size = frame["cluster"].unique_counts().cast(pl.Int64)
    return int((size * (size - 1) // 2).sum())

"""The user's own rows, with their entities and their links."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.core.records import Table
from er_core.core.truth import rows_named
from er_core.prepare.originals import Originals, Sources, free_name, free_names
from er_core.read.grid import distinct_names
from er_core.resolve.outcome import Outcome


@dataclass(frozen=True)
class OutputTable:
    """`sources` has, for each of the frame's columns that holds the user's values, the columns that they came from."""

    frame: pl.DataFrame
    sources: dict[str, Sources]

    @classmethod
    def of(cls, columns: Iterable[tuple[str, pl.Series, Sources | None]]) -> "OutputTable":
        """A column whose name an earlier one has gets a number."""
        given, values, sources = zip(*columns, strict=True)
        names = distinct_names(given)
        own = {name: each for name, each in zip(names, sources, strict=True) if each}
        return cls(pl.DataFrame(dict(zip(names, values, strict=True))), own)


@dataclass(frozen=True, eq=False)
class Joiner:
    """Makes the tables of the user's rows. `names` are the tables', and `entity` is by position in `records.rows`."""

    outcome: Outcome
    originals: Originals
    names: Sequence[str]
    entity: pl.Series

    def with_entities(self, table: int) -> OutputTable:
        """A table's rows and columns in their own order, and then `entity`. Ids made from content come first."""
        return self._beside(table, [])

    def lookup(self) -> OutputTable:
        """The first table as in `with_entities`, and then each row's likeliest link in every other table."""
        rows, columns, others = self.originals.rows_in_order(0), [], range(1, len(self.names))
        for other in others:
            best = self._best_links(other)
            found = pl.DataFrame({"own": rows}).join(best, on="own", how="left", maintain_order="left")
            rival, chance = (each.set(found["other"].is_not_null(), None) for each in self._best_rejected(rows, other))
            prefix = f"{self.names[other]}_" if len(others) > 1 else ""
            columns += [
                (f"{prefix}probability", found["probability"], None),
                (f"{prefix}links", found["links"].fill_null(0), None),
                *self._columns(other, found["other"]),
                (f"{prefix}best_candidate", rival, None),
                (f"{prefix}best_candidate_probability", chance, None),
            ]
        return self._beside(0, columns)

    def joined(self, one: int, other: int) -> OutputTable:
        """A row for each link between two tables, and for each row that has none, with its best rejected candidate."""
        links = self._links_between(one, other)
        parts = [links.with_columns(status=pl.lit("linked"))]
        for end, table, opposite in (("own", one, other), ("other", other, one)):
            rows = self.originals.rows_in_order(table)
            alone = rows[~np.isin(rows, links[end].to_numpy())]
            rival, chance = self._best_rejected(alone, opposite)
            part = pl.DataFrame({end: alone, "best_candidate": rival, "best_candidate_probability": chance})
            parts.append(part.with_columns(status=pl.lit(f"{self.names[table]} only")))
        found, place = pl.concat(parts, how="diagonal_relaxed"), pl.lit(pl.Series(self.originals.place))
        found = found.sort(place.gather("own"), place.gather("other"), nulls_last=True)
        return OutputTable.of(
            [
                ("entity", self.entity.gather(found["own"].fill_null(found["other"])), None),
                *((name, found[name], None) for name in ("status", "probability")),
                *self._columns(one, found["own"]),
                *self._columns(other, found["other"]),
                *((name, found[name], None) for name in ("best_candidate", "best_candidate_probability")),
            ]
        )

    def _beside(self, table: int, more: list[tuple[str, pl.Series, Sources | None]]) -> OutputTable:
        own = _own_columns(self.originals.tables[table])
        more = [("entity", self.entity.gather(self.originals.rows_in_order(table)), None), *more]
        names = free_names([name for name, _, _ in more], own)
        return OutputTable.of(
            [
                *((name, column, self._source(table, name)) for name, column in own.items()),
                *((name, column, sources) for name, (_, column, sources) in zip(names, more, strict=True)),
            ]
        )

    def _columns(self, table: int, rows: pl.Series) -> list[tuple[str, pl.Series, Sources | None]]:
        """A table's columns for these rows, each named after the table too."""
        places = pl.Series(self.originals.place).gather(rows)
        return [
            (f"{self.names[table]}_{name}", column.gather(places), self._source(table, name))
            for name, column in _own_columns(self.originals.tables[table]).items()
        ]

    def _source(self, table: int, name: str) -> Sources:
        return tuple((name,) if number == table else () for number in range(len(self.names)))

    @cached_property
    def _links(self) -> pl.DataFrame:
        """Each link both ways round, as the rows `own` and `other`."""
        links, frame = rows_named(self.outcome.records, self.outcome.frame)
        own, other = (each.astype(np.int64) for each in _both_ways(links))
        return pl.DataFrame({"own": own, "other": other, "probability": pl.concat([frame["probability"]] * 2)})

    def _links_between(self, table: int, other: int) -> pl.DataFrame:
        own_table, other_table = (self.originals.table_of[self._links[end].to_numpy()] for end in ("own", "other"))
        return self._links.filter((own_table == table) & (other_table == other))

    def _best_links(self, table: int) -> pl.DataFrame:
        """For each row of the first table that has links in this one: the likeliest, and how many `links` there are.

        Among several tables, those are the rows of its entity. One that was no candidate has no probability.
        """
        if self.outcome.records.linking:
            links = self._links_between(0, table).sort("probability", "other", descending=[True, False])
            return links.group_by("own").agg(pl.col("other", "probability").first(), links=pl.len().cast(pl.Int64))
        own, other = (self._members(number) for number in (0, table))
        best = self._ranked.filter(table=table).select("record", "probability", scored="other")
        others = other.group_by("entity").agg(some=pl.col("row").min(), links=pl.len().cast(pl.Int64))
        best = best.with_columns(entity=self.entity.gather(best["scored"])).unique(["record", "entity"], keep="first")
        found = own.join(others, on="entity").join(best, on=["record", "entity"], how="left")
        return found.select("probability", "links", own="row", other=pl.coalesce("scored", "some"))

    def _members(self, table: int) -> pl.DataFrame:
        rows = self.originals.rows_in_order(table)
        record = self.outcome.records.record_of_row[rows]
        return pl.DataFrame({"row": rows, "record": record, "entity": self.entity.gather(rows)})

    @cached_property
    def _ranked(self) -> pl.DataFrame:
        """Each `record` of the first table with the `other` rows that were its candidates, the likeliest first."""
        own, other, logit = self._candidates
        rows = self.outcome.records.row_start[other].astype(np.int64)
        columns = {"record": own, "other": rows, "table": self.originals.table_of[rows], "probability": logit}
        found = pl.DataFrame(columns).sort("probability", "other", descending=[True, False])
        return found.with_columns(probability=sigmoid(found["probability"].to_numpy()).round(4))

    @cached_property
    def _candidates(self) -> tuple[Ints, Ints, Floats]:
        """The candidates that no label or rule bars: both ways, with log odds.

        They are those of the records that lack a link or, among several tables, of all the first table's.
        """
        outcome, records = self.outcome, self.outcome.records
        wanted = records.table_of_record == 0
        if records.linking:
            alone = np.bincount(self._links["own"].to_numpy(), minlength=len(records.rows)) == 0
            wanted = np.bincount(records.record_of_row[alone], minlength=len(records)) > 0
        which = np.flatnonzero(wanted[outcome.pairs.left] | wanted[outcome.pairs.right])
        which = which[~np.isin(outcome.pairs[which].keys, records.records_of(outcome.said(0)).keys)]
        which = which[outcome.rules.allow(records.rows_of(outcome.pairs[which]))]
        return *_both_ways(outcome.pairs[which]), np.tile(outcome.logit[which].astype(np.float64), 2)

    def _best_rejected(self, rows: Ints, table: int) -> tuple[pl.Series, pl.Series]:
        """For each row that has no link in this table, the id of its likeliest candidate there, and the probability."""
        records = self.outcome.records
        own, other, logit = self._candidates
        in_table = self.originals.table_of[records.row_start[other]] == table
        own, other, logit = own[in_table], records.row_start[other[in_table]], logit[in_table]
        best, rival = np.full(len(records), -np.inf), np.full(len(records), -1)
        np.maximum.at(best, own, logit)
        np.maximum.at(rival, own, np.where(logit == best[own], other, -1))
        best, rival = best[records.record_of_row[rows]], rival[records.record_of_row[rows]]
        none = pl.Series(rival < 0)
        ids = records.rows["id"].gather(pl.Series(rival).set(none, None))
        return ids, pl.Series(sigmoid(best).round(4)).set(none, None)


def _both_ways(pairs: Pairs) -> tuple[Ints, Ints]:
    return np.append(pairs.left, pairs.right), np.append(pairs.right, pairs.left)


def _own_columns(table: Table) -> dict[str, pl.Series]:
    columns = [(column.name, column.alias("")) for column in table.values]
    columns.insert(table.id_position, (table.id_column or free_name("id", table.values.columns), table.ids))
    return dict(columns)

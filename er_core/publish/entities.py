"""Name the entities, so that each keeps its id from one result to the next and no id is ever used again."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.graph import components
from er_core.core.identity.follow import follow
from er_core.core.identity.rows import Rows, rows_of, span_of
from er_core.core.records import Records
from er_core.core.truth import rows_named

NO_CHANGES = pl.DataFrame(schema={"change": pl.String, "before": pl.Int64, "after": pl.Int64, "records": pl.Int64})


@dataclass(frozen=True)
class Entities:
    """The id of each row's entity, a table at a time. `issued` is the highest id that there has ever been.

    `version` counts the results that differed from the one before, and `changes` says how this one did. `turnover`
    is the number of rows that came or went, as a share of those that there are.
    """

    tables: tuple[Rows, ...]
    ids: tuple[Ints, ...]
    issued: int
    version: int = 1
    changes: pl.DataFrame = field(default_factory=NO_CHANGES.clone)
    turnover: float = 0.0

    def frame(self, table: int) -> pl.DataFrame:
        """`id` and `entity` for each row of the user's first or second table."""
        return pl.DataFrame({"id": self.tables[table].ids, "entity": self.ids[table]}).sort("entity", "id")


def name_entities(records: Records, result: pl.DataFrame, before: Entities | None) -> Entities:
    """Name the clusters in `result` or, if it holds links, the groups of rows that they connect."""
    sides = range(1 + records.linking)
    tables, spans = tuple(rows_of(records, side) for side in sides), [span_of(records, side) for side in sides]
    group = groups_of_rows(records, result)
    if before is None:
        return Entities(tables, tuple(group[span] for span in spans), int(group.max()))
    earlier = np.zeros(len(group), np.int64)
    for old, old_ids, new, span in zip(before.tables, before.ids, tables, spans, strict=False):
        at = follow(old, new, exclusive=True).at
        earlier[at[at >= 0] + span.start] = old_ids[at >= 0]
    entity = _inherited(earlier, group, before.issued)
    ids = tuple(entity[span] for span in spans)
    if all(map(_unchanged, before.tables, before.ids, tables, ids)):
        return replace(before, tables=tables, ids=ids)
    all_before, issued = np.concatenate(before.ids), max(before.issued, int(entity.max()))
    turnover = (len(all_before) + len(entity) - 2 * np.count_nonzero(earlier)) / len(entity)
    return Entities(tables, ids, issued, before.version + 1, _changes(all_before, earlier, entity), float(turnover))


def groups_of_rows(records: Records, result: pl.DataFrame) -> Ints:
    """For each row, a number from 1 that it shares with the rest of its entity."""
    if records.linking:
        return components(len(records.rows), rows_named(records, result)[0]).astype(np.int64) + 1
    found = records.rows.select("id").join(result, on="id", how="left", maintain_order="left")
    return found["cluster"].cast(pl.Int64).to_numpy()


def _unchanged(old: Rows, old_ids: Ints, new: Rows, new_ids: Ints) -> bool:
    """Whether the same rows have the same entities, in whatever order."""
    then, now = (pl.DataFrame([r.ids, r.hashes, pl.Series(ids)]) for r, ids in ((old, old_ids), (new, new_ids)))
    return len(then) == len(now) and (then.equals(now) or then.sort("id").equals(now.sort("id")))


def _inherited(earlier: Ints, group: Ints, issued: int) -> Ints:
    """An id goes to the group with most of its rows, and a group that could have two takes the older on a tie."""
    shares = pl.DataFrame({"entity": earlier, "group": group}).filter(earlier > 0).group_by("entity", "group").len()
    shares = shares.sort("len", "entity", "group", descending=[True, False, False])
    name = np.zeros(group.max() + 1, np.int64)
    while len(shares):
        won = shares.filter(pl.col("entity").is_first_distinct(), pl.col("group").is_first_distinct())
        name[won["group"].to_numpy()] = won["entity"].to_numpy()
        shares = shares.filter(*(~pl.col(side).is_in(won[side].implode()) for side in ("entity", "group")))
    unnamed = np.flatnonzero(name[1:] == 0) + 1
    name[unnamed] = issued + 1 + np.arange(len(unnamed))
    return name[group]


def _changes(all_before: Ints, earlier: Ints, entity: Ints) -> pl.DataFrame:
    """Rows that pass from an id that lives on are a split, and those from an id that ends are a merge."""
    moves = pl.DataFrame({"before": earlier, "after": entity}).group_by("before", "after").len("records")
    old = pl.DataFrame({"before": all_before}).group_by("before").len("records")
    before, after = pl.col("before"), pl.col("after")
    passed, lives = moves.filter(before > 0, before != after), before.is_in(moves["after"].implode())
    kinds = {
        "new": moves.filter((before.max() == 0).over("after")).drop("before"),
        "merged": passed.filter(~lives),
        "split": passed.filter(lives),
        "gone": old.filter(~before.is_in(moves["before"].implode())),
    }
    parts = (rows.sort(pl.all()).with_columns(change=pl.lit(kind)) for kind, rows in kinds.items())
    return pl.concat([NO_CHANGES, *parts], how="diagonal_relaxed")

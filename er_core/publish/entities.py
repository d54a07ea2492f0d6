"""Give the entities their ids. Each keeps its id from one result to the next, and no id passes to other records."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.graph import components
from er_core.core.record_names import own_ids
from er_core.core.records import Records
from er_core.core.truth import rows_named
from er_core.identity.rows import mixed

NO_CHANGES = pl.DataFrame(schema={"change": pl.String, "before": pl.Int64, "after": pl.Int64, "records": pl.Int64})
_NO_MEMBERS = pl.DataFrame(schema={"key": pl.UInt64, "entity": pl.Int64})
_BLOCK = 1_000_000


@dataclass(frozen=True)
class Entities:
    """The ledger key and the entity id of each row of `Records.rows`. New ids start above `issued`.

    `former` has the `key` and `entity` of records that have left an entity, or the table. `digest` names this
    assignment of ids to rows. `version` counts the results that differed from the one before, and `changes` says how
    this one did. `turnover` is the number of rows that came or went, as a share of those that there are.
    """

    keys: Ints
    ids: Ints
    issued: int
    digest: str
    version: int = 1
    former: pl.DataFrame = field(default_factory=_NO_MEMBERS.clone)
    changes: pl.DataFrame = field(default_factory=NO_CHANGES.clone)
    turnover: float = 0.0

    def frame(self, records: Records, table: int, **more: Floats) -> pl.DataFrame:
        """`id`, `entity` and any `more` columns for each row of one of the user's tables."""
        rows = records.rows.select("table", "id", entity=self.ids, **more).filter(table=table)
        rows = rows.with_columns(own_ids(rows["id"])) if records.schema.names else rows
        return rows.drop("table").sort("entity", "id")


@dataclass(frozen=True)
class History:
    """What a project knows of earlier results.

    `keys` and `contents` have, for each row of `Records.rows`, its ledger key and a hash of its content and id. `gone`
    has the keys of records that may return. `issued` and `digest` are those of the last result that git knows of,
    which is newer than `last` in a clone.
    """

    keys: Ints
    contents: Ints
    gone: Ints
    last: Entities | None
    issued: int = 0
    digest: str = ""


def name_entities(records: Records, result: pl.DataFrame, history: History | None) -> Entities:
    """Give ids to the clusters in `result` or, if it holds links, to the groups of rows that they connect."""
    group = groups_of_rows(records, result)
    if history is None:
        return Entities(np.zeros(len(group), np.uint64), group, int(group.max()), "")
    before, keys = history.last, history.keys
    issued = before.issued if before else 0
    if history.issued > issued:
        # Another copy of the project issued ids, and may have issued more since it was committed.
        issued = ((history.issued + len(group)) // _BLOCK + 2) * _BLOCK
    if before is None:
        ids = group if digest_of(history.contents, group) == history.digest else group + issued
        return Entities(keys, ids, max(issued, int(ids.max())), digest_of(history.contents, ids))

    rows = pl.DataFrame({"key": keys, "group": group})
    members = pl.DataFrame({"key": before.keys, "entity": before.ids})
    earlier = rows.join(members, on="key", how="left", maintain_order="left")["entity"].fill_null(0).to_numpy()
    ids = _inherited(earlier, group, before.former.join(rows, on="key"), issued)
    if (digest := digest_of(history.contents, ids)) == before.digest:
        return replace(before, keys=keys, ids=ids)
    now = pl.DataFrame({"key": keys, "entity": ids})
    former = pl.concat([before.former, members]).join(now, on=["key", "entity"], how="anti").unique()
    former = former.filter(pl.col("key").is_in(pl.Series(np.append(keys, history.gone)).implode())).sort(pl.all())
    turnover = (len(before.ids) + len(ids) - 2 * np.count_nonzero(earlier)) / len(ids)
    changes, issued = _changes(before.ids, earlier, ids), max(issued, int(ids.max()))
    return Entities(keys, ids, issued, digest, before.version + 1, former, changes, float(turnover))


def digest_of(contents: Ints, ids: Ints) -> str:
    """It does not depend on the order of the rows. It goes into git, so the sum is hashed to show nothing of a row."""
    return hashlib.sha256(str(mixed(contents + mixed(ids.astype(np.uint64))).sum()).encode()).hexdigest()[:16]


def groups_of_rows(records: Records, result: pl.DataFrame) -> Ints:
    """For each row, a number from 1 that it shares with the rest of its entity."""
    if records.linking:
        return components(len(records.rows), rows_named(records, result)[0]).astype(np.int64) + 1
    found = records.rows.select("id").join(result, on="id", how="left", maintain_order="left")
    return found["cluster"].cast(pl.Int64).to_numpy()


def _inherited(earlier: Ints, group: Ints, former: pl.DataFrame, issued: int) -> Ints:
    """An id goes to the group with most of its rows. A tie goes to the id that the rows had last, then to the older.

    Rows that once had an id count too, so a record that returns, or a merge that is undone, gets its id back. They
    cannot take an id away from the rows that have it now.
    """
    claims = pl.DataFrame({"entity": earlier, "group": group, "now": 1}).filter(earlier > 0)
    claims = pl.concat([claims, former.select("entity", "group", now=0)])
    claims = claims.group_by("entity", "group").agg(pl.len(), pl.col("now").sum())
    claims = claims.filter((pl.col("now") > 0) | ~pl.col("entity").is_in(pl.Series(earlier).implode()))
    claims = claims.sort("len", "now", "entity", "group", descending=[True, True, False, False])
    name = np.zeros(group.max() + 1, np.int64)
    while len(claims):
        won = claims.filter(pl.col("entity").is_first_distinct(), pl.col("group").is_first_distinct())
        name[won["group"].to_numpy()] = won["entity"].to_numpy()
        claims = claims.filter(*(~pl.col(side).is_in(won[side].implode()) for side in ("entity", "group")))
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

"""The pairs of rows that `same_if` rules join. They need not be candidates, and are few even where many rows agree."""

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Ints
from er_core.core.graph import components
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.core.rules import Rules

_MOST_LINKS = 10_000  # between the rows that share one value
_NO_PAIRS = Pairs()


def ties(records: Records, rules: Rules, denied: Pairs = _NO_PAIRS) -> Pairs:
    """Pairs that connect the rows that share a value and break no other rule, in the order in which to merge them.

    `denied` are the pairs that are labelled as different.
    """
    found: list[Ints] = [np.zeros(0, np.int64)]
    for rule in range(len(rules.same_if)):
        members = sharing(records, rules, rule)
        for frame in _links(members) if records.linking else _merges(members, np.append(denied.left, denied.right)):
            frame = frame.drop_nulls("partner")
            found.append(Pairs.of(frame["row"].to_numpy(), frame["partner"].to_numpy()).keys)
    keys = np.concatenate(found)
    pairs = Pairs.from_keys(keys[np.sort(np.unique(keys, return_index=True)[1])])
    return pairs[(pairs.left != pairs.right) & rules.allow(pairs)]


def sharing(records: Records, rules: Rules, rule: int) -> pl.DataFrame:
    """The rows that share their `key` of this `same_if` rule with another row (of the other table, when linking).

    Each has its `row`, `record`, whether it is in the `second` table, and a number for its `codes` of the other rules.
    """
    record = records.record_of_row
    codes = np.unique(rules.codes, axis=0, return_inverse=True)[1].ravel() if rules else np.zeros(len(record), int)
    rows = pl.DataFrame(
        {"key": rules.keys[:, rule], "codes": codes, "record": record, "second": record >= records.split}
    )
    shared = pl.col("second").n_unique() if records.linking else pl.len()
    return rows.with_row_index("row").filter(pl.col("key") > 0, shared.over("key") > 1).sort("key", "codes", "row")


def undecided(records: Records, rules: Rules, rows: Pairs) -> Bools:
    """Which pairs of rows the rules leave open. In one table, rows that a chain of rules joins are settled too."""
    left_open = rules.leave_open(rows)
    if rules.same_if and not records.linking:
        entity = components(len(records.rows), ties(records, rules))
        left_open &= entity[rows.left] != entity[rows.right]
    return left_open


def _links(members: pl.DataFrame) -> list[pl.DataFrame]:
    """All pairs across the tables or, where those are too many, each row with the other table's first."""
    second, found = pl.col("second"), []
    few = (second.sum().cast(pl.Int64) * (~second).sum()).over("key") <= _MOST_LINKS
    left, right = (members.filter(few, second == side) for side in (False, True))
    found.append(left.join(right.select("key", partner="row"), "key"))
    many = members.filter(~few)
    for on in (["key", "codes"], ["key"]):
        firsts = many.unique([*on, "second"], keep="first").select(*on, ~second, partner="row")
        found.append(many.join(firsts, [*on, "second"]))
    return [frame.sort("row", "partner") for frame in found]


def _merges(members: pl.DataFrame, labelled: Ints) -> list[pl.DataFrame]:
    """Each row with the first of its record, then with the first that has its codes; and those firsts with each other.

    The `labelled` rows are also chained, so that those which labels keep from the first row still find one another.
    """
    row = pl.col("row")
    firsts = members.unique(["key", "codes"], keep="first", maintain_order=True)
    return [
        members.with_columns(partner=row.first().over("key", "codes", "record")),
        members.with_columns(partner=row.first().over("key", "codes")),
        firsts.with_columns(partner=row.first().over("key")),
        firsts.with_columns(partner=row.shift().over("key")),
        members.filter(row.is_in(labelled.tolist())).with_columns(partner=row.shift().over("key")),
    ]

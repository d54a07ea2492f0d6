"""Check a table for drift from its last good version. Messages go into logs, so none quotes a value."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from er_core.core.records import Table
from er_core.params import Gates
from er_core.prepare.row_keys import counts_rows
from er_core.project.expectations import unmet
from er_core.project.history import Profile
from er_core.read.grid import unnamed

_FEW_ROWS = 10  # a table may always gain or lose so many
_FEWEST_VALUES = 30  # below this, a column's values have no usual shape
_MOST_ROWS = 100_000  # a larger table's columns are judged by a sample
_CATEGORIES = 20


@dataclass(frozen=True)
class Share:
    """A property of a value, such as being blank, whose share of a column is watched."""

    what: str
    of: pl.Expr


def drift(before: Profile, table: Table, gates: Gates, ignored: Collection[str]) -> Iterator[str]:
    """Each way in which the table departs from the profile, as Great Expectations finds it."""
    old, new = ([name for name in frame.columns if name not in ignored] for frame in (before.sample, table.values))
    columns = {"type": "expect_table_columns_to_match_set", "column_set": old, "exact_match": True}
    if unmet(pl.DataFrame(schema=dict.fromkeys(new, pl.String)), [columns]):
        yield from (f"the column {name!r} is gone" for name in old if name not in new)
        yield from (f"the column {name!r} is new" for name in new if name not in old)
    if unmet(table.ids.to_frame(), [_rows(before.rows, gates.rows)]):
        yield f"there are {len(table.ids):,} rows, and there were {before.rows:,}"
    values = table.values.sample(min(_MOST_ROWS, len(table.ids)), seed=0)
    yield from _shifts(before.sample, values, [name for name in old if name in new], gates)


def _shifts(before: pl.DataFrame, values: pl.DataFrame, names: list[str], gates: Gates) -> Iterator[str]:
    measures: dict[str, pl.Series] = {}
    entries, causes = [], {}
    for name in names:
        old, new = unnamed(before[name]), unnamed(values[name])
        for share in _shares(old):
            was, now = (column.to_frame("value").select(share.of).to_series() for column in (old, new))
            if not now.count():
                continue
            mean = int(was.sum()) / was.count()
            allowed = gates.blanks if share.what == "blank" else gates.values
            # Chance alone moves the share of a small table.
            allowed = max(allowed, 1.5 / math.sqrt(min(was.count(), now.count())))
            measures[key := str(len(measures))] = now.cast(pl.Float32)
            causes[key] = name, f"{now.sum() / now.count():.0%} of the values are {share.what}, and {mean:.0%} were"
            limits = {"min_value": -1 if share.what == "blank" else mean - allowed, "max_value": mean + allowed}
            entries.append({"type": "expect_column_mean_to_be_between", "column": key, **limits})
    failed = {result.expectation_config.kwargs["column"] for result in unmet(pl.DataFrame(measures), entries)}
    yield from (f"in the column {name!r}, {cause}" for key, (name, cause) in causes.items() if key in failed)


def _rows(before: int, change: float) -> dict[str, Any]:
    """The row count may shrink by that share, or grow by the inverse factor."""
    least, most = before * (1 - change), before / max(1 - change, 1e-9)
    limits = {"min_value": int(min(least, before - _FEW_ROWS)), "max_value": int(max(most, before + _FEW_ROWS))}
    return {"type": "expect_table_row_count_to_be_between", **limits}


def _shares(old: pl.Series) -> Iterator[Share]:
    value, filled = pl.col("value"), old.drop_nulls()
    yield Share("blank", value.is_null())
    if len(filled) < _FEWEST_VALUES:
        return
    yield Share("written with a digit", value.str.contains(r"\d"))
    yield Share("written with a letter", value.str.contains(r"\p{L}"))
    length = filled.str.len_chars().sort()
    short, long = length[len(length) // 20], length[-1 - len(length) // 20]
    yield Share(f"{short} to {long} characters long", value.str.len_chars().is_between(short, long))
    # One value throughout, or dates, may be the time of the export, which moves on by itself.
    distinct = filled.n_unique()
    if distinct == 1 or filled.str.contains(r"\d[-/.:]\d+[-/.:]\d").all():
        return
    if distinct <= min(_CATEGORIES, len(filled) // 10):
        yield Share("among the few that it had", value.is_in(filled.unique().implode()))
    numbers = filled.cast(pl.Float64, strict=False).drop_nulls().drop_nans().sort()
    if 2 * len(numbers) > len(filled) and not counts_rows(filled):
        yield Share("above its old median", value.cast(pl.Float64, strict=False) > numbers[len(numbers) // 2])
    commonest = pl.when(value.is_not_null()).then(value == value.drop_nulls().mode().min())
    yield Share("one and the same", commonest)

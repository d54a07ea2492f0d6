"""Check a table for drift from its last good version. Messages go into logs, so none quotes a value."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from er_core.core.records import Table
from er_core.params import Gates
from er_core.prepare.row_keys import counts_rows
from er_core.project.history import Profile
from er_core.project.validator import meets
from er_core.read.grid import unnamed

_FEW_ROWS = 10  # a table may always gain or lose so many
_FEWEST_VALUES = 30  # below this, a column's values have no usual shape
_MOST_ROWS = 100_000  # a larger table's columns are judged by a sample
_CATEGORIES = 20
_SAMPLING_ERROR = 0.05


@dataclass(frozen=True)
class Share:
    """A property of a value, such as being blank, whose share of a column is watched."""

    what: str
    of: pl.Expr


@dataclass(frozen=True)
class Drift:
    """One departure from a profile. A lower `rank` is likelier to be the cause of the others."""

    rank: int
    what: str


_COLUMNS, _ROWS, _BLANKS, _VALUES = range(4)


def drift(before: Profile, table: Table, gates: Gates, watched: Collection[str]) -> list[Drift]:
    """Each way in which the table's rows and its `watched` columns depart from the profile, likeliest cause first."""
    old, new = ([name for name in frame.columns if name in watched] for frame in (before.sample, table.values))
    found, rows = [], len(table.ids)
    columns = {"type": "expect_table_columns_to_match_set", "column_set": old, "exact_match": True}
    if not all(meets(pl.DataFrame(schema=dict.fromkeys(new, pl.String)), [columns])):
        found += [Drift(_COLUMNS, f"the column {name!r} is gone") for name in old if name not in new]
        found += [Drift(_COLUMNS, f"the column {name!r} is new") for name in new if name not in old]
    values = table.values.sample(min(_MOST_ROWS, rows), seed=0)
    shifts = list(_shifts(before.sample, values, [name for name in old if name in new], gates))
    too_many = not all(meets(table.ids.to_frame(), [_rows(before.rows, gates.rows)]))
    # Rows that came or went can move a column's share by as much as this, and so may be behind a shift of that size.
    explained = any(size - _SAMPLING_ERROR <= abs(rows - before.rows) / rows for size, _ in shifts)
    if too_many or (explained and rows != before.rows):
        change = f"{abs(rows / before.rows - 1):.1%} {'more' if rows > before.rows else 'fewer'}"
        cause = ". That is the likeliest cause of the rest" * explained
        found.append(Drift(_ROWS, f"there are {rows:,} rows, and there were {before.rows:,} ({change}){cause}"))
    return sorted([*found, *(each for _, each in shifts)], key=lambda each: each.rank)


def _shifts(
    before: pl.DataFrame, values: pl.DataFrame, names: list[str], gates: Gates
) -> Iterator[tuple[float, Drift]]:
    """Each share of a column that has moved too far, with how far. The largest come first."""
    measures: dict[str, pl.Series] = {}
    entries, shifts = [], []
    for name in names:
        old, new = unnamed(before[name]), unnamed(values[name])
        for share in _shares(old):
            was, now = (column.to_frame("value").select(share.of).to_series() for column in (old, new))
            if not now.count():
                continue
            mean, found, blank = int(was.sum()) / was.count(), int(now.sum()) / now.count(), share.what == "blank"
            # Chance alone moves the share of a small table.
            allowed = max(gates.blanks if blank else gates.values, 1.5 / math.sqrt(min(was.count(), now.count())))
            measures[key := str(len(measures))] = now.cast(pl.Float32)
            what = f"in the column {name!r}, {found:.0%} of the values are {share.what}, and {mean:.0%} were"
            shifts.append((abs(found - mean), Drift(_BLANKS if blank else _VALUES, what)))
            limits = {"min_value": -1 if blank else mean - allowed, "max_value": mean + allowed}
            entries.append({"type": "expect_column_mean_to_be_between", "column": key, **limits})
    failed = (shift for shift, met in zip(shifts, meets(pl.DataFrame(measures), entries), strict=True) if not met)
    yield from sorted(failed, key=lambda shift: -shift[0])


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

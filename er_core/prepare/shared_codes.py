"""Columns that hold the same codes, however those are spaced: `N19GU` and `N1 9GU` share no word."""

from collections.abc import Iterator, Mapping

import polars as pl

from er_core.prepare.columns import Column

_CODE_END, _SHORTEST_CODE = 9, 5  # the characters of a code that are compared: a phone number may have a prefix
_SAME_CODES, _FEWEST_CODES = 0.05, 5  # the share and number of its codes that a column has in common with its partner
_SAMPLE = 2000
_MOST_HOLDERS = 3  # columns of one table that may have a code, for it to tell them apart


def codes_in(values: pl.Series) -> pl.Series:
    """The ends of the distinct short values that have a digit, without spaces, marks or case."""
    short = values.filter((values.str.len_bytes() <= 24) & values.str.contains("[0-9]"))
    codes = short.str.replace_all(r"[\W_]", "").str.to_lowercase().str.tail(_CODE_END)
    return codes.filter(codes.str.len_chars() >= _SHORTEST_CODE).unique()


def sampled_codes(column: Column) -> pl.Series:
    return codes_in(column.sample(_SAMPLE))


def enough_in_common(codes: int) -> float:
    """How many of so many sampled codes a column's partner must have."""
    return max(_FEWEST_CODES, _SAME_CODES * codes)


def with_same_codes(left: Mapping[int, Column], right: Mapping[int, Column]) -> Iterator[tuple[int, int]]:
    """Pairs of these columns, each column in at most one."""
    sampled = {at: codes for at, column in left.items() if len(codes := sampled_codes(column)) >= _FEWEST_CODES}
    if not sampled or not right:
        return
    sides = [
        pl.concat(codes.to_frame("code").with_columns(column=pl.lit(at)) for at, codes in side.items())
        for side in (sampled, {at: codes_in(column.values) for at, column in right.items()})
    ]
    ours, theirs = (side.filter(pl.len().over("code") <= _MOST_HOLDERS) for side in sides)
    counts = ours.join(theirs, "code").group_by("column", "column_right").len()
    taken: tuple[set[int], set[int]] = set(), set()
    for one, other, count in counts.sort(-pl.col("len").cast(pl.Int64), "column", "column_right").rows():
        if count >= enough_in_common(len(sampled[one])) and one not in taken[0] and other not in taken[1]:
            taken[0].add(one)
            taken[1].add(other)
            yield one, other

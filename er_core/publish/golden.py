"""One record for each entity, made of the best value under each heading. Ties go by content, never by row order."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from er_core.core.records import Table
from er_core.errors import UserError
from er_core.prepare import prepare
from er_core.prepare.originals import Heading, Originals, free_name

_VALUE, _ORDER = pl.col("value"), pl.col("order")
# What each rule prefers, the greatest first. After it, the commoner value wins, and then the longer.
_PREFERS = {
    "common": pl.col("filled"),
    "longest": _VALUE.str.len_chars(),
    "shortest": -_VALUE.str.len_chars().cast(pl.Int64),
    "max": _ORDER,
    "min": -_ORDER,
    "left": -pl.col("table"),
    "right": pl.col("table"),
    "latest": _ORDER,
}
RULES = "common, longest, shortest, max, min, left, right, all or latest:COLUMN"


def golden(originals: Originals, entity: pl.Series, rules: Mapping[str, str]) -> pl.DataFrame:
    """`entity`, how many `records` it has, and its values. `rules` are by column, with `*` for all the others."""
    chosen = {heading: _rule(originals, heading, rules.get("*", "common")) for heading in originals.headings}
    for column in sorted(rules.keys() - {"*"}):
        heading = _heading(originals, column)
        chosen[heading] = _rule(originals, heading, rules[column])
    rows = np.concatenate([originals.rows_in_order(table) for table in range(len(originals.tables))])
    number = entity.gather(rows).rank("dense").to_numpy() - 1
    _, first, size = np.unique(number, return_index=True, return_counts=True)
    shared = np.flatnonzero(size[number] > 1)
    contested = pl.DataFrame({"number": number[shared], "table": originals.table_of[rows[shared]]})
    records = originals.records.record_of_row[rows[shared]]

    values, contests = {}, []
    for heading in _in_users_order(originals):
        values[heading] = _values(originals, heading)
        rule, by = chosen[heading]
        read = originals.records.text[heading.field] if heading.field else None
        filled = _VALUE.str.contains(r"\S") if read is None else read.is_not_null().gather(records)
        entries = contested.with_columns(value=values[heading][shared]).with_columns(filled=filled)
        entries = entries.with_columns(
            whole=pl.Series([len(names) == 1 for names in heading.columns])[entries["table"]]
        )
        if rule in ("max", "min", "latest"):
            entries = entries.with_columns(order=_order(originals, by, rows)[shared])
        contests.append(_best(entries.lazy().filter(_VALUE.str.contains(r"\S")), rule))

    columns: dict[str, pl.Series] = {}
    # A few at a time, since the time of `collect_all` grows with the square of its queries.
    winners = (best for start in range(0, len(contests), 32) for best in pl.collect_all(contests[start : start + 32]))
    for (heading, value), best in zip(values.items(), winners, strict=True):
        # An entity with no winner is one row, or all blank, and keeps its first row's value.
        source = first.copy()
        source[best["number"].to_numpy()] = len(value) + np.arange(len(best))
        columns[free_name(heading.name, list(columns))] = pl.concat([value, best["value"].alias("")]).gather(source)
    ours = {"entity": entity.gather(rows[first]), "records": pl.Series(size)}
    return pl.DataFrame({free_name(name, list(columns)): column for name, column in ours.items()} | columns)


def _best(entries: pl.LazyFrame, rule: str) -> pl.LazyFrame:
    """A placeholder such as N/A, which is not `filled`, wins only where there is nothing else.

    A value that somebody wrote `whole` comes before one that we joined from several columns, unless the rule decides.
    """
    if rule == "all":
        return entries.filter("filled").group_by("number").agg(_VALUE.unique().sort().str.join(" | "))
    tally = entries.group_by("number", "value").agg(
        pl.col("filled", "whole").max(), pl.len(), merit=_PREFERS[rule].max()
    )
    filled, usual = (
        pl.col("filled").cast(pl.Int64) * 2**60,
        pl.col("whole").cast(pl.Int64) * 2**59 + pl.col("len").cast(pl.Int64) * 2**30 + _VALUE.str.len_chars(),
    )
    for merit in [filled + usual] if rule == "common" else [filled, pl.col("merit"), usual]:
        tally = tally.filter(merit.eq_missing(merit.max().over("number")))
    return tally.group_by("number").agg(_VALUE.max())


def _in_users_order(originals: Originals) -> list[Heading]:
    first = originals.tables[0].values.columns
    return sorted(originals.headings, key=lambda h: min(map(first.index, h.columns[0]), default=len(first)))


def _values(originals: Originals, heading: Heading) -> pl.Series:
    return pl.concat([originals.under(heading, table).alias("") for table in range(len(originals.tables))])


def _order(originals: Originals, heading: Heading, rows: np.ndarray) -> pl.Series:
    """Numbers and dates by their size, and any other value by its place in the alphabet."""
    records, values = originals.records, _values(originals, heading)
    if heading.field is None:  # a column that is no evidence, such as a time of update, has not been typed
        table = Table(heading.name, pl.int_range(len(values), eager=True).cast(pl.String), values.to_frame("value"))
        originals = Originals(prepare([table]), [table])
        records, rows, heading = originals.records, originals.rows_in_order(0), originals.headings[0]
    place = records.text.columns.index(heading.field or "")
    if records.schema.fields[place].kind == "text":
        return values.rank("dense").cast(pl.Float64)
    size = pl.Series(records.numbers[records.record_of_row[rows], place]).fill_nan(None)
    # Dates are read to the day, and the text tells apart the times within one.
    return (
        pl.select(pl.struct(size=size, text=values).rank("dense").cast(pl.Float64))
        .to_series()
        .set(size.is_null(), None)
    )


def _rule(originals: Originals, heading: Heading, rule: str) -> tuple[str, Heading]:
    """The rule's name, and the heading whose order it goes by."""
    name, _, by = rule.partition(":")
    if name not in (*_PREFERS, "all") or bool(by) != (name == "latest"):
        raise UserError(f"export.golden: {rule!r} is no rule for {heading.name!r}. Choose {RULES}.")
    return name, _heading(originals, by) if by else heading


def _heading(originals: Originals, column: str) -> Heading:
    for heading in originals.headings:
        if column == heading.name or any(column in names for names in heading.columns):
            return heading
    names = ", ".join(heading.name for heading in originals.headings)
    raise UserError(f"export.golden: there is no column {column!r}. Choose from {names}.")

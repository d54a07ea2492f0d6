"""The columns of the golden table, each with what every row says in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Ints
from er_core.core.records import Kind
from er_core.errors import UserError
from er_core.prepare.blanks import without_placeholders
from er_core.prepare.columns import joined
from er_core.prepare.kinds import detect
from er_core.prepare.originals import Heading, Originals, Sources, free_names
from er_core.publish.golden.date_formats import one_date_format
from er_core.publish.golden.number_marks import one_number_format

_SAMPLE = 1000
_BY_CHANCE = 0.05  # the share of their values that two unrelated columns may have in common


@dataclass(frozen=True, eq=False)
class GoldenColumn:
    """A field, one column of a field whose columns correspond across the tables, or a column that is no evidence."""

    name: str
    sources: Sources
    heading: Heading


@dataclass(frozen=True, eq=False)
class Cells:
    """A column's value in each row of `Records.rows`, in one format.

    `keys` are equal for values that differ only in spelling, such as case, and are 0 for a blank or a placeholder.
    """

    values: pl.Series
    keys: Ints
    kind: Kind

    @cached_property
    def filled(self) -> Bools:
        return self.keys != 0

    def sample(self, rows: Ints) -> pl.Series:
        """The first values in these rows that are not blank."""
        return self.values.gather(rows[self.filled[rows]][:_SAMPLE]).str.strip_chars()


def golden_columns(originals: Originals) -> list[GoldenColumn]:
    """In the order of the user's columns."""
    found = []
    kinds: dict[str | None, Kind] = {field.name: field.kind for field in originals.records.schema.fields}
    for heading in originals.headings:
        counts = {len(names) for names in heading.columns if names}
        stacked = len(heading.columns) == 1 and kinds.get(heading.field) != "position"
        if len(counts) == 1 and max(counts) > 1 and not stacked:
            found += [(next(filter(None, part))[0], part, heading) for part in _parts(originals, heading)]
        else:
            found.append((heading.name, heading.columns, heading))
    found.sort(key=lambda column: originals.first_place(column[1]))
    names = free_names([name for name, _, _ in found])
    return [GoldenColumn(name, sources, heading) for name, (_, sources, heading) in zip(names, found, strict=True)]


def columns_named(columns: Sequence[GoldenColumn], name: str, setting: str) -> list[GoldenColumn]:
    """The column that has this name in the golden table or in one of the user's, or all the parts of a field."""
    found = (
        [column for column in columns if column.name == name]
        or [column for column in columns if column.heading.name == name]
        or [column for column in columns if any(name in names for names in column.sources)][:1]
    )
    if not found:
        raise UserError(f"{setting}: there is no column {name!r}. Choose from {', '.join(c.name for c in columns)}.")
    return found


def cells_of(originals: Originals, column: GoldenColumn, types: Mapping[str, str], standard: bool) -> Cells:
    """`types` are those that the user stated. `standard` asks for ISO dates and plain numbers, whatever is usual."""
    tables = [table for table, names in enumerate(column.sources) if names]
    written = [
        joined([table.values[name].alias("") for name in names], len(table.ids))
        for table, names in zip(originals.tables, column.sources, strict=True)
    ]
    records = originals.records
    field = column.heading.field if column.sources == column.heading.columns else None
    if field:
        kind, style = next((each.kind, each.style) for each in records.schema.fields if each.name == field)
    else:
        kind, style = _kind_of(originals, column, written, types)
    if rewrite := {"date": one_date_format, "number": one_number_format}.get(kind):
        for table, values in zip(tables, rewrite([written[table] for table in tables], style, standard), strict=True):
            written[table] = values
    values = originals.by_row(written)
    if field:
        return Cells(values, _keys(records.text[field])[records.record_of_row], kind)
    [text] = without_placeholders([(values.str.strip_chars().replace("", None), np.ones(len(values), int))])
    return Cells(values, _keys(text.str.to_lowercase()), kind)


def _keys(text: pl.Series) -> Ints:
    return (text.hash().to_numpy() | 1) * text.is_not_null().to_numpy()


def _kind_of(
    originals: Originals, column: GoldenColumn, written: Sequence[pl.Series], types: Mapping[str, str]
) -> tuple[Kind, str]:
    """That of a column which the matcher did not type, such as a time of update."""
    if stated := [types[name] for names in column.sources for name in names if name in types]:
        kind, _, style = stated[0].partition(":")
        return cast(Kind, kind), style
    samples = []
    for table, values in enumerate(written):
        sample = values.gather(originals.place[originals.samples[table]]).drop_nulls().head(_SAMPLE)
        samples += without_placeholders([(sample.str.strip_chars(), np.ones(len(sample), int))])
    samples = [sample.drop_nulls() for sample in samples if sample.count()]
    return detect(*samples) if samples else ("text", "")


def _parts(originals: Originals, heading: Heading) -> list[Sources]:
    """Pair each table's columns with the first's by the values that they share, or else in the order given."""
    values = [
        [table.values[name].alias("").str.to_lowercase().drop_nulls().unique() for name in names]
        for table, names in zip(originals.tables, heading.columns, strict=True)
    ]
    first, ordered = next(filter(None, values)), []
    for names, own in zip(heading.columns, values, strict=True):
        if names and own is not first:
            from scipy.optimize import linear_sum_assignment

            shared = np.array([[part.is_in(other.implode()).sum() for other in own] for part in first])
            in_order = np.eye(len(own)) * _BY_CHANCE * min(map(len, (*first, *own)))
            names = tuple(names[n] for n in linear_sum_assignment(shared + in_order, maximize=True)[1])
        ordered.append(names)
    return [tuple(names[part : part + 1] for names in ordered) for part in range(len(first))]

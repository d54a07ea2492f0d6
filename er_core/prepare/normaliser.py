"""Normalise new rows as a project's tables were. A whole column settles what one value cannot, such as 01/02/2003."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from er_core.core.arrays import Floats
from er_core.core.records import Field, Synonyms, Table
from er_core.prepare.blanks import AMBIGUOUS, NEVER_A_VALUE, never_values, without_placeholders
from er_core.prepare.columns import Column, encode, joined, merged
from er_core.prepare.synonyms import normalise_with

# A value that has two readings, and the style that each of its numbers stands for.
_TWO_WAYS: dict[str, tuple[str, dict[float, str]]] = {
    "date": ("01/02/2003", {12084: "dmy", 12054: "mdy"}),
    "number": ("1.250", {1.25: "point", 1250: "comma"}),
}
# The values whose reading depends on the tables' own: times of day, currencies, and the order of a position's axes.
_NEEDS_EXAMPLES = {"date": ":", "number": r"[^-+0-9., ]", "position": ""}
_EXAMPLES = 15


@dataclass(frozen=True)
class Habits:
    """How one table writes a field: the style of its dates or numbers, and a few of its values."""

    style: str
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Read:
    """One field of some new rows: its columns, those joined as they were `written`, and their normalised value."""

    parts: list[pl.Series]
    written: pl.Series
    text: pl.Series
    numbers: Floats


@dataclass(frozen=True)
class Normaliser:
    """`habits` is by field and table. `blanks` has, for each column, the further values that are placeholders in it."""

    fields: tuple[Field, ...]
    habits: tuple[tuple[Habits, ...], ...]
    blanks: dict[str, tuple[str, ...]]
    synonyms: Synonyms

    @classmethod
    def of(cls, fields: Sequence[Field], samples: Sequence[Table], synonyms: Synonyms) -> Self:
        """From a sample of each table's rows."""
        used = [{name for field in fields for name in field.columns[number]} for number in range(len(samples))]
        tables = [encode(sample, names) for sample, names in zip(samples, used, strict=True)]
        blanks = {
            name: _placeholders(sample.values[name], column)
            for sample, table in zip(samples, tables, strict=True)
            for name, column in table.items()
        }
        habits = []
        for field in fields:
            if field.kind == "text":
                habits.append((Habits(field.style, ()),) * len(tables))
                continue
            sides = zip(field.columns, tables, samples, strict=True)
            columns = [merged([table[name] for name in names], len(sample.ids)) for names, table, sample in sides]
            own, stock = _habits(field, columns)
            habits.append(own)
            for names, values in zip(field.columns, stock, strict=True):
                blanks |= {name: blanks[name] | values for name in names if len(names) == 1}
        return cls(tuple(fields), tuple(habits), {n: tuple(sorted(blanks[n])) for n in sorted(blanks)}, synonyms)

    def read(self, cells: Mapping[str, pl.Series], table: int, height: int) -> list[Read]:
        """Each field of rows with some of the tables' columns. Those of this `table` come before any other's."""
        cells = self._without_placeholders({name: cells[name] for name in cells if name in self.blanks}, height)
        sources = [self._source(field, cells, table) for field in self.fields]
        blank = pl.Series([None] * height, dtype=pl.String)
        parts = [[cells.get(n, blank) for n in f.columns[at]] for f, at in zip(self.fields, sources, strict=True)]
        written = [joined(own, height) for own in parts]
        # Each call of polars costs more than a few values do, so all the texts of one style are normalised together.
        together: dict[object, list[int]] = {}
        for place, field in enumerate(self.fields):
            if written[place].null_count() < height:
                together.setdefault(field.style if field.kind == "text" else place, []).append(place)
        text, numbers = list(written), [np.full(height, np.nan)] * len(written)
        for places in together.values():
            values = _stacked([written[place] for place in places])
            all_text, all_numbers = self._normalised(places[0], sources[places[0]], values)
            for start, place in zip(range(0, len(values), height), places, strict=True):
                text[place], numbers[place] = all_text.slice(start, height), all_numbers[start : start + height]
        return list(map(Read, parts, written, text, numbers))

    def _source(self, field: Field, cells: Mapping[str, pl.Series], table: int) -> int:
        """The table under whose names the field is given. A name of the rows' own table means what it does there."""
        if any(name in cells for name in field.columns[table]):
            return table
        given = [sum(name in cells and name not in self._names[table] for name in names) for names in field.columns]
        return given.index(max(given)) if any(given) else table

    @cached_property
    def _names(self) -> list[set[str]]:
        tables = range(len(self.fields[0].columns))
        return [{name for field in self.fields for name in field.columns[table]} for table in tables]

    @cached_property
    def _any_blank(self) -> str:
        words = sorted({pl.escape_regex(word) for own in self.blanks.values() for word in own})
        return f"^(?:{'|'.join([NEVER_A_VALUE, *words])}|)$"

    def _without_placeholders(self, cells: Mapping[str, pl.Series], height: int) -> dict[str, pl.Series]:
        if not cells:
            return {}
        values = _stacked(list(cells.values())).str.strip_chars()
        found = {name: values.slice(place * height, height) for place, name in enumerate(cells)}
        for place in np.unique(np.flatnonzero(values.str.contains(self._any_blank).to_list()) // height):
            own = found[name := list(cells)[place]]
            found[name] = own.set(never_values(own) | own.is_in([*self.blanks[name], ""]).fill_null(False), None)
        return found

    def _normalised(self, place: int, table: int, values: pl.Series) -> tuple[pl.Series, Floats]:
        field, habits, columns = self.fields[place], self.habits[place], [values]
        if field.kind in _NEEDS_EXAMPLES and values.str.contains(_NEEDS_EXAMPLES[field.kind]).any():
            copies = 1 + len(values) // _EXAMPLES  # enough to outnumber the new values
            columns[:0] = [pl.Series(own.examples * copies) for own in habits if own.examples]
        unseen = [np.zeros(len(column), int) for column in columns]  # so that no value is common enough to be a blank
        return normalise_with(self.synonyms, columns, unseen, field.kind, habits[table].style)[-1]


def _stacked(columns: Sequence[pl.Series]) -> pl.Series:
    stacked = columns[0].alias("")
    for column in columns[1:]:
        stacked.append(column)
    return stacked.rechunk()


def _placeholders(written: pl.Series, column: Column) -> set[str]:
    """The words such as `Nan` that are blanks in this column, or would be."""
    words = pl.Series(list(AMBIGUOUS))
    [cleaned] = without_placeholders([(pl.concat([words, column.values]), np.pad(column.counts, (len(words), 0)))])
    were = written.alias("").filter(column.cells().is_null()).str.strip_chars()
    return {*words.filter(cleaned.head(len(words)).is_null() | words.is_in(were.implode()))}


def _habits(field: Field, columns: Sequence[Column]) -> tuple[tuple[Habits, ...], list[set[str]]]:
    """Those of each table, and its values that count as blanks, such as a stock date."""
    ambiguous, styles = _TWO_WAYS.get(field.kind, (None, {}))
    values = [pl.concat([column.values.alias(""), pl.Series([ambiguous], dtype=pl.String)]) for column in columns]
    read = normalise_with((), values, [np.pad(c.counts, (0, 1)) for c in columns], field.kind, field.style)
    habits, blanks = [], []
    for column, (text, numbers) in zip(columns, read, strict=True):
        readable = np.flatnonzero(~np.isnan(numbers[:-1]))
        examples = column.values.gather(readable[np.argsort(column.hashes[readable])[:_EXAMPLES]])
        habits.append(Habits(styles.get(np.floor(4 * numbers[-1]) / 4, field.style), tuple(examples)))
        blanks.append({*column.values.filter(text.head(-1).is_null() & (field.kind == "date")).drop_nulls()})
    return tuple(habits), blanks

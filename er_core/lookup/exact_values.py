"""What a new row's values decide without a score: that it is identical to a known one, and what the rules say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Bytes, Floats, Ints, spans
from er_core.core.pairs import Pairs
from er_core.core.records import Field, Table
from er_core.core.rules import ANY, NONE, Rule, Rules
from er_core.prepare.columns import Column, encode, value_hashes
from er_core.prepare.corpus import as_lines
from er_core.prepare.normaliser import Normaliser, Read
from er_core.prepare.originals import Originals
from er_core.prepare.row_hashing import ordered_hash
from er_core.prepare.rule_codes import same_if_values, ungrouped
from er_core.prepare.schema import field_of


@dataclass(frozen=True)
class ByHash:
    """Numbers that are filed under hashes. Nothing is under 0, which is a blank."""

    hashes: Ints
    numbers: Ints

    @classmethod
    def of(cls, hashes: Ints, numbers: Ints) -> Self:
        filed = pl.DataFrame({"hash": hashes, "number": numbers}).filter(hashes != 0).sort("hash", "number")
        return cls(filed["hash"].to_numpy(), filed["number"].to_numpy().astype(np.int32))

    def find(self, hashes: Ints) -> tuple[Ints, Ints]:
        """All that is under these hashes: which hash, and the number."""
        which, place = spans(self.hashes.searchsorted(hashes), self.hashes.searchsorted(hashes, "right"))
        return which, self.numbers[place]


@dataclass(frozen=True)
class NewRows:
    """Normalised. `content` is as in `Records`. `codes` and `keys` are as in `Rules`, but are hashes of the values."""

    lines: Bytes
    numbers: Floats
    content: Ints
    codes: Ints
    keys: Ints


@dataclass(frozen=True)
class RuleReader:
    """The rules, and the normaliser of the values that they compare."""

    apart: tuple[Rule, ...]
    same_if: tuple[Rule, ...]
    normaliser: Normaliser

    def read(self, cells: Mapping[str, pl.Series], table: int, height: int) -> tuple[Ints, Ints]:
        """Each row's `codes` and `keys`. A table that has no column for a rule is not bound by it."""
        codes, keys = np.empty((height, len(self.apart)), np.int64), np.empty((height, len(self.same_if)), np.uint64)
        if not self.normaliser.fields:
            return codes, keys
        read = zip(self.normaliser.fields, self.normaliser.read(cells, table, height), strict=True)
        values = {f.columns: (own, ungrouped(own.text) if f.kind == "text" else own.text) for f, own in read}
        for at, rule in enumerate(self.apart):
            hashes = (value_hashes(values[rule.columns][1]) >> 1).view(np.int64)
            codes[:, at] = np.where(hashes, hashes, NONE if rule.kind == "must_agree" and rule.columns[table] else ANY)
        for at, rule in enumerate(self.same_if):
            parts = [same_if_values(_whole(values[part][0]), values[part][1]) for part in rule.parts]
            keys[:, at] = value_hashes(pl.select(pl.concat_str(parts, separator="\t")).to_series())
        return codes, keys


@dataclass(frozen=True)
class ExactValues:
    """`columns` has each table's. `codes` has each entity's, as a cluster's are. `sharing` is for each `same_if`."""

    columns: tuple[tuple[str, ...], ...]
    id_columns: tuple[str, ...]
    normaliser: Normaliser
    records: ByHash
    rules: RuleReader
    codes: Ints
    sharing: tuple[ByHash, ...]

    @classmethod
    def of(cls, originals: Originals, rules: Rules, types: Mapping[str, str], entity: Ints) -> Self:
        """`entity` is each row's, numbered from 0."""
        records, tables, schema = originals.records, originals.tables, originals.records.schema
        places = [originals.place[rows] for rows in originals.samples]
        samples = [replace(t, ids=t.ids[own], values=t.values[own]) for t, own in zip(tables, places, strict=True)]
        groups = [*(rule.columns for rule in rules.stated), *(part for rule in rules.same_if for part in rule.parts)]
        fields = [_field(group, schema.fields, samples, types) for group in dict.fromkeys(groups)]
        reader = RuleReader(rules.stated, rules.same_if, Normaliser.of(fields, samples, schema.synonyms))
        codes, keys = (
            np.empty((len(entity), len(rules.stated)), np.int64),
            np.empty((len(entity), len(rules.same_if)), np.uint64),
        )
        for number, table in enumerate(tables if fields else ()):
            rows = originals.rows_in_order(number)
            cells = {name: table.values[name] for field in fields for name in field.columns[number]}
            codes[rows], keys[rows] = reader.read(cells, number, len(rows))
        return cls(
            tuple((*filter(None, [table.id_column]), *sorted(table.values.columns)) for table in tables),
            tuple(table.id_column for table in tables if table.id_column),
            Normaliser.of(schema.fields, samples, schema.synonyms),
            ByHash.of(records.content.fill_null(0).to_numpy(), np.arange(len(records))),
            reader,
            _codes_of_entities(codes, entity),
            tuple(_first_of_each_entity(own, entity) for own in keys.T),
        )

    def read(self, cells: Mapping[str, pl.Series]) -> NewRows:
        """Rows with some of the tables' columns. They are read as rows of the table that has most of those."""
        table = int(np.argmax([len(cells.keys() & names) for names in self.columns]))
        fields = self.normaliser.read(cells, table, len(next(iter(cells.values()))))
        text = pl.DataFrame({str(place): field.text for place, field in enumerate(fields)})
        hashes = value_hashes(pl.concat([field.written for field in fields], rechunk=True)).reshape(len(fields), -1)
        for own, field in zip(hashes, fields, strict=True):
            if field.text.null_count() > field.written.null_count():
                own *= field.text.is_not_null().to_numpy()
        every = np.arange(text.height)
        content = ordered_hash((Column(f.text, own, every) for f, own in zip(fields, hashes, strict=True)), len(every))
        lines = np.frombuffer("".join(as_lines(text).to_list()).encode(), np.uint8)
        numbers = np.column_stack([field.numbers for field in fields])
        return NewRows(lines, numbers, content, *self.rules.read(cells, table, text.height))

    def allow(self, codes: Ints, entities: Ints) -> Bools:
        """Whether a row with each of these codes may join each of these entities."""
        count = len(entities)
        both = Rules(self.rules.apart, np.concatenate([codes, self.codes[entities]]))
        return both.allow(Pairs(np.arange(count), np.arange(count, 2 * count)))

    @cached_property
    def names(self) -> set[str]:
        return {name for names in self.columns for name in names}

    @cached_property
    def plain_names(self) -> dict[str, str]:
        """Each column, by its name without case or outer spaces."""
        return {name.strip().casefold(): name for name in sorted(self.names)}

    @cached_property
    def used(self) -> set[str]:
        """The columns that play a part."""
        return {*self.normaliser.blanks, *self.rules.normaliser.blanks}


def _field(
    group: tuple[tuple[str, ...], ...], fields: Sequence[Field], samples: Sequence[Table], types: Mapping[str, str]
) -> Field:
    known = next((field for field in fields if field.columns == group), None)
    return known or field_of(group, list(map(encode, samples, group)), types)


def _whole(read: Read) -> pl.Series:
    """The value as it was written, or null if any of its columns is blank."""
    return pl.select(pl.concat_str(read.parts, separator=" ")).to_series() if len(read.parts) > 1 else read.written


def _codes_of_entities(codes: Ints, entity: Ints) -> Ints:
    """The one code that an entity's rows have besides `ANY`, or `NONE` where labels have joined several."""
    found = np.full((entity.max() + 1, codes.shape[1]), ANY, np.int64)
    for own, column in zip(found.T, codes.T, strict=True):
        filled = column != ANY
        own[entity[filled]] = column[filled]
        own[entity[filled & (own[entity] != column)]] = NONE
    return found


def _first_of_each_entity(keys: Ints, entity: Ints) -> ByHash:
    first = pl.DataFrame({"key": keys, "entity": entity}).select(pl.struct(pl.all()).is_first_distinct())
    rows = first.to_series().arg_true().to_numpy()
    return ByHash.of(keys[rows], rows)

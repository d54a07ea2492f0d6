"""Schema matching for several tables: each in turn is aligned with the fields that those before it have made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import polars as pl

from er_core.core.arrays import Floats
from er_core.core.records import Synonyms
from er_core.prepare.align import (
    Members,
    Profiles,
    group_columns,
    guess_names,
    is_meaningful,
    pair_scores,
    plain_name,
    signature,
)
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column, merged
from er_core.prepare.profiles import Profile, likeness
from er_core.prepare.shared_codes import codes_in, enough_in_common, sampled_codes

_EXAMPLES = 3  # tables whose columns stand for a field, so that a turn costs the same however many came before
_NAMESAKE = 2.0  # outranks any score of values
_ALL_OF_IT = 0.85

Columns = Mapping[str, Column]


@dataclass(eq=False)
class _Field:
    """A field so far: its columns by table. One that was `given` is never made a part of another."""

    columns: dict[int, tuple[str, ...]]
    given: bool = False
    profiles: dict[int, Profile] = field(default_factory=dict)

    @property
    def examples(self) -> list[int]:
        """Its first few tables, those that have it in one column first."""
        return sorted(list(self.columns)[:_EXAMPLES], key=lambda number: len(self.columns[number]) > 1)

    @property
    def names(self) -> set[str]:
        return {plain_name(names[0]) for names in self.columns.values() if len(names) == 1}


def content_order(tables: Sequence[Columns]) -> list[int]:
    """The tables in an order that their values decide. The widest come first, since they split the values finest."""
    return sorted(range(len(tables)), key=lambda n: (-len(tables[n]), sorted(map(signature, tables[n].values()))))


def align_several(
    tables: Sequence[Columns], given: Sequence[Group] = (), synonyms: Synonyms = (), guess: bool = True
) -> list[Group]:
    """Every column in one group. A table that a `given` group leaves out may join it, unless it is a lone column.

    Tables with the same meaningful column names are aligned alike, and only the first is looked at. `guess` is as
    for two tables.
    """
    order, layouts, twins = content_order(tables), dict[object, int](), {}
    for number in order:
        layout = frozenset(tables[number]), tuple(group[number] for group in given)
        twins[number] = layouts.setdefault(layout, number) if all(map(is_meaningful, tables[number])) else number
    order = [number for number in order if twins[number] == number]
    aligner = _Aligner(
        tables, synonyms, guess, [_Field({n: group[n] for n in order if group[n]}, True) for group in given]
    )
    for number in order:
        aligner.add(number)
    return [tuple(each.columns.get(twins[n], ()) for n in range(len(tables))) for each in aligner.fields]


@dataclass
class _Aligner:
    tables: Sequence[Columns]
    synonyms: Synonyms
    guess: bool
    fields: list[_Field]
    _codes: dict[tuple[int, str], pl.Series] = field(default_factory=dict)

    def add(self, number: int) -> None:
        table = self.tables[number]
        placed = {name for each in self.fields for name in each.columns.get(number, ())}
        names = [name for _, name in sorted((signature(table[name]), name) for name in table if name not in placed)]
        open_fields = [each for each in self.fields if not (each.given and len(each.columns) == 1)]
        free, spare = [each for each in open_fields if number not in each.columns], dict.fromkeys(names)
        own = [Profile.of(table[name], self.synonyms) for name in names] if free else []
        for parts, columns in self._pairs(free, names, own) if own else ():
            whole = self._whole([free[part] for part in parts])
            whole.columns[number] = tuple(names[column] for column in columns)
            if len(columns) == 1 and number in whole.examples:
                whole.profiles[number] = own[columns[0]]
            spare = {name: None for name in spare if name not in whole.columns[number]}
        for name in spare:
            if partner := self._with_same_codes(number, name):
                partner.columns[number] = (*partner.columns.get(number, ()), name)
                partner.profiles.pop(number, None)
            else:
                self.fields.append(_Field({number: (name,)}))

    def _pairs(self, free: Sequence[_Field], names: Sequence[str], own: Sequence[Profile]) -> list[Members]:
        """A field is as like a column as the likest of its examples is."""
        examples = [(each, number) for each in free for number in each.examples]
        by_value = likeness([self._profile(*example) for example in examples], own)
        scores = pair_scores(by_value, [[" ".join(each.columns[number]) for each, number in examples], names])
        starts = np.cumsum([0, *(len(each.examples) for each in free[:-1])])
        by_value, scores = (np.maximum.reduceat(each, starts) for each in (by_value, scores))
        plain = [plain_name(name) if is_meaningful(name) else "" for name in names]
        scores += _NAMESAKE * np.array([np.isin(plain, list(each.names)) for each in free])
        profiles = [[self._profile(each, each.examples[0]) for each in free], own]
        groups = [_needed_parts(g, profiles, scores) for g in group_columns(profiles, by_value, scores.copy())]
        return groups + guess_names(profiles, groups) if self.guess else groups

    def _profile(self, of: _Field, number: int) -> Profile:
        if number not in of.profiles:
            parts = [self.tables[number][name] for name in of.columns[number]]
            of.profiles[number] = Profile.of(merged(parts, len(parts[0].codes)), self.synonyms)
        return of.profiles[number]

    def _whole(self, parts: Sequence[_Field]) -> _Field:
        """The field for a column that holds all these. They become one only if a table has them side by side."""
        main = max(parts, key=lambda part: (part.given, len(part.columns)))
        if len(parts) == 1 or main.given or not set.intersection(*({*part.columns} for part in parts)):
            return main
        numbers = dict.fromkeys(number for part in parts for number in part.columns)
        whole = _Field({n: tuple(name for part in parts for name in part.columns.get(n, ())) for n in numbers})
        self.fields = [*(each for each in self.fields if each not in parts), whole]
        return whole

    def _with_same_codes(self, number: int, name: str) -> _Field | None:
        """The field with a column of the same codes, however they are spaced: `N19GU` and `N1 9GU` share no word.

        If the table has that field already, the other column must be a part of it, as a postcode is of an address.
        """
        codes = sampled_codes(self.tables[number][name])
        most, partner = enough_in_common(len(codes)) - 1, None
        for each in self.fields if len(codes) > most else ():
            for other in [] if each.given and (number in each.columns or len(each.columns) == 1) else each.examples:
                if other != number and (number not in each.columns or len(each.columns[other]) > 1):
                    for column in each.columns[other]:
                        if (same := int(codes.is_in(self._all_codes(other, column).implode()).sum())) > most:
                            most, partner = same, each
        return partner

    def _all_codes(self, number: int, name: str) -> pl.Series:
        if (number, name) not in self._codes:
            self._codes[number, name] = codes_in(self.tables[number][name].values)
        return self._codes[number, name]


def _needed_parts(group: Members, profiles: Profiles, scores: Floats) -> Members:
    """Just the best pair of the group, if its part is by itself about as long as the whole."""
    one, other = max(product(*group), key=scores.__getitem__)
    lengths = profiles[0][one].length, profiles[1][other].length
    part, whole = lengths if len(group[0]) > 1 else lengths[::-1]
    return [[one], [other]] if part >= _ALL_OF_IT * whole else group

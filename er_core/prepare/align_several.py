"""Schema matching for several tables: each in turn is aligned with the fields that those before it have made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from er_core.core.records import Synonyms
from er_core.prepare.align import is_meaningful, pair_up, signature
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column, merged
from er_core.prepare.profiles import Profile, likeness

_EXAMPLES = 3  # tables whose columns stand for a field, so that a turn costs the same however many came before

Columns = Mapping[str, Column]


@dataclass(eq=False)
class _Field:
    """A field so far: its columns by table. One that was `given` is never made a part of another."""

    columns: dict[int, tuple[str, ...]]
    given: bool = False
    profiles: dict[int, Profile] = field(default_factory=dict)


def content_order(tables: Sequence[Columns]) -> list[int]:
    """The tables in an order that their values decide. The widest come first, since they split the values finest."""
    return sorted(range(len(tables)), key=lambda n: (-len(tables[n]), sorted(map(signature, tables[n].values()))))


def align_several(tables: Sequence[Columns], given: Sequence[Group] = (), synonyms: Synonyms = ()) -> list[Group]:
    """Every column in one group. A table that a `given` group leaves out may join it, unless it is a lone column."""
    order = content_order(tables)
    fields = [_Field({n: group[n] for n in order if group[n]}, given=True) for group in given]
    layouts: dict[object, int] = {}
    for number in order:
        layout = frozenset(tables[number]), tuple(group[number] for group in given)
        twin = layouts.setdefault(layout, number) if all(map(is_meaningful, tables[number])) else number
        if twin == number:
            fields = _with_table(fields, number, tables, synonyms)
        for each in fields:
            if twin in each.columns:
                each.columns[number] = each.columns[twin]
    return [tuple(each.columns.get(n, ()) for n in range(len(tables))) for each in fields]


def _with_table(fields: list[_Field], number: int, tables: Sequence[Columns], synonyms: Synonyms) -> list[_Field]:
    table = tables[number]
    placed = {name for each in fields for name in each.columns.get(number, ())}
    names = [name for _, name in sorted((signature(table[name]), name) for name in table if name not in placed)]
    free = [each for each in fields if number not in each.columns and not (each.given and len(each.columns) == 1)]
    spare = dict.fromkeys(names)
    if free and names:
        own = [Profile.of(table[name], synonyms) for name in names]
        examples = [_examples(each, tables, synonyms) for each in free]
        flat = [example for each in examples for example in each]
        stands_for = np.repeat(np.arange(len(free)), [len(each) for each in examples])
        by_value, known = likeness([profile for _, profile in flat], own), [name for name, _ in flat]
        for parts, columns in pair_up([[each[0][1] for each in examples], own], by_value, [known, names], stands_for):
            whole = next((free[part] for part in parts if free[part].given), None)
            if whole is None:
                whole = _joined([free[part] for part in parts])
                fields = [each for each in fields if not any(each is free[part] for part in parts)] + [whole]
            whole.columns[number] = tuple(names[column] for column in columns)
            if len(columns) == 1 and len(whole.columns) <= _EXAMPLES:
                whole.profiles[number] = own[columns[0]]
            for column in columns:
                del spare[names[column]]
    return fields + [_Field({number: (name,)}) for name in spare]


def _examples(of: _Field, tables: Sequence[Columns], synonyms: Synonyms) -> list[tuple[str, Profile]]:
    """The name and profile of the field in its first few tables, those that have it in one column first."""
    chosen = sorted(list(of.columns)[:_EXAMPLES], key=lambda number: len(of.columns[number]) > 1)
    for number in chosen:
        if number not in of.profiles:
            parts = [tables[number][name] for name in of.columns[number]]
            of.profiles[number] = Profile.of(merged(parts, len(parts[0].codes)), synonyms)
    return [(" ".join(of.columns[number]), of.profiles[number]) for number in chosen]


def _joined(parts: Sequence[_Field]) -> _Field:
    """The field that these are the parts of."""
    if len(parts) == 1:
        return parts[0]
    numbers = dict.fromkeys(number for part in parts for number in part.columns)
    return _Field({n: tuple(name for part in parts for name in part.columns.get(n, ())) for n in numbers})

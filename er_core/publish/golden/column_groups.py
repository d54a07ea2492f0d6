"""Find the columns that belong together, such as the parts of an address, from their values.

Columns belong together if they change together from one record of an entity to the next. Where the records show too
few changes, they also do if one determines the other, as a postcode does a town, or if their values have the forms of
the parts of an address.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints
from er_core.prepare.originals import lowest
from er_core.publish.golden.changed_values import changed, one_edit_apart
from er_core.publish.golden.golden_columns import Cells, GoldenColumn
from er_core.publish.golden.members import Members
from er_core.publish.golden.value_roles import name_parts, stands_alone, streets_and_postcodes

_SAMPLE, _SAMPLED_CELLS = 10_000, 100_000
_MOST_DEPENDENCES = 100  # columns of one table that are all tried against one another
_TOGETHER = 0.7  # the share of two columns' changes that they make together
_IMPLIED = 0.6  # how far one event raises the probability of another, from its usual value towards 1
_SOMETIMES = 0.05  # how much likelier a part is to change when the rest does, at the least
_CHANCE = 0.01
_ENOUGH = 10


def find_groups(
    members: Members, cells: Mapping[GoldenColumn, Cells], from_values: bool = True
) -> list[tuple[GoldenColumn, ...]]:
    """Every column, in its group or alone. The parts of one field are always together."""
    columns = list(cells)
    field = np.unique([column.heading.field or "" for column in columns], return_inverse=True)[1]
    related = np.equal.outer(field, field) & np.array([bool(column.heading.field) for column in columns], np.bool_)
    if from_values and len(members.rivals):
        places, found = _related(members, cells)
        related[np.ix_(places, places)] |= found
    # Each column takes the lowest number among those that it is related to, until all of a group have the same.
    group = np.arange(len(columns))
    while ((lower := np.where(related, group, group[:, None]).min(axis=1, initial=len(group))) < group).any():
        group = np.minimum(group, lower)
    return [tuple(columns[at] for at in np.flatnonzero(group == number)) for number in np.unique(group)]


def _related(members: Members, cells: Mapping[GoldenColumn, Cells]) -> tuple[Ints, Bools]:
    """The places of the columns that may be in a group and, for each two of those, whether they belong together."""
    originals, size = members.originals, min(_SAMPLE, max(_SAMPLED_CELLS // max(len(cells), 1), 100))
    rows = np.concatenate(originals.samples)
    rows = rows[np.argsort(originals.content[rows], kind="stable")]
    samples = {at: own.sample(rows) for at, own in enumerate(cells.values())}
    places = np.array([at for at, own in enumerate(cells.values()) if not stands_alone(samples[at], own.kind)], int)
    if len(places) < 2:
        return places, np.zeros((len(places),) * 2, np.bool_)
    columns = [list(cells)[at] for at in places]
    has = np.array([[bool(names) for names in column.sources] for column in columns])
    related, only_with, unrelated = _by_changes(members, [cells[column] for column in columns], has, size)

    streets, postcodes = streets_and_postcodes([samples[at] for at in places])
    address = streets | postcodes
    moves = only_with & address  # a town that changes only with the street needs no more proof
    in_address = np.count_nonzero((related & related.T & address) | moves, axis=1) > 0
    names = name_parts([samples[at] for at in places], in_address)
    # A household shares a surname, and a given name implies a sex, but neither is a part of the other.
    hinted = (_by_dependence(members, columns, size) & np.outer(~names, ~names)) | np.outer(streets, postcodes)
    in_one_table = has.astype(np.float32) @ has.T > 0
    related = (related | moves) & ~np.outer(names, address) & ~np.outer(address, names)
    related |= hinted & ~unrelated & in_one_table
    return places, related | related.T | (np.outer(names, names) & in_one_table)


def _by_changes(members: Members, cells: Sequence[Cells], has: Bools, size: int) -> tuple[Bools, Bools, Bools]:
    """For each two columns: whether they change together, whether the first changes only when the second does, and
    whether the first often changes with no effect on the second.

    `has` says which tables have each column.
    """
    starts = {step: np.flatnonzero(members.entity[step:] == members.entity[:-step]) for step in (1, 2, 3)}
    one = members.rivals[np.concatenate(list(starts.values()))]
    other = members.rivals[np.concatenate([start + step for step, start in starts.items()])]
    drawn = lowest(members.originals.content[one] ^ members.originals.content[other] >> 1, size)
    one, other = one[drawn], other[drawn]
    both = np.array([own.filled[one] & own.filled[other] for own in cells], np.float32)
    change = np.array([changed(own, one, other) for own in cells], np.float32)
    # One wrong digit may be a slip, or the house next door, so it says nothing.
    unclear = change * np.array([one_edit_apart(own, one, other) for own in cells])
    both, change = both - unclear, change - unclear
    pairs, first, joint = both @ both.T, change @ both.T, change @ change.T
    together = (joint > 0) & (joint >= _TOGETHER * (first + first.T - joint))
    effect = joint / np.maximum(first, 1) - (first.T - joint) / np.maximum(pairs - first, 1)
    implied = _implies(first, joint, first.T / np.maximum(pairs, 1)) & (effect.T >= _SOMETIMES)

    # A part that is often blank, such as a flat's number, comes and goes when the rest changes.
    table = members.originals.table_of
    comparable = (has[:, table[one]] & has[:, table[other]]).astype(np.float32)
    comes = comparable * np.array([own.filled[one] != own.filled[other] for own in cells], np.float32)
    usual = comparable @ change.T / np.maximum(comparable @ both.T, 1)
    optional = _implies(comes @ both.T, comes @ change.T, usual)
    return together | implied | optional, (joint > 0) & (joint == first), (first >= _ENOUGH) & (effect < _SOMETIMES)


def _by_dependence(members: Members, columns: Sequence[GoldenColumn], size: int) -> Bools:
    """For each two columns, whether different entities that share a value in the first share one in the second."""
    found = np.zeros((len(columns),) * 2, np.bool_)
    for number, table in enumerate(members.originals.tables):
        own = [(at, name) for at, column in enumerate(columns) for name in column.sources[number]]
        if 1 < len(own) <= _MOST_DEPENDENCES:
            rows = members.originals.samples[number][:size]
            rows = rows[np.sort(np.unique(members.number[rows], return_index=True)[1])]
            values = [table.values[name].alias("").gather(members.originals.place[rows]) for _, name in own]
            for one, other in _dependences(values):
                found[own[one][0], own[other][0]] = True
    return found


def _dependences(columns: Sequence[pl.Series]) -> Iterator[tuple[int, int]]:
    codes = np.array([column.str.to_lowercase().rank("dense").fill_null(0).to_numpy() for column in columns], np.int32)
    counts = [np.bincount(own[own > 0]) for own in codes]
    usual = np.array([count @ (count - 1) / max(count.sum() * (count.sum() - 1), 1) for count in counts])
    for at, own in enumerate(codes):
        order = np.argsort(own, kind="stable")
        same = np.flatnonzero((np.diff(own[order]) == 0) & (own[order[1:]] > 0))
        one, other = codes[:, order[same]], codes[:, order[same + 1]]
        both = (one > 0) & (other > 0)
        equal = (both & (one == other)).sum(axis=1)
        holds = _implies(both.sum(axis=1), equal, usual) & (equal >= 3) & (usual > usual[at])
        yield from ((at, int(dependent)) for dependent in np.flatnonzero(holds))


def _implies(events: Floats, followed: Floats, usual: Floats) -> Bools:
    """Whether something that has this `usual` probability nearly always followed the events, and not by chance."""
    rate, usual = (np.clip(each, 1e-6, 1 - 1e-6) for each in (followed / np.maximum(events, 1), usual))
    # Chernoff's bound on the probability of so many by chance.
    surprise = events * (rate * np.log(rate / usual) + (1 - rate) * np.log((1 - rate) / (1 - usual)))
    return (rate - usual >= _IMPLIED * (1 - usual)) & (surprise >= -np.log(_CHANCE))

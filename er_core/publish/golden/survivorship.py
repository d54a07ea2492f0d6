"""Choose the row that gives each entity its value in a column, or its values in a group of columns."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints
from er_core.publish.golden.changed_values import changed
from er_core.publish.golden.golden_columns import Cells, GoldenColumn
from er_core.publish.golden.members import Members
from er_core.publish.golden.survivorship_rules import Rule

Group = Mapping[GoldenColumn, Cells]


def surviving_rows(members: Members, group: Group, rule: Rule, order: Sequence[Floats]) -> dict[GoldenColumn, Ints]:
    """For each column, the row that gives each entity its value. `order` ranks the rows for `max`, `min` or `latest`.

    One row gives them all, except that a blank is filled from a row that agrees with the rest.
    """
    merits = list(_merits(members, group, rule, order))
    best, chosen = _best(members, group, merits, np.arange(len(members.rivals))), members.some_row.copy()
    chosen[members.number[best]] = best
    sources = {column: chosen.copy() for column in group}
    for _ in range(len(group) - 1):
        if not len(able := _able_to_fill(members, group, sources)):
            break
        donors = _best(members, group, merits, able)
        entity = members.number[donors]
        for column, cells in group.items():
            fills = cells.filled[donors] & ~cells.filled[sources[column][entity]]
            sources[column][entity[fills]] = donors[fills]
    return sources


def _merits(members: Members, group: Group, rule: Rule, order: Sequence[Floats]) -> Iterator[Ints | Floats | Bools]:
    """What makes one rival better than another, the weightiest first."""
    rows = members.rivals
    filled = {column: cells.filled[rows] for column, cells in group.items()}
    yield np.logical_or.reduce(list(filled.values()))  # so a placeholder such as N/A wins only over blanks
    if rule.name in ("longest", "shortest"):
        yield np.sum([filled[column] for column in rule.by], axis=0)
        length = np.sum([_length(group[column].values.gather(rows)) * filled[column] for column in rule.by], axis=0)
        yield length if rule.name == "longest" else -length
    for ranks in order:
        yield np.nan_to_num(-ranks[rows] if rule.name == "min" else ranks[rows], nan=-np.inf)
    trust = np.zeros(len(members.originals.tables), np.int8)
    trust[list(rule.trust)] = np.arange(len(rule.trust), 0, -1)
    if rule.trust and rule.name == "trust":
        yield trust[members.table]
    if len(group) == 1 and max(parts := [len(names) for names in next(iter(group)).sources]) > 1:
        yield (np.array(parts) == 1)[members.table]  # somebody wrote it whole
    votes = [_votes(members.entity, cells.keys[rows]) * filled[column] for column, cells in group.items()]
    yield np.sum(votes, axis=0)
    if rule.trust:
        yield trust[members.table]


def _best(members: Members, group: Group, merits: Sequence[Ints | Floats | Bools], among: Ints) -> Ints:
    """The row of each entity's best rival, of those at these places.

    Of rivals with equal merits, the commoner spelling wins, and then the longer.
    """
    entity = members.entity
    for merit in merits:
        among = among[_is_greatest(entity[among], merit[among])]
    values = [cells.values.gather(members.rivals[among]) for cells in group.values()]
    spellings = [each.hash(seed).to_numpy() for seed, each in enumerate(values)]
    # Most entities have one spelling left by now, and need no more work.
    varied = np.zeros(len(members.size), np.bool_)
    varied[entity[among][~_is_greatest(entity[among], np.sum(spellings, axis=0))]] = True
    at = np.flatnonzero(varied[entity[among]])
    own, values = entity[among[at]], [each.gather(at) for each in values]
    votes = [_votes(own, each[at]) * v.is_not_null().to_numpy() for each, v in zip(spellings, values, strict=True)]
    last = [values[0].rank("dense").fill_null(0).to_numpy()] if len(values) == 1 else []
    kept = np.arange(len(at))
    for merit in (np.sum(votes, axis=0), np.sum([_length(each) for each in values], axis=0), *last):
        kept = kept[_is_greatest(own[kept], merit[kept])]
    among = np.delete(among, np.delete(at, kept))
    return members.rivals[among[np.diff(entity[among], prepend=-1) != 0]]


def _able_to_fill(members: Members, group: Group, sources: Mapping[GoldenColumn, Ints]) -> Ints:
    """The places of the rivals that could fill a blank, and have the same values otherwise.

    A rival may lack some of those, but not the most specific that its table has: a town does not show the same street.
    """
    sample = np.concatenate(members.originals.samples)
    columns = sorted(group, key=lambda column: (-len(np.unique(group[column].keys[sample])), column.name))
    has = np.array([group[column].filled[members.rivals] for column in columns])
    taken = np.array([group[column].filled[sources[column]][members.entity] for column in columns])
    able = np.flatnonzero((has & ~taken).any(axis=0))
    in_table = np.array([[bool(names) for names in column.sources] for column in columns])[:, members.table[able]]
    shared = taken[:, able] & in_table
    able = able[shared.any(axis=0) & has[shared.argmax(axis=0), able]]
    for column, cells in group.items():
        able = able[~changed(cells, members.rivals[able], sources[column][members.entity[able]])]
    return able


def _is_greatest(entity: Ints, merit: Ints | Floats | Bools) -> Bools:
    """Which have the greatest merit in their entity."""
    greatest = np.empty(entity[-1] + 1 if len(entity) else 0, merit.dtype)
    greatest[entity] = merit
    np.maximum.at(greatest, entity, merit)
    return merit == greatest[entity]


def _votes(entity: Ints, keys: Ints) -> Ints:
    """How many in the same entity have each one's key."""
    key = pl.Series("key", keys + entity.astype(np.uint64)).to_frame()
    return key.select(pl.len().over("key")).to_series().to_numpy()


def _length(values: pl.Series) -> Ints:
    return values.str.len_chars().fill_null(0).cast(pl.Int64).to_numpy()

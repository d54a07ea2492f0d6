"""A field's worth by pair of tables. Two systems may mean different things by one column, or use different units."""

import numpy as np

from er_core.compare.aggregates import roles
from er_core.compare.candidates import Candidates, compare, shared_fields
from er_core.compare.features import FIELD
from er_core.core.arrays import Bools, Ints
from er_core.core.records import Records
from er_core.prepare.corpus import corpus_of

_ALIKE, _PARTLY = 215, 128  # of 255
_SINGLES_OUT = 255  # the IDF of agreeing values, in 255ths, that makes a match plain
_FEWEST, _OF_THE_SMALLER = 20, 0.02  # plain matches between two tables, and as a share of the smaller
_USUAL, _SELDOM = 0.6, 0.3  # how often a field agrees where it is worth most, and the part of that which is too little
_MOST_WAYS = 4  # sets of fields that are blanked, since each costs a pass over the records
_SAMPLE = 1_000_000


def without_false_differences(records: Records, candidates: Candidates) -> Candidates:
    """The candidates, with a field blank where it differs between two tables whose plain matches seldom agree in it.

    That is only where they usually agree between other tables: the match weights deal with a field that never does.
    """
    if not records.schema.names or (worthless := worthless_fields(records, candidates)).sum() == 0:
        return candidates
    pairs, table, shared = candidates.pairs, records.table_of_record, shared_fields(records.schema)
    ways, way = np.unique(worthless.reshape(-1, len(shared)), axis=0, return_inverse=True)
    way = way.reshape(worthless.shape[:2])[table[pairs.left], table[pairs.right]]
    counts, features = np.bincount(way, minlength=len(ways)) * ways.any(axis=1), [f.copy() for f in candidates.features]
    for number in np.argsort(-counts, kind="stable")[: min(_MOST_WAYS, np.count_nonzero(counts))]:
        which = np.flatnonzero(way == number)
        own = candidates.of_fields[which][:, ways[number]]
        which = which[((own[..., FIELD.edit] > 0) & ~_agree(own)).any(axis=1)]
        fresh = compare(records.blanked(shared[ways[number]]), pairs[which])
        for array, new in zip(features, fresh.features, strict=True):
            array[which] = new
    return Candidates(pairs, *features)


def worthless_fields(records: Records, candidates: Candidates) -> Bools:
    """By table, table and shared field. A plain match agrees in the name-like field, so relatives are not one."""
    shared, count = shared_fields(records.schema), len(records.schema.names)
    worthless, table = np.zeros((count, count, len(shared)), np.bool_), records.table_of_record.astype(np.int64)
    if len(shared) < 2:
        return worthless
    main, sample = roles(corpus_of(records), records, shared).main, candidates[:: 1 + len(candidates) // _SAMPLE]
    sample = sample[np.flatnonzero(_agree(sample.of_fields[:, main]))]
    agree, one, other = _agree(sample.of_fields), table[sample.pairs.left], table[sample.pairs.right]
    evidence = agree * sample.of_fields[..., FIELD.idf].astype(np.int32)
    total, size = evidence.sum(axis=1), np.bincount(table, minlength=count)
    enough = np.maximum(_FEWEST, _OF_THE_SMALLER * np.minimum.outer(size, size) / (1 + len(candidates) // _SAMPLE))
    for field in np.delete(np.arange(len(shared)), main):
        plain = (total - evidence[:, field] >= _SINGLES_OUT) & (sample.of_fields[:, field, FIELD.edit] > 0)
        seen, agreed = (_by_tables(one[each], other[each], count) for each in (plain, plain & agree[:, field]))
        rate, known = agreed / seen.clip(min=1), seen >= enough
        if (best := rate[known].max(initial=0)) >= _USUAL:
            worthless[..., field] = known & (rate < _SELDOM * best) & ~np.eye(count, dtype=np.bool_)
    return worthless


def _agree(of_fields: Ints) -> Bools:
    found = (of_fields[..., FIELD.more_found] > _ALIKE) & (of_fields[..., FIELD.less_found] > _PARTLY)
    return found | (of_fields[..., FIELD.edit] > _ALIKE)


def _by_tables(one: Ints, other: Ints, count: int) -> Ints:
    counts = np.bincount(one * count + other, minlength=count * count).reshape(count, count)
    return counts + counts.T - np.diag(counts.diagonal())

"""One table that is plainly several stacked, each under its own column names, is aligned as they would be."""

from collections.abc import Collection, Mapping

import numpy as np

from er_core.core.arrays import Bools, Ints
from er_core.core.records import Synonyms, is_shared
from er_core.prepare.align_several import align_several
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column
from er_core.prepare.row_keys import row_keys
from er_core.read.table_names import MOST_TABLES

_FEWEST_ROWS = 4  # in which a column is filled, for its blanks to mean anything
_CHANCE = 1.5  # the rows in which two columns would both be filled, if they had nothing to do with each other
_COVERED = 0.9  # the share of the rows that have a column of their own layer
_MOST_COLUMNS = 500


def stacked_groups(table: Mapping[str, Column], typed: Collection[str], synonyms: Synonyms) -> list[Group] | None:
    """The fields of a stack, or None if it is not one. A layer's row key is in none, nor a column that names layers."""
    if not 1 < len(table) <= _MOST_COLUMNS or (layer := _layers(table)) is None:
        return None
    stamps = {name for name, column in table.items() if name not in typed and _names_layers(column, layer)}
    layers = []
    for number in range(layer.max() + 1):
        own = {name: table[name].part(np.flatnonzero(layer == number)) for name in table if name not in stamps}
        own = {name: column for name, column in own.items() if column.hashes.any()}
        keys = set(row_keys(own)).difference(typed)
        layers.append({name: own[name] for name in own if name not in keys or len(keys) == len(own)})
    groups, used = list[Group](), set[str]()
    aligned = align_several(layers, synonyms=synonyms, guess=False) if all(layers) else []
    for group in aligned:
        names = tuple(name for name in dict.fromkeys(sum(sorted(group), ())) if name not in used)
        used.update(names)
        groups += [(names,)] * bool(names)
    renamed = sum(is_shared(group) and len({*filter(None, group)}) > 1 for group in aligned)
    return groups if renamed >= max(1, min(2, len(groups))) else None


def _layers(table: Mapping[str, Column]) -> Ints | None:
    """Each row's layer, or -1. A layer has columns that are never filled beside those of any other."""
    filled = np.array([(column.hashes != 0)[column.codes] for column in table.values()])
    height, count = filled.shape[1], filled.sum(axis=1)
    filled, count = (each[(count >= _FEWEST_ROWS) & (count <= height - _FEWEST_ROWS)] for each in (filled, count))
    if len(filled) < 2:
        return None
    bits = np.packbits(filled, axis=1)
    apart = np.array([~(own & bits).any(axis=1) for own in bits]) & (np.outer(count, count) >= _CHANCE * height)
    # A column of one layer is apart from more filled cells than one that two layers share.
    layer, seeds = np.full(height, -1), list[int]()
    for column in np.lexsort((count, apart @ count))[::-1]:
        if apart[column].any() and apart[column, seeds].all():
            seeds.append(column)
    for number, seed in enumerate(seeds):
        own: Bools = apart[:, [other for other in seeds if other != seed]].all(axis=1)
        layer[filled[own].any(axis=0)] = number
    plain = 1 < len(seeds) <= MOST_TABLES and len(np.unique(layer[layer >= 0])) == len(seeds)
    return layer if plain and np.mean(layer >= 0) >= _COVERED else None


def _names_layers(column: Column, layer: Ints) -> bool:
    """Whether it has a few values, is filled in every layer, and no value is in two."""
    if len(column.values) > min(MOST_TABLES, len(layer) // _FEWEST_ROWS):
        return False
    known = (layer >= 0) & (column.hashes != 0)[column.codes]
    values, layers = np.unique(np.column_stack([column.codes[known], layer[known]]), axis=0).T
    return len(np.unique(values)) == len(values) and len(np.unique(layers)) == layer.max() + 1

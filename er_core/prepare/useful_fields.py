"""Which of several tables' fields are evidence. A column that only names its table is none, and nor is a rare one."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from er_core.core.records import is_shared
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column

_FEW_FIELDS = 20  # up to this many, none is too rare
_COMMON = 0.4  # the share of a table's rows that have the field, on average
_DISTINCT = 0.9  # the share of an identifier's values that differ, in a table
_FEWEST_ROWS = 3  # of a table in which one value throughout is no chance


def useful_groups(
    tables: Sequence[Mapping[str, Column]], groups: Sequence[Group], chosen: Collection[str]
) -> list[Group]:
    """Those that are evidence, or that have a column that the user has `chosen`. Each table keeps at least one.

    Where there are many, rare ones make the records of one table look alike, and those of two look different.
    """

    def is_useful(group: Group) -> bool:
        own = _columns(tables, group)
        if any(name in chosen for names in group for name in names):
            return True
        if _names_the_table(own):
            return False
        if len(groups) <= _FEW_FIELDS or all(group) or sum(map(_filled, own)) >= _COMMON * len(tables):
            return True
        return is_shared(group) and all(_are_distinct(parts[0]) for parts in own)

    useful = list(filter(is_useful, groups))
    bare = [number for number in range(len(tables)) if not any(group[number] for group in useful)]
    return useful + [group for group in groups if any(group[number] for number in bare)]


def _columns(tables: Sequence[Mapping[str, Column]], group: Group) -> list[list[Column]]:
    return [[table[name] for name in names] for table, names in zip(tables, group, strict=True) if names]


def _names_the_table(own: Sequence[Sequence[Column]]) -> bool:
    """Whether each table has one value in it, as a system's name or the day of its export."""
    columns = [column for parts in own for column in parts]
    constant = all(np.count_nonzero(column.hashes) <= 1 for column in columns)
    return constant and max(len(column.codes) for column in columns) >= _FEWEST_ROWS


def _filled(parts: Sequence[Column]) -> float:
    return max(float(column.counts[column.hashes != 0].sum()) / len(column.codes) for column in parts)


def _are_distinct(column: Column) -> bool:
    return bool(np.count_nonzero(column.hashes) >= _DISTINCT * column.counts[column.hashes != 0].sum())

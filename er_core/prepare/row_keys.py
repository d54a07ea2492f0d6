"""Row keys: columns that number a table's rows. They are no evidence, unless two tables really share them."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process, utils

from er_core.core.arrays import Ints
from er_core.prepare.align import align, same_name
from er_core.prepare.choices import Group
from er_core.prepare.columns import Column, joined

# What pandas and our readers call an unnamed index. These make a row key only of whole numbers.
_INDEX_NAME = re.compile(r"unnamed: \d+|column 1|__index_level_\d+__", re.IGNORECASE)
_POSITION_NAME = re.compile(r"#|index|(row|line)([ _.-]?(no|num|number))?", re.IGNORECASE)
_KEY_NAME = re.compile(r"index|_?id|uid|uuid|guid|(unique|row|rec|record)[ _.-]?(id|key|no|number)", re.IGNORECASE)
_NUMBERED = r"^[A-Za-z]{0,4}[-_#]?[0-9]{1,18}$"
_EARLY = r"^[^0-9]*0*[0-2]$"  # a spreadsheet's first record is in row 2
_DENSE = 0.8  # a running number may have gaps where rows were deleted
_LONG_RUN = 20  # fewer whole numbers than this may be consecutive by chance, as ages or years are
_FILLED = 0.9  # a few keys may be missing, or be taken for placeholders, as `0000` is
_TRIED = 4
_CHECKED_ROWS, _CHECKED_FIELDS = 500, 20
_FEWEST_VOTES = 3
_ODDS = 4  # rows with one key that must be alike, for each that is not


def row_keys(columns: Mapping[str, Column]) -> list[str]:
    """The columns that differ in every row, and either count the rows or are named as a table's own key is."""
    return [name for name, column in columns.items() if _is_row_key(name, column)]


def counts_rows(values: pl.Series) -> bool:
    """Whether these values, none of them blank, are a running number such as `1, 2, 3` or `R-001, R-002`."""
    if len(values) < 3 or (numbers := _numbers(values)) is None or values.n_unique() < len(values):
        return False
    return bool(len(numbers) >= _DENSE * (np.ptp(numbers) + 1)) if len(numbers) >= _LONG_RUN else _from_the_top(values)


def shared_keys(
    tables: Sequence[Mapping[str, Column]],
    keys: Sequence[Collection[str]],
    others: Sequence[Mapping[str, Column]],
    by_hand: Sequence[Group],
) -> list[Group]:
    """The row keys that identify the same things in both tables, each with its partner.

    `others` are each table's other columns. A key's partner is a row key too, or one of those that has no other.
    """
    groups = align(others[0], others[1], by_hand, guess=False)
    paired, alone = [g for g in groups if all(g)], [g for g in groups if not all(g) and g not in by_hand]
    left, right = (
        {name: table[name] for name in [*keys[side], *(name for group in alone for name in group[side])]}
        for side, table in enumerate(tables)
    )
    return [
        group
        for group in align(left, right, guess=False)
        if len(group[0]) == len(group[1]) == 1
        and (group[0][0] in keys[0] or group[1][0] in keys[1])
        and _is_shared(tables, (group[0][0], group[1][0]), paired)
    ]


def with_shared_keys(
    tables: Sequence[Mapping[str, Column]],
    keys: Sequence[Collection[str]],
    groups: Sequence[Group],
    order: Sequence[int],
) -> list[Group]:
    """The groups of several tables, with each row key that another table has too, as a key or as any other column.

    A key is tried against the first few tables in this `order`, and against a table of each key that is shared so far.
    """
    found = [list(group) for group in groups]
    for own, name in ((number, name) for number in order for name in sorted(keys[number])):
        if any(name in group[own] for group in found):
            continue
        holders = [next(n for n in order if group[n]) for group in found[len(groups) :]]
        for other in dict.fromkeys(n for n in (*holders, *order[:_TRIED]) if n != own):
            of_column = {group[other][0]: group for group in found if len(group[other]) == 1}
            free = {*keys[other], *of_column} - {column for column, group in of_column.items() if group[own]}
            shared, _, partner = max(
                ((_common(tables[own][name], tables[other][c]), same_name(name, c), c) for c in free),
                default=(0, 0, ""),
            )
            paired = [(group[own], group[other]) for group in groups if group[own] and group[other]]
            if shared and _is_shared([tables[own], tables[other]], (name, partner), paired):
                if partner not in of_column:
                    found.append([(partner,) if n == other else () for n in range(len(tables))])
                of_column.get(partner, found[-1])[own] = (name,)
                break
    return list(map(tuple, found))


def _common(key: Column, column: Column) -> int:
    """How many of the key's values the column has."""
    return pl.Series(column.hashes).filter(column.hashes != 0).is_in(pl.Series(key.hashes).implode()).arg_true().len()


def _is_row_key(name: str, column: Column) -> bool:
    filled = column.hashes != 0
    if filled.sum() < _FILLED * len(column.codes) or column.counts[filled].max() > 1:
        return False
    values = column.values.drop_nulls()
    return bool(
        _KEY_NAME.fullmatch(name) or (_INDEX_NAME.fullmatch(name) and _numbers(values) is not None)
    ) or counts_rows(values)


def _numbers(values: pl.Series) -> Ints | None:
    """The values' numbers, if all are whole numbers after one prefix."""
    if not all(part.str.contains(_NUMBERED).all() for part in (values.head(100), values)):
        return None
    if values.str.strip_chars_end("0123456789").n_unique() != 1:
        return None
    return values.str.extract("([0-9]+)").cast(pl.Int64).to_numpy()


def _from_the_top(values: pl.Series) -> bool:
    """Whether the values count from 0 or 1, with no gap and no repeat."""
    numbers = _numbers(values)
    return numbers is not None and numbers.min() <= 1 and np.ptp(numbers) + 1 == len(numbers) == values.n_unique()


def _is_shared(tables: Sequence[Mapping[str, Column]], names: tuple[str, str], paired: Sequence[Group]) -> bool:
    """Whether equal values in these two columns mean the same thing.

    Two files in the same order agree in their row numbers too, so a number that both count from the top never does.
    Otherwise the aligned columns must confirm the key. If they cannot tell, most keys must be in both tables.
    """
    left, right = (
        table[name].cells().to_frame("key").with_row_index("row").drop_nulls()
        for table, name in zip(tables, names, strict=True)
    )
    keys = left["key"], right["key"]
    if all(map(_from_the_top, keys)) or any(p.fullmatch(n) for p in (_POSITION_NAME, _INDEX_NAME) for n in names):
        return False
    both = left.join(right, "key")
    alike, unlike = _votes(tables, both, paired)
    if alike + unlike >= _FEWEST_VOTES:
        return alike > _ODDS * unlike
    could_be_rows = sum(counts_rows(own) and bool(own.str.contains(_EARLY).any()) for own in keys)
    coincide = 2 * both["key"].n_unique() > min(own.n_unique() for own in keys)
    return coincide and (not could_be_rows or (could_be_rows == 1 and same_name(*names)))


def _votes(tables: Sequence[Mapping[str, Column]], both: pl.DataFrame, paired: Sequence[Group]) -> tuple[int, int]:
    """How many rows are more like the row with their key than like the row with the next key, and how many are less.

    The next key's row is the fair rival, because in sorted files all rows with close numbers are somewhat alike.
    """

    def variety(group: Group) -> list[tuple[int, int]]:
        hashes = (table[name].hashes for table, names in zip(tables, group, strict=True) for name in names)
        return sorted(((int(np.count_nonzero(each)), int(each.sum())) for each in hashes), reverse=True)

    if not paired or both.is_empty():
        return 0, 0
    groups = sorted(paired, key=variety)[-_CHECKED_FIELDS:]
    in_order = pl.col("key").str.len_bytes(), "key"
    both = both.join(both.select("key").unique().sort(in_order).head(_CHECKED_ROWS), "key")
    texts = {
        rows: joined([table[n].take(both[rows].to_numpy()).cells() for g in groups for n in g[side]], len(both))
        for side, (table, rows) in enumerate(zip(tables, ("row", "row_right"), strict=True))
    }
    both = both.with_columns(**texts).fill_null("").group_by("key").agg(pl.col(*texts).max()).sort(in_order)
    left, right = (both[rows].str.head(1000).to_list() for rows in texts)

    def similarity(shift: int) -> Ints:
        rivals = right[shift:] + right[:shift]
        return process.cpdist(left, rivals, scorer=fuzz.token_sort_ratio, processor=utils.default_process)

    lead = np.sign(2 * similarity(0) - similarity(1) - similarity(-1))
    return int(np.sum(lead > 0)), int(np.sum(lead < 0))

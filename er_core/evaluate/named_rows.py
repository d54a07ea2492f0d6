"""How a person names a record: by its id or, where two linked tables may share ids, as `left:ID` or `right:ID`."""

from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.errors import UserError
from er_core.prepare.originals import Originals

SIDES = ("left", "right")


def names_of(originals: Originals, rows: Ints | Sequence[int]) -> list[str]:
    ids = originals.ids(rows := np.asarray(rows, np.int64))
    return (
        pl.Series(SIDES).gather(originals.table_of[rows]) + ":" + ids if originals.records.linking else ids
    ).to_list()


def rows_called(originals: Originals, names: Sequence[str]) -> Ints:
    """The row of each name. A file's stem will do for its side, and an id that only one table has needs no side."""
    found = []
    for name, rows in zip(names, _matching_rows(originals, names), strict=True):
        if not rows:
            several = " Write it as NAME:ID." * bool(originals.records.schema.names)
            raise UserError(
                f"No record of {' or '.join(originals.names)} has the id {name!r}.{several or ' Check it.'}"
            )
        if len(rows) > 1:
            raise UserError(f"Both tables have the id {name!r}. Write {' or '.join(names_of(originals, rows))}.")
        found.append(rows[0])
    return np.array(found, np.int64)


def rows_that_could_be(originals: Originals, name: str) -> Ints:
    return np.array(_matching_rows(originals, [name])[0], np.int64)


def _matching_rows(originals: Originals, names: Sequence[str]) -> list[list[int]]:
    """For each name, the rows that it could mean. It is taken for a bare id only if it fits no record with a side."""
    sided = [_sided(originals, name) for name in names]
    wanted = [*names, *(record_id for each in sided for _, record_id in each)]
    rows = originals.records.rows.select("table", "id").with_row_index("row").filter(pl.col("id").is_in(wanted))
    row_of = {(table, record_id): row for row, table, record_id in rows.rows()}

    def known(readings: Iterable[tuple[int, str]]) -> list[int]:
        return [row_of[each] for each in dict.fromkeys(readings) if each in row_of]

    tables = range(len(originals.tables))
    return [known(each) or known((table, name) for table in tables) for name, each in zip(names, sided, strict=True)]


def _sided(originals: Originals, name: str) -> list[tuple[int, str]]:
    """The table and id of a name that starts with a side, or else with a file's stem."""
    stems = [PureWindowsPath(file).stem for file in originals.names]
    for prefixes in (SIDES, stems) if originals.records.linking else ():
        if found := [
            (table, name[len(each) + 1 :]) for table, each in enumerate(prefixes) if name.startswith(f"{each}:")
        ]:
            return found
    return []

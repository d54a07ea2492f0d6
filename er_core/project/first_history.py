"""Read the entity ids of format 1, which had no ledger: it stored each table's normalised fields beside the ids."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.identity import rows
from er_core.identity.ledger import Ledger
from er_core.publish import entities
from er_core.runtime import store


@dataclass(frozen=True)
class Rows:
    ids: pl.Series
    hashes: pl.Series
    cells: pl.DataFrame
    stamps: tuple[str, ...]


@dataclass(frozen=True)
class Entities:
    tables: tuple[Rows, ...]
    ids: tuple[Ints, ...]
    issued: int
    version: int
    changes: pl.DataFrame
    turnover: float


def is_first_format(folder: Path) -> bool:
    try:
        return json.loads((folder / store.INDEX).read_bytes())["format"] == 1
    except (OSError, ValueError, KeyError):  # `store.load` reports the damage
        return False


def read_first_format(folder: Path) -> tuple[entities.Entities, dict[str, Ledger]]:
    """The rows' hashes are today's. So are the hashes of plain text, and other fields count as cells that changed."""
    old, ledgers = store.load(Entities, folder), {}
    for name, table in zip(("left", "right") if len(old.tables) == 2 else ("table",), old.tables, strict=True):
        columns = sorted(table.cells.columns)
        cells = np.column_stack([rows.hash_cells(table.cells[column]) for column in columns])
        known = rows.Rows(table.ids, rows.from_hex(table.hashes), tuple(int(column, 16) for column in columns), cells)
        ledgers[name] = Ledger(name, "", known, known.first_keys(name), largest=len(known))
    keys, ids = np.concatenate([ledger.keys for ledger in ledgers.values()]), np.concatenate(old.ids)
    digest = entities.digest_of(keys, ids)
    return entities.Entities(
        keys, ids, old.issued, digest, old.version, changes=old.changes, turnover=old.turnover
    ), ledgers

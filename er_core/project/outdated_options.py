"""Reading options that params.yaml keeps from an earlier file, and that do not suit the file that is given now."""

import logging
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

from er_core.core.records import Table
from er_core.errors import UserError
from er_core.params import Params, TableFile
from er_core.project.folder import Project
from er_core.read.databases import is_database
from er_core.read.frames import read_place
from er_core.runtime import store

log = logging.getLogger(__name__)

_OF_ONE_FILE = ("header", "sheet", "separator", "encoding", "query")


def outdated_options(project: Project, params: Params, given: Container[str]) -> list[str]:
    """The dotted keys of the options to drop. `given` has the keys that this command sets, which always stand."""
    outdated = []
    for side, file in params.tables.items():
        kept = [name for name in _OF_ONE_FILE if getattr(file, name) is not None]
        kept = [name for name in kept if f"tables.{side}.{name}" not in given]
        for name in _unsuited(project, side, file, kept) if kept else ():
            log.warning("--%s %s was for an earlier file, and is dropped for %s.", name, getattr(file, name), file.path)
            outdated.append(f"tables.{side}.{name}")
    return outdated


def _unsuited(project: Project, side: str, file: TableFile, kept: list[str]) -> tuple[str, ...]:
    """The fewest options to drop so that the file has most of the columns that the table had last time.

    If it never has, it is another table, and all are dropped. If it cannot be read at all, the run will say why.
    """
    place = project.locate(file.path)
    if is_database(place) or place.is_fifo():  # a query may be slow, and a pipe can be read only once
        return ()
    known, readable = _last_columns(project, side), False
    for dropped in _subsets(kept):
        unset: dict[str, Any] = dict.fromkeys(dropped)
        with suppress(UserError):
            columns = read_place(file.path, str(place), replace(file, **unset)).cells.columns
            if known is None or 2 * len(known.intersection(columns)) > min(len(known), len(columns)):
                return dropped
            readable = True
    return tuple(kept) if readable else ()


def _subsets(names: list[str]) -> Iterator[tuple[str, ...]]:
    return (subset for size in range(len(names) + 1) for subset in combinations(names, size))


def _last_columns(project: Project, side: str) -> set[str] | None:
    if not (folder := project["tables"] / side).is_dir():
        return None
    table = store.load(Table, folder)
    return {*table.values.columns, *filter(None, [table.id_column])}

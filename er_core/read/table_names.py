"""The short names of several tables. Each starts its records' ids, and names a snapshot and an output file."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath

from er_core.core.records import Goal, Table
from er_core.errors import UserError

MOST_TABLES = 100
NAME = r"\w[\w-]{0,49}"
_ENDINGS = r"(?i)\.[^.]*(\.(gz|bz2|xz|zst|zip))?$"


def plain_names(count: int, goal: Goal) -> tuple[str, ...]:
    """The names of one table to deduplicate, or of two to link. There are none for several, which have their own."""
    return {(1, "dedupe"): ("table",), (2, "link"): ("left", "right")}.get((count, goal), ())


def name_of_file(path: str) -> str:
    """The file's stem, with `_` for what a name cannot hold. A pattern with no letters takes its folder's name."""
    for part in reversed(PurePath(path.removeprefix("env:")).parts):
        if name := re.sub(r"[^\w-]+", "_", re.sub(_ENDINGS, "", part)).strip("_-")[:50]:
            return name
    return "table"


def mistake_in(names: Collection[str]) -> str | None:
    """What is wrong with these names for several tables, and the remedy."""
    if len(names) > MOST_TABLES:
        return f"{len(names)} tables are more than the limit of {MOST_TABLES}: give alike files as one, by a pattern"
    if odd := [name for name in names if not (isinstance(name, str) and re.fullmatch(NAME, name))]:
        return f"{odd[0]!r} cannot name a table: use up to 50 letters, digits, `_` and `-`"
    counts = Counter(name.casefold() for name in names)
    if repeated := [name for name in names if counts[name.casefold()] > 1]:
        return f"two tables are named {repeated[0]!r}: give each its own name, as NAME=PATH or in a dict"
    return None


def check_names(names: Sequence[str]) -> None:
    if mistake := mistake_in(names):
        raise UserError(f"The tables cannot be used, because {mistake.replace(': ', '. To go on, ', 1)}.")


def with_names(tables: Iterable[Table], names: Sequence[str]) -> tuple[Table, ...]:
    """The tables with these short names, or as they are if there are none."""
    if not names:
        return tuple(tables)
    return tuple(replace(table, short_name=names[n], number=n) for n, table in enumerate(tables))

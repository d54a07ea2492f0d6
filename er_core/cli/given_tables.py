"""The tables on the command line of `er link` and `er dedupe`: their names, and the reading options for each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from glob import iglob
from pathlib import Path
from typing import Any

from er_core.core.records import Goal
from er_core.errors import UserError
from er_core.read.table_names import NAME, check_names, name_of_file, plain_names


@dataclass(frozen=True)
class GivenTables:
    """`paths` is by the names in the settings. `aliases` leads to those from the names that the user gave."""

    paths: dict[str, Path]
    aliases: dict[str, str]
    several: bool

    def reading(self, option: str, options: Mapping[str, Any]) -> dict[str, Any]:
        """A reading option's value for each table that has one. `NAME=VALUE` and `--left-OPTION` outrank the rest."""
        for_all: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for text in options[option] or ():
            name, equals, value = text.partition("=")
            if equals and name in self.aliases:
                own[self.aliases[name]] = _typed(option, value)
            else:
                for_all = dict.fromkeys(self.paths, _typed(option, text))
        for side in ("left", "right"):
            if (value := options.get(f"{side}_{option}")) is not None:
                if self.several:
                    raise UserError(f"--{side}-{option} is for two tables. For one of several, give --{option} NAME=….")
                own[side] = value
        return for_all | own


def given_tables(texts: Sequence[str], goal: Goal) -> GivenTables:
    """Each text is PATH or NAME=PATH. One table to deduplicate, and two to link, keep their usual names."""
    stated, paths = zip(*map(_name_and_path, texts), strict=True)
    if not (names := plain_names(len(texts), goal)):
        names = tuple(name or name_of_file(path) for name, path in zip(stated, paths, strict=True))
        check_names(names)
        return GivenTables(dict(zip(names, map(Path, paths), strict=True)), {name: name for name in names}, True)
    aliases = {alias: name for alias, name in zip(stated, names, strict=True) if alias}
    return GivenTables(dict(zip(names, map(Path, paths), strict=True)), aliases, False)


def _name_and_path(text: str) -> tuple[str, str]:
    """A path such as `day=2024-01-31/part.csv` has no name, if there is such a file."""
    found = re.fullmatch(f"({NAME})=(.+)", text, re.DOTALL)
    if not found or Path(text).exists() or next(iglob(text, recursive=True), None):  # noqa: PTH207
        return "", text
    return found[1], found[2]


def _typed(option: str, text: str) -> str | int:
    if option != "header":
        return text
    try:
        return int(text)
    except ValueError:
        raise UserError(f"--header {text}: give the number of the row that names the columns, or 0.") from None

"""`state/entities/`: the entities of the last published result, and how each result changed them.

Each version is a folder that appears whole. Older ones keep only their `changes.csv`, which holds no record's values.
"""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from er_core.core.records import Table
from er_core.project.folder import Project
from er_core.publish.entities import Entities
from er_core.runtime import store
from er_core.runtime.files import replace_folder

CHANGES = "changes.csv"
SAMPLE = 2_000


@dataclass(frozen=True)
class Profile:
    """What the next table is checked against."""

    rows: int
    sample: pl.DataFrame

    @classmethod
    def of(cls, table: Table) -> "Profile":
        return cls(len(table.ids), table.values.sample(min(SAMPLE, len(table.ids)), seed=0))


def versions(project: Project) -> list[Path]:
    """Oldest first."""
    return sorted((path for path in project["history"].glob("*") if path.name.isdigit()), key=lambda p: int(p.name))


def last_entities(project: Project) -> Entities | None:
    return store.load(Entities, known[-1] / "entities") if (known := versions(project)) else None


def last_profiles(project: Project) -> tuple[Profile, ...]:
    return store.load(tuple, known[-1] / "profiles", Profile) if (known := versions(project)) else ()


def past_changes(project: Project, count: int) -> list[pl.DataFrame]:
    """Those of the last `count` versions but the first, which had nothing to change."""
    return [pl.read_csv((folder / CHANGES).read_bytes()) for folder in versions(project)[1:][-count:]]


def remember(project: Project, entities: Entities, tables: tuple[Table, ...]) -> None:
    folder = project["history"] / str(entities.version)
    if not folder.exists():
        replace_folder(folder, partial(_save, entities, tables), project["state"])
    for older in versions(project)[:-1]:
        for part in ("entities", "profiles"):
            shutil.rmtree(older / part, ignore_errors=True)


def _save(entities: Entities, tables: tuple[Table, ...], folder: Path) -> None:
    store.save(entities, folder / "entities")
    store.save(tuple(map(Profile.of, tables)), folder / "profiles")
    entities.changes.write_csv(folder / CHANGES)

"""`state/entities/`: the entities of the last published result, its tables' ledgers, and how each result changed.

Each version is a folder that appears whole. Older ones keep only their `changes.csv`, which holds no record's values.
`data/entity-ids.json` has the highest id issued, for git to carry to a clone that has no history.
"""

import json
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from er_core.core.records import Table
from er_core.errors import UserError, check_format
from er_core.project.backup import back_up
from er_core.project.first_history import is_first_format, read_first_format
from er_core.project.folder import Project
from er_core.publish.entities import Entities
from er_core.runtime import store
from er_core.runtime.files import link_or_copy, replace_folder, write_file

CHANGES, ENTITIES, LEDGERS, PROFILES = "changes.csv", "entities", "ledgers", "profiles"
EXPERIMENT = "EXPERIMENT.txt"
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
    if not (known := versions(project)):
        return None
    folder = known[-1] / ENTITIES
    return read_first_format(folder)[0] if is_first_format(folder) else store.load(Entities, folder)


def last_profiles(project: Project) -> tuple[Profile, ...]:
    """There are none in a history that was restored from its backup, since a profile holds values."""
    known = versions(project)
    return store.load(tuple, known[-1] / PROFILES, Profile) if known and (known[-1] / PROFILES).is_dir() else ()


def past_changes(project: Project, count: int) -> list[pl.DataFrame]:
    """Those of the last `count` versions but the first, which had nothing to change."""
    return [pl.read_csv((folder / CHANGES).read_bytes()) for folder in versions(project)[1:][-count:]]


def committed_ids(project: Project) -> tuple[int, str]:
    """The highest id and the digest of the last result that git knows of."""
    if (file := project["issued"]).exists():
        try:
            found = json.loads(file.read_bytes())
            check_format(file, found["format"], store.FORMAT)
            return int(found["issued"]), found["result"]
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{file} is damaged. After a merge, keep the side with the higher `issued`.") from None
    # Format 1 had no such file, but its metrics are in git too, and show that ids were issued.
    metrics = project["publish"] / "metrics.json"
    if versions(project) or not metrics.exists() or (project["publish"] / EXPERIMENT).exists():
        return 0, ""
    return int(b'records"' in metrics.read_bytes()), ""


def remember(project: Project, entities: Entities, tables: tuple[Table, ...]) -> None:
    """Add a published result to the history. `state/ledgers` must be those of its tables."""
    folder = project["history"] / str(entities.version)
    if not all((folder / part).is_dir() for part in (LEDGERS, PROFILES)):
        replace_folder(folder, partial(_save, project, entities, tables), project["state"])
    for older in versions(project)[:-1]:
        for part in (ENTITIES, LEDGERS, PROFILES):
            shutil.rmtree(older / part, ignore_errors=True)
    back_up(project, "history")
    # A clone that only repeats the committed result leaves the file as it is.
    issued, digest = committed_ids(project)
    issued = issued if digest == entities.digest else max(issued, entities.issued)
    content = {"format": store.FORMAT, "issued": issued, "result": entities.digest}
    write_file(project["issued"], json.dumps(content, indent=1) + "\n")


def _save(project: Project, entities: Entities, tables: tuple[Table, ...], folder: Path) -> None:
    store.save(entities, folder / ENTITIES)
    store.save(tuple(map(Profile.of, tables)), folder / PROFILES)
    shutil.copytree(project["ledgers"], folder / LEDGERS, copy_function=link_or_copy)
    entities.changes.write_csv(folder / CHANGES)

"""`tracking/runs/`: each tracked run's inputs and entities, under its MLflow id, to rebuild it or compare it."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from er_core.core.record_names import own_ids
from er_core.errors import UserError
from er_core.pipeline.run import Run
from er_core.pipeline.table import HISTORY, INPUTS
from er_core.project.folder import Project
from er_core.project.provenance import Provenance
from er_core.project.scaffold import write_scaffold
from er_core.project.settings import change_settings
from er_core.publish.entities import name_entities
from er_core.runtime import store
from er_core.runtime.digests import code_version
from er_core.runtime.files import replace_folder, write_file

CODE = "code-version"
OWNER = "project-folder"
_RECORD, _ENTITIES = "run.json", "entities"
_SHORTEST_ID = 5  # anything shorter that is all digits is a run's number


@dataclass(frozen=True)
class TrackedRun:
    """A run that MLflow took. `name` starts with its `number`, which counts the project's runs.

    `fingerprint` is equal for two runs with the same results, from the same inputs, in the same store. `server` is the
    address of the MLflow server that has it, unless it is in a database.
    """

    id: str
    number: int
    name: str
    experiment_id: str
    server: str | None
    fingerprint: str
    provenance: Provenance
    metrics: dict[str, float]


def archive(project: Project, run: Run, run_id: str) -> None:
    """Copy a run's inputs. Its labels come from `results/`, since more may have been given while it ran."""

    def fill(folder: Path) -> None:
        copy = Project(folder)
        for name in set(INPUTS) - {"labels"}:
            shutil.copytree(project[name], copy[name])
        shutil.copyfile(project["publish"] / "labels.csv", copy["labels"])
        shutil.copyfile(project["params"], copy["params"])
        store.save(_entities(run), folder / _ENTITIES)
        (folder / OWNER).write_bytes(bytes(project.root.resolve()))
        (folder / CODE).write_text(code_version(), encoding="utf-8")

    replace_folder(project["runs"] / run_id, fill, project["tracking"])


def _entities(run: Run) -> pl.DataFrame:
    records = run.fetch("validate")
    entities = name_entities(records, run.fetch("resolve").frame, run.fetch(HISTORY))
    table = pl.col("table").replace_strict(dict(enumerate(run.params.tables)))
    ids = own_ids(records.rows["id"]) if records.schema.names else records.rows["id"]
    return records.rows.select(table, ids, key=entities.keys, entity=entities.ids)


def entities_in(folder: Path) -> pl.DataFrame:
    """`table`, `id` and `entity` for each row, and the `key` that its record has in every run."""
    return store.load(pl.DataFrame, folder / _ENTITIES)


def note_tracked(project: Project, run: TrackedRun) -> None:
    write_file(project["runs"] / run.id / _RECORD, json.dumps(asdict(run), indent=1))


def tracked_in(folder: Path) -> TrackedRun | None:
    """None for a run that MLflow did not take whole, that was pruned, or that er 0.1.0 tracked."""
    if not (folder / _RECORD).exists():
        return None
    found = json.loads((folder / _RECORD).read_bytes())
    return TrackedRun(**found | {"provenance": Provenance(**found["provenance"])})


def last_tracked(project: Project) -> TrackedRun | None:
    return max(filter(None, map(tracked_in, archived(project))), key=lambda run: run.number, default=None)


def archived(project: Project) -> list[Path]:
    """Oldest first."""
    return sorted((file.parent for file in project["runs"].glob(f"*/{CODE}")), key=archived_at)


def archived_at(run: Path) -> float:
    return (run / CODE).stat().st_mtime


def find_run(project: Project, given: str) -> Path:
    """The folder of the run with this number, name, or start of an id."""
    kept = {folder: tracked_in(folder) for folder in archived(project) if Project(folder).exists()}
    found = [folder for folder, run in kept.items() if run and given in (str(run.number), run.name)]
    if not found and not (given.isdecimal() and len(given) < _SHORTEST_ID):
        found = [folder for folder in kept if folder.name.startswith(given)]
    if len(found) != 1:
        latest = "".join(f"\n  {run.name if run else folder.name}" for folder, run in list(kept.items())[-5:])
        known = (
            f"Give a run's number, or the start of its id. The latest are:{latest}" if kept else "`er run` makes one."
        )
        raise UserError(f"{project.root} has kept {'several runs' if found else 'no run'} {given!r}. {known}")
    return found[0]


def find_tracked(project: Project, given: str) -> TrackedRun:
    if not (run := tracked_in(find_run(project, given))):
        raise UserError(f"The run {given!r} has only its inputs kept. `er rebuild` makes its result again.")
    return run


def restore(project: Project, given: str, target: Project) -> bool:
    """Copy a run's settings and inputs into a new folder, and say whether the installed code is that run's."""
    folder = find_run(project, given)
    target.check_free()
    shutil.copytree(
        folder, target.root, ignore=shutil.ignore_patterns(CODE, OWNER, _RECORD, _ENTITIES), dirs_exist_ok=True
    )
    # A past result must not replace today's in the database.
    if text := change_settings(target, {"export.database": None}).text:
        write_file(target["params"], text)
    write_scaffold(target)
    return (folder / CODE).read_text(encoding="utf-8") == code_version()

"""The sources: labelled tasks to learn from, each a folder in the benchmarks' layout or an earlier project."""

from dataclasses import replace
from pathlib import Path

import polars as pl
from ruamel.yaml import YAML, YAMLError

from er_core.core.labels import EDITED, STATUS, pair_key
from er_core.core.pairs import IDS
from er_core.core.records import Table
from er_core.errors import UserError
from er_core.identity.marked_pairs import for_tables
from er_core.read import read_labels
from er_core.read.tasks import Task, load_task
from er_core.runtime import store


def load_source(folder: Path) -> Task:
    """A task that has a truth, or a `train` split with a sure label. A project's labels are its `train` split."""
    task = _from_project(folder) if (folder / "data" / "tables").is_dir() else load_task(folder)
    if "train" in task.splits and task.splits["train"]["label"].count():
        return task
    if task.truth is None:
        raise UserError(
            f"The source {folder} has no labels. Give a task with a truth or train.csv, or label the project."
        )
    return replace(task, splits={})


def _from_project(folder: Path) -> Task:
    """A project as a task: its snapshots without the ignored columns, and its labels. A person's override simulated."""
    try:
        settings = YAML(typ="safe").load(folder / "params.yaml")
        sides, ignored = sorted(settings["tables"]), set(map(str, settings["columns"]["ignore"]))
    except (OSError, YAMLError, KeyError, TypeError):
        raise UserError(
            f"The settings of the source {folder} cannot be read. `er refresh {folder}` says why."
        ) from None
    tables = [store.load(Table, folder / "data" / "tables" / side) for side in sides]
    evidence = [
        replace(t, values=pl.DataFrame([column for column in t.values if column.name not in ignored])) for t in tables
    ]
    by_side, several = dict(zip(sides, tables, strict=True)), bool(tables[0].short_name)
    files = (folder / part / "labels.csv" for part in ("results", "data"))
    labels, splits = [_still_valid(file, by_side) for file in files if file.is_file()], {}
    if labels:
        splits["train"] = pl.concat(labels).filter(
            pl.struct(pair_key(len(tables) == 2 and not several)).is_last_distinct()
        )
    return Task(folder.resolve().name, folder.resolve().name, tuple(evidence), None, splits)


def _still_valid(file: Path, tables: dict[str, Table]) -> pl.DataFrame:
    """The labels whose records are still in the tables, by today's ids."""
    labels = for_tables(read_labels(file), tables, file)
    if STATUS in labels.columns:
        labels = labels.filter(pl.col(STATUS).is_null() | (pl.col(STATUS) == EDITED))
    return labels.select(*IDS, "label")

"""The sources: labelled tasks to learn from, each a folder in the benchmarks' layout or an earlier project."""

from dataclasses import replace
from pathlib import Path

import polars as pl
from ruamel.yaml import YAML, YAMLError

from er_core.core.labels import pair_key, with_marks
from er_core.core.pairs import IDS
from er_core.core.records import Table
from er_core.errors import UserError
from er_core.read import read_labels, row_hashes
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
    files = (folder / part / "labels.csv" for part in ("results", "data"))
    labels, splits = [_still_valid(read_labels(file), tables) for file in files if file.is_file()], {}
    if labels:
        splits["train"] = pl.concat(labels).filter(pl.struct(pair_key(len(tables) == 2)).is_last_distinct())
    return Task(folder.resolve().name, folder.resolve().name, tuple(evidence), None, splits)


def _still_valid(labels: pl.DataFrame, tables: list[Table]) -> pl.DataFrame:
    """The labels whose ids still name the same rows. results/labels.csv has the others under their new ids."""
    labels = with_marks(labels)
    for side, table in (("left", tables[0]), ("right", tables[-1])):
        now = pl.col(f"{side}_id").replace_strict(table.ids, row_hashes(table), default=None)
        labels = labels.filter(pl.col(f"{side}_hash").is_null() | (pl.col(f"{side}_hash") == now))
    return labels.select(*IDS, "label")

"""Snapshots of the user's inputs, in `data/`. They have fixed names, so no file name reaches DVC or a shell."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from er_core.core.records import Table
from er_core.errors import UserError
from er_core.match.dtal.embed import FileSpace
from er_core.params import Params
from er_core.pipeline.inputs import checked_truth, load_model, load_sources
from er_core.project.folder import Project
from er_core.project.registry import model_folder
from er_core.read import read_table, read_truth
from er_core.read.synonym_files import read_synonyms
from er_core.read.table_names import with_names
from er_core.read.tasks import Task
from er_core.runtime import store
from er_core.runtime.digests import digest
from er_core.runtime.files import replace_folder


@dataclass(frozen=True)
class Sources:
    """The inputs that the settings name, freshly read. `copies` has the same values, by their snapshot's folder."""

    inputs: dict[str, Any]
    copies: dict[Path, Any]


def read_sources(project: Project, params: Params) -> Sources:
    located = project.locate
    for path in filter(None, [*(file.path for file in params.tables.values()), params.truth, params.synonyms]):
        project.check_outside(located(path))
    files = params.tables.values()
    tables = with_names((read_table(located(file.path), file, file.path) for file in files), params.short_names)
    others = {
        "truth": checked_truth(read_truth(located(params.truth)), tables, params.truth) if params.truth else None,
        "model": _read_model(project, params),
        "sources": load_sources([located(path) for path in params.sources]),
        "vectors": FileSpace.at(located(params.vectors)) if params.vectors else None,
        "synonyms": read_synonyms(located(params.synonyms)) if params.synonyms else None,
    }
    copies = {project["tables"] / side: table for side, table in zip(params.tables, tables, strict=True)}
    nothing_as_none = {project[name]: value if params.at(name) else None for name, value in others.items()}
    return Sources({"tables": tables} | others, copies | nothing_as_none)


def _read_model(project: Project, params: Params) -> Any:
    if not params.model:
        return None
    with model_folder(project, params.model) as folder:
        return load_model(folder, params.matcher)


def is_copied(project: Project, folder: Path, value: Any) -> bool:
    if not folder.is_dir():
        return False
    with TemporaryDirectory(dir=project["state"]) as draft:
        store.save(value, Path(draft))
        return digest(Path(draft)) == digest(folder)


def copy(project: Project, folder: Path, value: Any) -> None:
    replace_folder(folder, partial(store.save, value), project["work"])


def has_tables(project: Project, params: Params) -> bool:
    return all((project["tables"] / side).is_dir() for side in params.tables)


def load_tables(project: Project, names: Iterable[str]) -> dict[str, Table]:
    if missing := [project["tables"] / name for name in names if not (project["tables"] / name).is_dir()]:
        folder = missing[0] if project["tables"].is_dir() else project["tables"]
        raise UserError(f"{folder} is missing. `er refresh {project.root}` copies it there.")
    return {name: store.load(Table, project["tables"] / name) for name in names}


def dropped_tables(project: Project, params: Params) -> list[Path]:
    """The snapshots of tables that the settings no longer name."""
    return [each for each in project["tables"].glob("*") if each.name not in params.tables and each.is_dir()]


def load_input(project: Project, params: Params, name: str) -> Any:
    """One of the stages' `INPUTS` that is a snapshot."""
    if not project[name].is_dir():
        if name == "synonyms" and not params.synonyms:  # a project of 0.1.0 has no such folder until it is refreshed
            return None
        raise UserError(f"{project[name]} is missing. `er refresh {project.root}` copies it there.")
    if name == "tables":
        tables = tuple(load_tables(project, params.tables).values())
        copied = [(table.number, table.short_name) for table in tables if table.short_name]
        if copied != list(enumerate(params.short_names)) or dropped_tables(project, params):
            raise UserError(f"`tables` in {project['params']} has changed. `er refresh {project.root}` takes that up.")
        return tables
    # Asking the matcher for its class of model means importing it, which most stages have no need of.
    if store.holds_none(project[name]) != (not params.at(name)):
        raise UserError(f"`{name}` in {project['params']} has changed. `er refresh {project.root}` takes that up.")
    if not params.at(name):
        return () if name == "sources" else None
    if name == "model":
        return load_model(project[name], params.matcher)
    if name in ("sources", "synonyms"):
        return store.load(tuple, project[name], Task)
    return store.load(FileSpace if name == "vectors" else pl.DataFrame, project[name])

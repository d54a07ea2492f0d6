"""Bring a project up to date with what the user gave. Everything is checked before anything is written."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from er_core.core.labels import checked_labels
from er_core.core.records import Synonyms
from er_core.errors import UserError
from er_core.params import Params
from er_core.pipeline.stage_call import run_stage
from er_core.pipeline.table import STAGES
from er_core.prepare import ColumnOptions, prepare
from er_core.prepare.rule_codes import find_rules
from er_core.project import snapshots
from er_core.project.expectations import draft_expectations
from er_core.project.folder import Project
from er_core.project.label_store import create_labels, import_labels, is_unmarked, mark_labels, stored_labels
from er_core.project.refusal import lift_refusal
from er_core.project.registry import SCHEME
from er_core.project.relocation import relocate
from er_core.project.scaffold import write_scaffold
from er_core.project.settings import Settings
from er_core.read import read_labels
from er_core.runtime.files import write_file
from er_core.runtime.progress import bar


@contextmanager
def refreshed(
    project: Project, settings: Settings, labels: Path | None = None, redraft: bool = False
) -> Iterator[dict[str, Any]]:
    """Hold the project's lock, with its files up to date, and yield the values that are in memory by then.

    `labels` is a file to import. `redraft` says that a person chose these tables: it lifts a gate's refusal, and fits
    the expectations to them anew, unless the user has edited those.
    """
    params = settings.params
    with ExitStack() as held:
        # The lock is a file in the project, and a mistake must not leave a new folder behind.
        if existed := project.exists():
            held.enter_context(project.locked())
        sources = snapshots.read_sources(project, params)
        values, tables = sources.inputs, sources.inputs["tables"]
        imported = checked_labels(read_labels(labels), tables, str(labels)) if labels else None
        unmarked = is_unmarked(stored_labels(project))
        stale = [folder for folder, value in sources.copies.items() if not snapshots.is_copied(project, folder, value)]
        if stale or settings.text or labels:
            with bar(STAGES["validate"].description):
                values["validate"] = run_stage(STAGES["validate"], params, values.__getitem__)
            find_rules(tables, values["validate"].schema, params.rules.model_dump())

        if settings.text:
            write_file(project["params"], settings.text)
        if not existed:
            held.enter_context(project.locked())
        write_scaffold(project, _inputs(project, params, labels))
        relocate(project)
        if stale and unmarked:
            _mark_by_the_old_tables(project, params, values["synonyms"] or ())
        for folder in stale:
            snapshots.copy(project, folder, sources.copies[folder])
        draft_expectations(project, dict(zip(params.tables, tables, strict=True)), redraft)
        if redraft:
            lift_refusal(project)
        create_labels(project)
        if not project["audit"].exists():  # DVC needs every dependency to be there
            snapshots.copy(project, project["audit"], None)
        if imported is not None:
            import_labels(project, imported, tables)
            mark_labels(project, values["validate"])
        del sources, tables  # the driver frees each value once it is done with it
        yield values


def _inputs(project: Project, params: Params, labels: Path | None) -> list[Path]:
    """The user's files that hold records, or words of them."""
    paths = [*(table.path for table in params.tables.values()), params.truth, params.model, params.vectors]
    named = [path for path in (*paths, *params.sources) if path and not path.startswith(("env:", SCHEME))]
    files = [*map(project.locate, named), *([labels] if labels else [])]
    return [file for file in files if not project.holds(file)]


def _mark_by_the_old_tables(project: Project, params: Params, synonyms: Synonyms) -> None:
    """The ids of labels that were typed in are those of the tables that are about to be replaced."""
    if not all((project["tables"] / side).is_dir() for side in params.tables):
        return
    tables = snapshots.load_input(project, params, "tables")
    try:
        records = prepare(tables, ColumnOptions(**params.columns.model_dump()), synonyms=synonyms)
    except UserError:  # the settings name columns that only the new tables have
        records = prepare(tables, synonyms=synonyms)
    mark_labels(project, records)

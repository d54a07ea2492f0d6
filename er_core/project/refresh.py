"""Bring a project up to date with what the user gave. Everything is checked before anything is written."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from er_core.core.labels import checked_labels
from er_core.identity.marked_pairs import check_given, for_tables
from er_core.params import Params
from er_core.pipeline.stage_call import run_stage
from er_core.pipeline.stages.publishing import golden_options
from er_core.pipeline.table import STAGES
from er_core.prepare.originals import Originals
from er_core.prepare.rule_codes import find_rules
from er_core.project import snapshots
from er_core.project.backup import restore
from er_core.project.expectations import draft_expectations
from er_core.project.folder import Project
from er_core.project.label_store import import_labels, stored_labels
from er_core.project.recognition import recogniser_of, replacing_tables, settled_recogniser
from er_core.project.refusal import lift_refusal
from er_core.project.registry import SCHEME
from er_core.project.relocation import relocate
from er_core.project.scaffold import write_scaffold
from er_core.project.settings import Settings
from er_core.project.watched_columns import watched_columns
from er_core.publish.golden.survivorship_rules import check_options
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
        by_side = dict(zip(params.tables, tables, strict=True))
        if imported is not None and not existed:
            for_tables(imported, by_side, labels, params.columns.ignore, str(labels))
        stored_labels(project)  # a mistake in that file shows before anything is written
        stale = [folder for folder, value in sources.copies.items() if not snapshots.is_copied(project, folder, value)]
        dropped = snapshots.dropped_tables(project, params)
        if stale or dropped or settings.text or labels:
            with bar(STAGES["validate"].description):
                values["validate"] = run_stage(STAGES["validate"], params, values.__getitem__)
            find_rules(tables, values["validate"].schema, params.rules.model_dump())
            check_options(Originals(values["validate"], tables), golden_options(params))

        if settings.text:
            write_file(project["params"], settings.text)
        if not existed:
            held.enter_context(project.locked())
        restore(project)
        write_scaffold(project, _inputs(project, params, labels))
        relocate(project)
        replaced = bool(dropped) or any(folder.parent == project["tables"] for folder in stale)
        with replacing_tables(project, params, by_side, values["validate"]) if replaced else nullcontext():
            # New tables first: until all are there, a run that follows a crash takes the others for the old ones.
            for folder in sorted(stale, key=Path.exists):
                snapshots.copy(project, folder, sources.copies[folder])
            for folder in dropped:
                shutil.rmtree(folder)
        schema = values["validate"].schema if "validate" in values else None
        draft_expectations(project, by_side, redraft, watched_columns(project, params, schema))
        if redraft:
            lift_refusal(project)
        if labels and imported is not None:
            recogniser = recogniser_of(project, params) if replaced else settled_recogniser(project, params)
            import_labels(project, recogniser, check_given(recogniser, imported, labels))
            del recogniser
        elif not replaced:
            settled_recogniser(project, params)
        del sources, tables, by_side  # the driver frees each value once it is done with it
        yield values


def _inputs(project: Project, params: Params, labels: Path | None) -> list[Path]:
    """The user's files that hold records, or words of them."""
    paths = [*(table.path for table in params.tables.values()), params.truth, params.model, params.vectors]
    named = [
        path
        for path in (*paths, *params.sources, params.export.database)
        if path and not path.startswith(("env:", SCHEME))
    ]
    files = [*map(project.locate, named), *([labels] if labels else [])]
    return [file for file in files if not project.holds(file)]

"""Gates: checks that stop an unattended run from publishing tables or entities unlike the last good run's."""

import os
from statistics import median

import numpy as np
import polars as pl

from er_core.core.records import Schema
from er_core.pipeline.run import Run
from er_core.project.drift import drift
from er_core.project.expectations import check_expectations
from er_core.project.folder import Project
from er_core.project.history import last_profiles, past_changes, versions
from er_core.project.last_good import last_good
from er_core.project.provenance import Change, Provenance, changed_settings, changes, flat_settings
from er_core.project.refusal import or_accept, refuse
from er_core.project.watched_columns import watched_columns
from er_core.publish.entities import Entities
from er_core.runtime.digests import digest, digest_text
from er_core.runtime.files import write_file

FEW_ENTITIES = 10  # so many merges or splits are never too many
TIMES_THE_USUAL = 5
RUNS_THAT_ARE_USUAL = 10

_REMEDIES = {
    "settings": "Change the setting back in params.yaml",
    "model": "Go back to the earlier model",
    "synonyms": "Correct the synonyms",
    "sources": "Correct the sources",
    "vectors": "Go back to the earlier vectors",
    "code": "Go back to the earlier version of er",
    "tables": "Correct the tables",
    "labels": "Correct the labels",
}
"""What can change the entities, likeliest first: tables and labels change all the time, and the rest seldom."""
_HARMLESS_SETTINGS = ("baselines", "cluster.", "export.", "gates.", "gpu.", "tracking.")


def in_experiment() -> bool:
    """Whether `dvc exp run` started this process."""
    return "DVC_EXP_BASELINE_REV" in os.environ


def check_tables(project: Project, run: Run) -> None:
    """The gates go first, since their message says what has changed since the last good run, which helps more."""
    if not in_experiment():
        gate_tables(project, run)
    tables = dict(zip(run.params.tables, run.fetch("tables"), strict=True))
    check_expectations(project, tables, run.params.columns.types, watched_columns(project, run.params))


def gate_tables(project: Project, run: Run, schema: Schema | None = None) -> None:
    """Check the tables against those of the last published result, unless they have passed that check already."""
    params, passed, good = run.params, project["state"] / "passed", last_good(project)
    tables = dict(zip(params.tables, run.fetch("tables"), strict=True))
    profiles = dict(zip(good.provenance.tables if good else tables, last_profiles(project), strict=False))
    watched = watched_columns(project, params, schema)
    columns = {
        name: {c for c in (*profile.sample.columns, *tables[name].values.columns) if watched(name, c)}
        for name, profile in profiles.items()
        if name in tables and not (good and good.provenance.tables[name] == digest(project["tables"] / name))
    }
    as_text = [(name, sorted(names)) for name, names in columns.items()]
    check = digest_text(repr((digest(project["tables"]), len(versions(project)), params.gates, as_text)))
    if passed.exists() and passed.read_text(encoding="utf-8") == check:
        return
    found = [
        (name, each) for name in columns for each in drift(profiles[name], tables[name], params.gates, columns[name])
    ]
    if found:
        failures = [f"{tables[name].name}: {each.what}" for name, each in sorted(found, key=lambda it: it[1].rank)]
        options = tuple(f"tables.{name}." for name, _ in found)
        settings = changed_settings(good.provenance.settings, flat_settings(params)) if good else []
        causes = [change for change in settings if change.name.startswith(options)]
        remedy = or_accept(project, _REMEDIES["settings" if causes else "tables"])
        refuse(project, "The tables are not like those of the last good run", [*_blamed(causes), *failures], remedy)
    write_file(passed, check)


def gate_entities(project: Project, run: Run, entities: Entities) -> None:
    """Refuse a result that merges or splits far more entities than this project's results usually do."""
    if entities.version == len(versions(project)):
        return
    count = len(np.unique(entities.ids)) + _count(entities.changes, "merged")
    past, failures = past_changes(project, RUNS_THAT_ARE_USUAL), []
    share = run.params.gates.entities + entities.turnover  # rows that come and go bring merges and splits of their own
    for kind in ("merged", "split"):
        usual = median([_count(earlier, kind) for earlier in past] or [0])
        limit = int(max(FEW_ENTITIES, share * count, TIMES_THE_USUAL * usual))
        if (found := _count(entities.changes, kind)) > limit:
            failures.append(f"{found:,} entities would be {kind}; the usual is {usual:,.0f}, and the limit {limit:,}")
    if failures:
        kinds = [cause.kind for cause in causes] if (causes := _causes(project, run)) else ["tables"]
        remedy = or_accept(project, _REMEDIES[kinds[0]])
        # A refusal of a setting alone ends when that is changed again.
        inputs = ["tables", "params"] if set(kinds) == {"settings"} else ["tables"]
        refuse(
            project, "The result changes far more entities than usual", [*_blamed(causes), *failures], remedy, inputs
        )


def _causes(project: Project, run: Run) -> list[Change]:
    """What has changed since the last good run and can change the entities, likeliest first."""
    found = changes(good.provenance, Provenance.of(project, run)) if (good := last_good(project)) else []
    found = [each for each in found if not (each.kind == "settings" and each.name.startswith(_HARMLESS_SETTINGS))]
    return [each for kind in _REMEDIES for each in found if each.kind == kind]


def _blamed(causes: list[Change]) -> list[str]:
    first = [f"the likeliest cause: {cause.said}" for cause in causes[:1]]
    return first + [f"also, {cause.said}" for cause in causes[1:]]


def _count(changes: pl.DataFrame, kind: str) -> int:
    return changes.filter(change=kind)["before"].n_unique()

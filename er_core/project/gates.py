"""Gates: checks that stop an unattended run from publishing tables or entities unlike the last good run's."""

import os
import re
from collections.abc import Sequence
from statistics import median

import numpy as np
import polars as pl

from er_core.core.records import Table
from er_core.params import Params
from er_core.project.drift import drift
from er_core.project.folder import Project
from er_core.project.history import last_profiles, past_changes, versions
from er_core.project.refusal import refuse
from er_core.publish.entities import Entities
from er_core.runtime.digests import digest, digest_text
from er_core.runtime.files import write_file

FEW_ENTITIES = 10  # so many merges or splits are never too many
TIMES_THE_USUAL = 5
RUNS_THAT_ARE_USUAL = 10


def in_experiment() -> bool:
    """Whether `dvc exp run` started this process."""
    return "DVC_EXP_BASELINE_REV" in os.environ


def gate_tables(project: Project, params: Params, tables: Sequence[Table]) -> None:
    """Check the tables against those of the last published result, unless they have passed that check already."""
    passed = project["state"] / "passed"
    # A rule would quietly stop holding if its column went blank, so that is watched even where it is no evidence.
    entries = [*params.rules.must_agree, *params.rules.never_differ, *params.rules.same_if]
    ruled = {name.strip() for entry in entries for name in (entry, *re.split("[=+]", entry))}
    ignored = [column for column in params.columns.ignore if column not in ruled]
    check = digest_text(repr((digest(project["tables"]), len(versions(project)), params.gates, ignored)))
    if passed.exists() and passed.read_text(encoding="utf-8") == check:
        return
    failures = [
        f"{table.name}: {failure}"
        for profile, table in zip(last_profiles(project), tables, strict=False)
        for failure in drift(profile, table, params.gates, ignored)
    ]
    if failures:
        refuse(project, "The tables are not like those of the last good run", failures)
    write_file(passed, check)


def gate_entities(project: Project, params: Params, entities: Entities) -> None:
    """Refuse a result that merges or splits far more entities than this project's results usually do."""
    if entities.version == len(versions(project)):
        return
    count = len(np.unique(entities.ids)) + _count(entities.changes, "merged")
    past, failures = past_changes(project, RUNS_THAT_ARE_USUAL), []
    share = params.gates.entities + entities.turnover  # rows that come and go bring merges and splits of their own
    for kind in ("merged", "split"):
        usual = median([_count(changes, kind) for changes in past] or [0])
        limit = int(max(FEW_ENTITIES, share * count, TIMES_THE_USUAL * usual))
        if (found := _count(entities.changes, kind)) > limit:
            failures.append(f"{found:,} entities would be {kind}; the usual is {usual:,.0f}, and the limit {limit:,}")
    if failures:
        refuse(project, "The result changes far more entities than usual", failures)


def _count(changes: pl.DataFrame, kind: str) -> int:
    return changes.filter(change=kind)["before"].n_unique()

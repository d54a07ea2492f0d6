"""What a result was made from, and how that differs between two results."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from er_core.params import Params
from er_core.pipeline.run import Run
from er_core.pipeline.table import INPUTS
from er_core.project.folder import Project
from er_core.runtime.digests import code_version, digest, digest_text


@dataclass(frozen=True)
class Provenance:
    """`settings` are by dotted key. `tables` has a hash of each table by name, and `versions` of each other input and
    of the code. `rows` counts each table's rows, and `labels` the labels that people gave.
    """

    settings: dict[str, str]
    tables: dict[str, str]
    versions: dict[str, str]
    rows: dict[str, int]
    labels: int

    @classmethod
    def of(cls, project: Project, run: Run) -> "Provenance":
        """The labels are those that the run learned from, since more may have been given while it ran."""
        names, labels = list(run.params.tables), run.fetch("learn").labels.filter(pl.col("origin") != "simulated")
        versions = {name: digest(project[name]) for name in INPUTS if name not in ("tables", "labels")}
        versions |= {"labels": digest_text(labels.write_csv()), "code": code_version()}
        rows = {name: len(table.ids) for name, table in zip(names, run.fetch("tables"), strict=True)}
        tables = {name: digest(project["tables"] / name) for name in names}
        return cls(flat_settings(run.params), tables, versions, rows, len(labels))


@dataclass(frozen=True)
class Change:
    """`kind` is `settings`, `tables`, or a key of `Provenance.versions`. `name` is the setting's or the table's.

    `brief` is for a run's name, and `said` is a clause.
    """

    kind: str
    name: str
    brief: str
    said: str


def changes(before: Provenance, after: Provenance) -> list[Change]:
    """Settings come first, then tables, the other inputs, and the code."""
    found = changed_settings(before.settings, after.settings)
    for name, rows in after.rows.items():
        if before.tables.get(name) == after.tables[name]:
            continue
        if (was := before.rows.get(name, 0)) == rows:
            found.append(Change("tables", name, f"{name} edited", f"the table {name} was edited"))
        else:
            said = f"the table {name} went from {was:,} rows to {rows:,}"
            found.append(Change("tables", name, f"{name} {rows - was:+,} row{'s' * (abs(rows - was) > 1)}", said))
    for name, version in after.versions.items():
        if name == "labels" and before.labels != after.labels:
            said = f"the labels went from {before.labels:,} to {after.labels:,}"
            found.append(Change(name, name, f"{after.labels:,} label{'s' * (after.labels != 1)}", said))
        elif before.versions.get(name) != version and before.settings.get(name) == after.settings.get(name):
            found.append(Change(name, name, f"new {name}", f"the {name} changed"))
    return found


def changed_settings(before: dict[str, str], after: dict[str, str]) -> list[Change]:
    """A setting that only one of them has, as after an upgrade, is no change."""
    return [
        Change("settings", key, f"{key}={value}", f"the setting {key} went from {before[key]} to {value}")
        for key, value in after.items()
        if before.get(key, value) != value
    ]


def flat_settings(params: Params) -> dict[str, str]:
    return dict(_flat(params.model_dump()))


def _flat(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Column names stay values, since MLflow allows few characters in a key."""
    for key, value in settings.items():
        if isinstance(value, dict) and prefix + key not in ("columns.types", "export.golden"):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, str(value)

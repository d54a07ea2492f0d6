"""`state/last-good.json`: what the last published result was made from, so that a gate can say what has changed."""

import json
from dataclasses import asdict, dataclass

from er_core.core.records import Schema
from er_core.params import Params
from er_core.pipeline.run import Run
from er_core.project.folder import Project
from er_core.project.provenance import Provenance
from er_core.runtime.files import write_file

Alignment = list[dict[str, list[str]]]
"""For each field, its columns in each table, by the table's name."""


@dataclass(frozen=True)
class LastGood:
    provenance: Provenance
    alignment: Alignment


def last_good(project: Project) -> LastGood | None:
    if not project["last_good"].exists():
        return None
    found = json.loads(project["last_good"].read_bytes())
    return LastGood(Provenance(**found["provenance"]), found["alignment"])


def note_good_run(project: Project, run: Run) -> None:
    note = LastGood(Provenance.of(project, run), alignment_of(run.params, run.fetch("validate").schema))
    write_file(project["last_good"], json.dumps(asdict(note)))


def alignment_of(params: Params, schema: Schema) -> Alignment:
    return [dict(zip(params.tables, map(list, field.columns), strict=True)) for field in schema.fields]

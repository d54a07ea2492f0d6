"""The `publish` stage: write the result files."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from er_core.core.arrays import Floats
from er_core.core.labels import for_files
from er_core.core.records import Records
from er_core.evaluate.report import RunFacts, render
from er_core.lookup.stored_fit import Decided, FitWriter
from er_core.params import Params
from er_core.pipeline.stage_call import StageInputs
from er_core.pipeline.stages.deciding import outcome_of
from er_core.prepare.originals import Originals
from er_core.publish.entities import Entities, name_entities
from er_core.publish.exports import write_table
from er_core.publish.golden.golden_table import Golden, golden
from er_core.publish.golden.survivorship_rules import GoldenOptions
from er_core.publish.output_tables import output_tables
from er_core.runtime import store

GROUPS = "column_groups.json"
DATABASE_TABLES = {"golden": 1, "entities": 2, "changes": 0}
"""What `export.database` gets, and how many of each table's first columns are its primary key."""


@dataclass(frozen=True)
class Published:
    """The entities for the history and, if there is an `export.database`, the tables for that."""

    entities: Entities
    for_database: dict[str, pl.DataFrame]


def publish(inputs: StageInputs) -> Callable[[Path, Path | None], Published]:
    """Return a function that writes the results into an empty folder, given the folder of any project.

    The driver then writes to the database, and replaces `results/` with that folder.
    """
    records, frame, evaluation = inputs["validate"], inputs["resolve"].frame, inputs["evaluate"]
    entities = name_entities(records, frame, inputs["history"])
    export, options = inputs.setting("export"), golden_options(inputs.params)

    def write(folder: Path, project: Path | None) -> Published:
        fit = FitWriter(records, inputs["rank"], inputs.setting("block.neighbours"))
        members = entities_table(records, entities, options.tables, confidence=evaluation.confidence)
        if len(options.tables) > 1:
            members.write_csv(folder / "entities.csv")
        else:
            members.drop("table").rename({"entity": "cluster"}).write_csv(folder / "clusters.csv")
        if records.linking:
            frame.write_csv(folder / "links.csv")
        entities.changes.write_csv(folder / "changes.csv")
        for_files(records, inputs["learn"].labels).write_csv(folder / "labels.csv")
        (folder / "metrics.json").write_text(
            json.dumps(evaluation.published_metrics, indent=2) + "\n", encoding="utf-8"
        )
        facts = RunFacts(inputs.params.matcher, inputs.params.model, project)
        (folder / "report.html").write_text(render(evaluation, entities.ids, facts), encoding="utf-8")
        (folder / "plots").mkdir()
        evaluation.curve.write_csv(folder / "plots" / "learning.csv")
        evaluation.scores.write_csv(folder / "plots" / "scores.csv")
        if evaluation.baselines is not None:
            evaluation.baselines.write_csv(folder / "baselines.csv")
        if evaluation.review is not None:
            write_table(evaluation.review, folder / "review.csv")
        store.save(inputs["rank"].model, folder / "model", sealed=True)
        originals, entity = Originals(records, inputs["tables"]), pl.Series(entities.ids)
        best = golden(originals, entity, options) if export.format != "none" or export.database else None
        if best:
            (folder / GROUPS).write_text(json.dumps(best.groups, indent=2) + "\n", encoding="utf-8")
        if best and export.format != "none":
            tables = output_tables(outcome_of(inputs.__getitem__), originals, options.tables, entity, best)
            while tables:
                name, table = tables.popitem()
                write_table(table.frame, folder / "tables" / f"{name}.{export.format}")
        decision = inputs["resolve"]
        decided = Decided(
            inputs["block"], decision.rules, decision.threshold, entities.ids, best.table if best else None
        )
        fit.save(originals, list(options.tables), inputs.setting("columns.types"), decided, folder)
        written_back = for_database(records, entities, options.tables, best) if best and export.database else {}
        return Published(entities, written_back)

    return write


def golden_options(params: Params) -> GoldenOptions:
    export, types = params.export, params.columns.types
    return GoldenOptions(tuple(params.tables), export.golden, export.trust, export.groups, export.find_groups, types)


def for_database(records: Records, entities: Entities, names: Sequence[str], best: Golden) -> dict[str, pl.DataFrame]:
    """The `DATABASE_TABLES`. `version` lets a reader tell new changes from those that it has seen."""
    changes = entities.changes.with_columns(version=pl.lit(entities.version, pl.Int64))
    return {"golden": best.table, "entities": entities_table(records, entities, names), "changes": changes}


def entities_table(records: Records, entities: Entities, names: Sequence[str], **more: Floats) -> pl.DataFrame:
    """`table`, `id`, `entity`, and any `more` columns, which are given by row."""
    tables = (entities.frame(records, n, **more).with_columns(table=pl.lit(name)) for n, name in enumerate(names))
    return pl.concat(tables).select("table", "id", "entity", *more)

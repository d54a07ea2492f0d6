"""The `publish` stage: write the result files."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from er_core.evaluate.report import render
from er_core.pipeline.stage_call import StageInputs
from er_core.pipeline.stages.deciding import outcome_of
from er_core.prepare.originals import Originals
from er_core.publish.entities import Entities, name_entities
from er_core.publish.exports import write_table
from er_core.publish.output_tables import output_tables
from er_core.runtime import store

SIDES = ("left", "right")


def publish(inputs: StageInputs) -> Callable[[Path], Entities]:
    """Return a function that writes the results into an empty folder, and returns the entities for the history.

    The driver then replaces `results/` with that folder.
    """
    records, frame, evaluation = inputs["validate"], inputs["resolve"].frame, inputs["evaluate"]
    entities = name_entities(records, frame, inputs["history"])

    def write(folder: Path) -> Entities:
        if "cluster" in frame.columns:
            entities.frame(records, 0).rename({"entity": "cluster"}).write_csv(folder / "clusters.csv")
        else:
            frame.write_csv(folder / "links.csv")
            sides = (entities.frame(records, n).with_columns(table=pl.lit(side)) for n, side in enumerate(SIDES))
            pl.concat(sides).select("table", "id", "entity").write_csv(folder / "entities.csv")
        entities.changes.write_csv(folder / "changes.csv")
        inputs["learn"].labels.write_csv(folder / "labels.csv")
        (folder / "metrics.json").write_text(json.dumps(evaluation.metrics, indent=2) + "\n", encoding="utf-8")
        (folder / "report.html").write_text(render(evaluation), encoding="utf-8")
        (folder / "plots").mkdir()
        evaluation.curve.write_csv(folder / "plots" / "learning.csv")
        evaluation.scores.write_csv(folder / "plots" / "scores.csv")
        if evaluation.baselines is not None:
            evaluation.baselines.write_csv(folder / "baselines.csv")
        if evaluation.review is not None:
            write_table(evaluation.review, folder / "review.csv")
        if (export := inputs.setting("export")).format != "none":
            (folder / "tables").mkdir()
            for name, table in tables_of(inputs.__getitem__, entities, export.golden).items():
                write_table(table, folder / "tables" / f"{name}.{export.format}")
        store.save(inputs["rank"].model, folder / "model", sealed=True)
        return entities

    return write


def tables_of(fetch: Callable[[str], Any], entities: Entities, rules: Mapping[str, str]) -> dict[str, pl.DataFrame]:
    """The output tables, by name: the user's rows with entity ids, and the golden records."""
    outcome = outcome_of(fetch)
    return output_tables(outcome, Originals(outcome.records, fetch("tables")), pl.Series(entities.ids), rules)

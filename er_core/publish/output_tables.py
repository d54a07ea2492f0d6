"""The user's own data with the result in it: each table with an entity id, the two joined, and golden records."""

from collections.abc import Mapping

import polars as pl

from er_core.prepare.originals import Originals
from er_core.publish.golden import golden
from er_core.publish.joined import joined, with_entities
from er_core.resolve.outcome import Outcome


def output_tables(
    outcome: Outcome, originals: Originals, entity: pl.Series, rules: Mapping[str, str]
) -> dict[str, pl.DataFrame]:
    """`left`, `right`, `joined` and `golden`, or `table` and `golden`. `entity` is by position in `records.rows`."""
    sides = ("left", "right") if outcome.records.linking else ("table",)
    tables = {side: with_entities(originals, number, entity) for number, side in enumerate(sides)}
    if outcome.records.linking:
        tables["joined"] = joined(outcome, originals, entity)
    return tables | {"golden": golden(originals, entity, rules)}

"""The user's own data with the result in it: each table with an entity id, the tables joined, and golden records."""

from collections.abc import Sequence

import polars as pl

from er_core.prepare.originals import Originals, free_names
from er_core.publish.golden.golden_table import Golden
from er_core.publish.joined import Joiner, OutputTable
from er_core.resolve.outcome import Outcome

_OURS = ("joined", "lookup", "golden", "lineage")


def output_tables(
    outcome: Outcome, originals: Originals, names: Sequence[str], entity: pl.Series, golden: Golden
) -> dict[str, OutputTable]:
    """Each of the user's tables by its name, and then ours. `entity` is by position in `records.rows`.

    `lookup` is for linked tables, and `joined` for two of them.
    """
    joiner = Joiner(outcome, originals, names, entity)
    tables = {name: joiner.with_entities(number) for number, name in enumerate(free_names(names, _OURS))}
    if outcome.records.linking:
        tables["joined"] = joiner.joined(0, 1)
    if outcome.records.linking or outcome.records.schema.goal == "link":
        tables["lookup"] = joiner.lookup()
    return tables | {"golden": OutputTable(golden.table, golden.sources), "lineage": OutputTable(golden.lineage, {})}

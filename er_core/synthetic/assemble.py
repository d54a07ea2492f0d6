"""From rows whose entities are known to a task, and back."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.graph import components
from er_core.core.pairs import Pairs
from er_core.core.record_names import record_ids
from er_core.core.records import Table
from er_core.read.table_names import with_names
from er_core.read.tasks import TABLE_FILES, Task

Part = tuple[pl.DataFrame, Ints]  # a table's values, and the entity of each row


def assemble(
    name: str, family: str, parts: Sequence[Part], rng: np.random.Generator, names: Sequence[str] = ()
) -> Task:
    """A task with shuffled rows and ids that say nothing. Several tables have short `names`.

    Rows that no matcher could get right are left out: blank ones, and those identical to a row of another entity.
    """
    tables, keys = [], []
    for file, (values, entity), kept in zip(names or TABLE_FILES[len(parts)], parts, _decidable(parts), strict=True):
        order = rng.permutation(kept)
        ids = pl.Series("id", np.arange(len(order))).cast(pl.String)
        tables.append(Table(file.removesuffix(".csv"), ids, values[order]))
        keys.append(pl.DataFrame({"id": record_ids(file if names else "", ids), "entity": entity[order]}))
    if names or len(keys) == 1:
        truth = pl.concat(keys).cast(pl.String)
    else:
        links = keys[0].join(keys[1], on="entity", maintain_order="left_right")
        truth = links.select(left_id="id", right_id="id_right")
    return Task(name, family, with_names(tables, names), truth)


def _decidable(parts: Sequence[Part]) -> list[Ints]:
    """For each table, the rows that say something, and that are of the first entity to say exactly that."""
    rows = pl.concat([values for values, _ in parts], how="diagonal")
    entity = pl.Series(np.concatenate([entity for _, entity in parts]))
    content = rows.select(content=pl.struct(pl.all()), said=pl.any_horizontal(pl.all().is_not_null()), entity=entity)
    kept = content.select(pl.col("said") & (pl.col("entity") == pl.col("entity").first().over("content")))
    starts = np.cumsum([values.height for values, _ in parts])[:-1]
    return [np.flatnonzero(mask) for mask in np.split(kept.to_series().to_numpy(), starts)]


def parts_of(task: Task) -> list[Part]:
    """The tables of a task that has complete truth. Rows that a chain of true links joins are one entity."""
    if task.truth is None:
        raise ValueError(f"{task.name} has no complete truth")
    if not task.linking:
        known = task.truth["id"], task.truth["entity"].rank("dense")
        return [(t.values, t.record_ids.replace_strict(*known).to_numpy().astype(np.int64)) for t in task.tables]
    left, right = task.tables
    split, rows = len(left.ids), len(left.ids) + len(right.ids)
    ends = (
        task.truth["left_id"].replace_strict(left.ids, np.arange(split), return_dtype=pl.Int64).to_numpy(),
        task.truth["right_id"].replace_strict(right.ids, np.arange(split, rows), return_dtype=pl.Int64).to_numpy(),
    )
    entities = components(rows, Pairs(*ends))
    return [(left.values, entities[:split]), (right.values, entities[split:])]

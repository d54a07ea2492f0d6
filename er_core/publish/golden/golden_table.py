"""The golden table, and the lineage table that says which record gave each of its values."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.record_names import own_ids
from er_core.prepare.originals import Originals, Sources, free_name
from er_core.publish.golden.column_groups import find_groups
from er_core.publish.golden.golden_columns import Cells, GoldenColumn, cells_of, golden_columns
from er_core.publish.golden.members import Members
from er_core.publish.golden.survivorship import surviving_rows
from er_core.publish.golden.survivorship_rules import GoldenOptions, checked_policy

log = logging.getLogger(__name__)

_MOMENTS = ("%Y-%m-%d %H:%M:%S%.f%:z", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d")


@dataclass(frozen=True)
class Golden:
    """`table` has `entity`, how many `records` it has, and its values. `lineage` has `entity,column,table,id`.

    `groups` names the columns that came from one record. `sources` has the user's columns behind each column of values.
    """

    table: pl.DataFrame
    lineage: pl.DataFrame
    groups: list[list[str]]
    sources: dict[str, Sources]


def golden(
    originals: Originals, entity: pl.Series, options: GoldenOptions, typed: Collection[tuple[int, str]] = ()
) -> Golden:
    """`entity` is by position in `records.rows`. Columns with a `typed` source get the standard format."""
    columns = golden_columns(originals)
    policy = checked_policy(columns, options)
    members = Members(originals, entity.rank("dense").to_numpy().astype(np.int32) - 1)
    cells = {}
    for column in columns:
        standard = any((table, name) in typed for table, names in enumerate(column.sources) for name in names)
        cells[column] = cells_of(originals, column, options.types, standard)
    stated = {column for group in policy.stated for column in group}
    free = {column: own for column, own in cells.items() if column not in stated}
    groups = policy.with_rules(find_groups(members, free, options.find_groups))

    values: dict[GoldenColumn, pl.Series] = {}
    givers: dict[GoldenColumn, Ints] = {}
    orders: dict[GoldenColumn, Floats] = {}
    for group, rule in groups:
        if rule.name == "all":
            values[group[0]], givers[group[0]] = _all_values(members, cells[group[0]])
            continue
        by = rule.by if rule.name in ("max", "min", "latest") else ()
        orders |= {column: _order(originals, column, options.types) for column in by if column not in orders}
        chosen = surviving_rows(members, {c: cells[c] for c in group}, rule, [orders[column] for column in by])
        for column, rows in chosen.items():
            values[column] = cells[column].values.gather(rows)
            givers[column] = rows[values[column].is_not_null().to_numpy()]

    named = {column.name: values[column] for column in columns}
    ours = {"entity": entity.gather(members.some_row), "records": pl.Series(members.size)}
    return Golden(
        pl.DataFrame({free_name(name, list(named)): column for name, column in ours.items()} | named),
        _lineage(members, entity, options.tables, {column.name: givers[column] for column in columns}),
        sorted([column.name for column in columns if column in group] for group, _ in groups if len(group) > 1),
        {column.name: column.sources for column in columns},
    )


def _all_values(members: Members, cells: Cells) -> tuple[pl.Series, Ints]:
    """Each entity's distinct values in one cell, and a row for each of them."""
    rows = np.concatenate([members.rivals, members.some_row[members.size == 1]])
    found = pl.DataFrame({"number": members.number[rows], "value": cells.values.gather(rows), "row": rows})
    found = found.filter(cells.filled[rows]).unique(["number", "value"], keep="first").sort("number", "value")
    listed = found.group_by("number").agg(pl.col("value").str.join(" | "))
    numbers = pl.DataFrame({"number": np.arange(len(members.size), dtype=np.int32)})
    return numbers.join(listed, on="number", how="left", maintain_order="left")["value"], found["row"].to_numpy()


def _order(originals: Originals, column: GoldenColumn, types: Mapping[str, str]) -> Floats:
    """Each row's place: by size for numbers and dates, and otherwise by the alphabet. NaN where it has none."""
    cells = cells_of(originals, column, types, standard=True)
    if cells.kind == "number":
        order = cells.values.str.extract("^([-+.0-9eE]+)").cast(pl.Float64, strict=False)
    elif cells.kind == "date":
        moments = (cells.values.str.to_datetime(each, time_unit="us", strict=False).dt.epoch() for each in _MOMENTS)
        order = pl.select(pl.coalesce(*moments)).to_series()
    else:
        order = cells.values.rank("dense")
    places = np.where(cells.filled, order.cast(pl.Float64).to_numpy(), np.nan)
    if cells.kind == "date" and 2 * np.count_nonzero(~np.isnan(places)) < np.count_nonzero(cells.filled):
        log.warning(
            "export.golden: most dates in %r could be either way round, so they are not put in order. "
            "Give its --type as date:dmy or date:mdy.",
            column.name,
        )
    return places


def _lineage(members: Members, entity: pl.Series, tables: Sequence[str], givers: Mapping[str, Ints]) -> pl.DataFrame:
    """By entity, and then in the order of the columns."""
    rows = np.concatenate(list(givers.values()))
    column = np.repeat(np.arange(len(givers), dtype=np.uint32), [len(each) for each in givers.values()])
    order = np.argsort(members.number[rows], kind="stable")
    at, rows_of = pl.Series(rows[order]), members.originals.records.rows
    ids = own_ids(rows_of["id"]) if members.originals.records.schema.names else rows_of["id"]
    return pl.DataFrame(
        {
            "entity": entity.gather(at),
            "column": pl.Series(list(givers), dtype=pl.Enum(list(givers))).gather(column[order]),
            "table": pl.Series(tables, dtype=pl.Enum(tables)).gather(rows_of["table"].gather(at)),
            "id": ids.gather(at),
        }
    )

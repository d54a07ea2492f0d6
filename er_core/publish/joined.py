"""The user's own rows, with their entities and their links."""

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.core.records import Table
from er_core.core.truth import rows_named
from er_core.prepare.originals import Originals, free_name
from er_core.resolve.outcome import Outcome


def with_entities(originals: Originals, table: int, entity: pl.Series) -> pl.DataFrame:
    """A table's rows and columns in their own order, and then `entity`. Ids made from content come first."""
    columns = _columns(originals.tables[table])
    return pl.DataFrame(columns | {free_name("entity", list(columns)): entity.gather(originals.rows_in_order(table))})


def joined(outcome: Outcome, originals: Originals, entity: pl.Series) -> pl.DataFrame:
    """A row for each link, and for each row that has none, with the id of its best rejected candidate."""
    links, frame = rows_named(outcome.records, outcome.frame)
    alone = np.setdiff1d(np.arange(len(entity)), np.append(links.left, links.right), assume_unique=False)
    rival, chance = _best_rejected(outcome, alone)
    on_left, row = pl.Series(originals.table_of[alone] == 0), pl.Series(alone)
    left, right = originals.records.ends(links)
    unmatched = {
        "left": row.set(~on_left, None),
        "right": row.set(on_left, None),
        "best_candidate": outcome.records.rows["id"].gather(rival),
        "best_candidate_probability": chance,
    }
    linked = pl.DataFrame({"left": left, "right": right, "probability": frame["probability"]})
    rows = pl.concat([linked, pl.DataFrame(unmatched)], how="diagonal_relaxed")
    place = pl.Series(originals.place)
    rows = rows.with_columns(left_place=place.gather(rows["left"]), right_place=place.gather(rows["right"]))
    rows = rows.sort("left_place", "right_place", nulls_last=True)
    right_only = pl.when(pl.col("left").is_null()).then(pl.lit("right only"))
    status = right_only.when(pl.col("right").is_null()).then(pl.lit("left only")).otherwise(pl.lit("linked"))
    columns = {
        "entity": entity.gather(rows["left"].fill_null(rows["right"])),
        "status": rows.select(status).to_series(),
        "probability": rows["probability"],
    }
    for side, table in zip(("left", "right"), originals.tables, strict=True):
        for name, column in _columns(table).items():
            columns[f"{side}_{name}"] = column.gather(rows[f"{side}_place"])
    return pl.DataFrame(columns | {name: rows[name] for name in ("best_candidate", "best_candidate_probability")})


def _best_rejected(outcome: Outcome, rows: Ints) -> tuple[pl.Series, pl.Series]:
    """For each row, the first row of its likeliest candidate that no label or rule bars, and the probability."""
    records = outcome.records
    wanted = np.zeros(len(records), np.bool_)
    wanted[records.record_of_row[rows]] = True
    which = np.flatnonzero(wanted[outcome.pairs.left] | wanted[outcome.pairs.right])
    which = which[~np.isin(outcome.pairs[which].keys, records.records_of(outcome.said(0)).keys)]
    which = which[outcome.rules.allow(records.rows_of(outcome.pairs[which]))]
    pairs = outcome.pairs[which]
    own, other = np.append(pairs.left, pairs.right), np.append(pairs.right, pairs.left)
    logit: Floats = np.tile(outcome.logit[which].astype(np.float64), 2)
    best, rival = np.full(len(records), -np.inf), np.full(len(records), -1)
    np.maximum.at(best, own, logit)
    np.maximum.at(rival, own, np.where(logit == best[own], records.row_start[other], -1))
    best, rival = best[records.record_of_row[rows]], rival[records.record_of_row[rows]]
    none = pl.Series(rival < 0)
    return pl.Series(rival).set(none, None), pl.Series(sigmoid(best).round(4)).set(none, None)


def _columns(table: Table) -> dict[str, pl.Series]:
    columns = [(column.name, column.alias("")) for column in table.values]
    columns.insert(table.id_position, (table.id_column or free_name("id", table.values.columns), table.ids))
    return dict(columns)

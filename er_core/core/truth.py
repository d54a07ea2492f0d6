"""What a truth file says about pairs of rows. Only simulated labels, training and evaluation may ask."""

from collections.abc import Callable

import numpy as np
import polars as pl

from er_core.core.arrays import Bools
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.errors import UserError


def oracle(records: Records, truth: pl.DataFrame) -> Callable[[Pairs], Bools]:
    """A function that says whether each pair of rows is a match."""
    if "entity" not in truth.columns:
        matches = np.sort(rows_named(records, truth)[0].keys)
        if truth.height and not len(matches):
            raise UserError("No pair of ids in the truth is in the tables. Check the truth file and `--id`.")
        known = Pairs.from_keys(matches)
        return lambda pairs: known.find(pairs) >= 0
    if records.linking:
        raise UserError("The truth of two tables must list their links, in the columns ltable_id and rtable_id.")
    named = truth.unique("id").select("id", entity=pl.col("entity").rank("dense").cast(pl.Int64))
    known_entity = records.rows.join(named, on="id", how="left", maintain_order="left")["entity"]
    if known_entity.null_count() == len(known_entity):
        raise UserError("No id in the truth is in the table. Check the truth file and `--id`.")
    entity = known_entity.fill_null(0).to_numpy()
    return lambda pairs: (entity[pairs.left] == entity[pairs.right]) & (entity[pairs.left] > 0)


def rows_named(records: Records, named: pl.DataFrame) -> tuple[Pairs, pl.DataFrame]:
    """The pairs of rows that `left_id` and `right_id` name, and the rows of `named` whose ids are both known."""
    wanted = pl.concat([named["left_id"], named["right_id"]]).implode()
    rows = records.rows.select("table", "id").with_row_index("row").filter(pl.col("id").is_in(wanted))
    for table, side in enumerate(("left", "right")):
        own = rows.filter(table=table) if records.linking else rows
        ids = own.select(pl.col("id").alias(f"{side}_id"), pl.col("row").alias(f"{side}_row"))
        named = named.join(ids, on=f"{side}_id", maintain_order="left")
    return Pairs.of(named["left_row"].to_numpy(), named["right_row"].to_numpy()), named.drop("left_row", "right_row")

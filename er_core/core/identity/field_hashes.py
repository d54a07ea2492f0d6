"""What a label remembers of a record: its id, its row's hash, and a hash of each of its fields."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from xxhash import xxh32_hexdigest

from er_core.core.arrays import Ints
from er_core.core.identity.follow import Followed, follow
from er_core.core.identity.rows import Rows, field_key, rows_of, span_of
from er_core.core.records import Records

_MARK = r"[0-9a-f]{8}:[0-9a-f]*"
_hashed_rows: WeakKeyDictionary[Records, dict[int, Rows]] = WeakKeyDictionary()


def field_marks(records: Records, table: int, rows: Ints) -> pl.Series:
    """For these positions in `records.rows`, `key:hash` of each field. A blank has no hash."""
    text = records.text[records.record_of_row[rows]]
    marks = {
        key: f"{key}:" + _hashed(text[field.name]).fill_null("")
        for field in records.schema.fields
        if field.columns[table] and (key := field_key(field, table))
    }
    return pl.DataFrame(marks).select(pl.concat_str(sorted(marks), separator=" ")).to_series()


def find(records: Records, table: int, marks: pl.DataFrame) -> Followed:
    """Where in `records.rows` to find each distinct `id`, `hash` and `fields`. With no hash, the id decides."""
    span = span_of(records, table)
    rows = records.rows[span].select("id", now="hash", at=pl.int_range(pl.len()))
    by_id = marks.join(rows.filter(pl.col("id").is_in(marks["id"].implode())), "id", "left", maintain_order="left")
    at = by_id["at"].fill_null(-1).to_numpy().copy()
    same = at >= 0
    if by_id["hash"].ne_missing(by_id["now"]).filter(by_id["hash"].is_not_null()).any():
        hashed = marks.with_row_index("mark").drop_nulls("hash").sort("id", "hash", "fields")
        hashed = hashed.with_columns(pl.col("fields").fill_null("").str.extract_all(_MARK))
        # Labels that were given under other columns remember other fields.
        for (keys,), group in hashed.group_by(pl.col("fields").list.eval(pl.element().str.head(8)).alias("keys")):
            cells = {key: group["fields"].list.get(n).str.slice(9).replace("", None) for n, key in enumerate(keys)}
            before = Rows(group["id"], group["hash"], pl.DataFrame(cells))
            found, which = follow(before, _rows_hashed(records, table), exclusive=False), group["mark"].to_numpy()
            at[which], same[which] = found.at, found.same
    return Followed(np.where(at >= 0, at + span.start, -1), same)


def _rows_hashed(records: Records, table: int) -> Rows:
    """Made once: a session looks for its labels again after every round."""
    made = _hashed_rows.setdefault(records, {})
    if table not in made:
        rows = rows_of(records, table)
        made[table] = replace(rows, cells=pl.DataFrame([_hashed(values) for values in rows.cells]))
    return made[table]


def _hashed(values: pl.Series) -> pl.Series:
    distinct = values.drop_nulls().unique()
    hashes = pl.Series(list(map(xxh32_hexdigest, distinct.cast(pl.Binary).to_list())), dtype=pl.String)
    return values.replace(distinct, hashes)

"""The published entities: which one each row is in, and their golden records."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from er_core.core.arrays import Ints, spans
from er_core.core.pairs import Pairs
from er_core.core.record_names import own_ids
from er_core.core.records import Records
from er_core.core.texts import Texts


@dataclass(frozen=True)
class StoredEntities:
    """Entities are numbered from 0 in the order of their `ids`, and rows as in `Records.rows`.

    A label or a rule can put the rows of one record into several entities. Its `heads` are its first row in each.
    """

    ids: Ints
    size: Ints  # in records
    golden: dict[str, Texts]
    of_row: Ints
    row_ids: Texts
    row_table: Ints
    tables: tuple[str, ...]
    head_start: Ints
    heads: Ints

    @classmethod
    def of(cls, records: Records, tables: Sequence[str], entity: Ints, golden: pl.DataFrame | None) -> Self:
        """`golden` starts with two columns of er's own, which are not kept."""
        of_row, record = pl.Series(entity).rank("dense").to_numpy().astype(np.int32) - 1, records.record_of_row
        ids = np.empty(of_row.max() + 1, np.int64)
        ids[of_row] = entity
        is_head = np.diff(record, prepend=-1) != 0
        # Of rows that say too little to be one entity, only the first was ever a candidate.
        apart = (of_row != of_row[records.row_start[record]]) & records.content.is_not_null().to_numpy()[record]
        apart = np.flatnonzero(apart)
        is_head[apart[np.unique(Pairs(record[apart], of_row[apart]).keys, return_index=True)[1]]] = True
        heads = np.flatnonzero(is_head).astype(np.int32)
        return cls(
            ids,
            np.bincount(of_row[heads], minlength=len(ids)).astype(np.int32),
            {} if golden is None else {column.name: Texts.of(column) for column in golden.get_columns()[2:]},
            of_row,
            Texts.of(own_ids(records.rows["id"]) if records.schema.names else records.rows["id"]),
            records.rows["table"].to_numpy(),
            tuple(tables),
            np.flatnonzero(np.diff(record[heads], prepend=-1, append=-1)).astype(np.int32),
            heads,
        )

    def heads_of(self, records: Ints) -> tuple[Ints, Ints]:
        """The heads of these records: which record each is of, and its row."""
        which, place = spans(self.head_start[records], self.head_start[records + 1])
        return which, self.heads[place]

    def numbered(self, entity_id: int) -> int | None:
        """The entity with this id, if there is one."""
        at = int(self.ids.searchsorted(entity_id))
        return at if at < len(self.ids) and self.ids[at] == entity_id else None

    def golden_record(self, entity: int) -> dict[str, str | None]:
        return {name: texts[entity] for name, texts in self.golden.items()}

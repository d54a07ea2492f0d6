"""The search for candidate pairs: each record's nearest records, by its blocking keys."""

import numpy as np
import polars as pl

from er_core.block.blocking_keys import RECORD_BITS, Neighbourhoods, across_tables, entries
from er_core.block.effort import Effort
from er_core.block.index import index
from er_core.block.neighbours import Search, nearest, profiles
from er_core.block.prefilter import PreFilter, Scorer, fit_prefilter
from er_core.core.arrays import Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.errors import UserError
from er_core.prepare.corpus import corpus_of
from er_core.runtime.kernels import one_blas_thread
from er_core.runtime.parallel import distribute, slices

LARGE = 30_000  # records, from which neighbours go through a prefilter
_SAMPLE = 1500  # records, on whose neighbours it is fitted


@one_blas_thread()
def block(records: Records, neighbours: int = 10, scorer: Scorer | None = None, among: Ints | None = None) -> Pairs:
    """Each record's nearest records (of the other table, when linking), as sorted pairs.

    In a large table, those that the `scorer` would plainly reject are left out. `among` names the records to look from.
    """
    count, split = len(records), records.split
    if count > 1 << RECORD_BITS:
        raise UserError(f"{count:,} distinct rows are more than the limit of {1 << RECORD_BITS:,}. Split the tables.")
    corpus = corpus_of(records)
    near = Neighbourhoods.of(corpus).steps(corpus)
    sides = [range(split), range(split, count)] if records.linking else [range(count)]
    efforts = [Effort.of(len(side), count, neighbours) for side in sides]
    useful = across_tables(corpus, split) if records.linking else corpus
    filed = index(entries(useful, near, sides, [effort.pieces for effort in efforts], count), count, split)
    ranked_by, keys = profiles(corpus, near), [identical(records).keys]
    for table, effort in zip(sides, efforts, strict=True):
        side = np.arange(table.start, table.stop, dtype=np.int32)
        search, prefilter = Search(filed, ranked_by, split, effort.visits, effort.ranks), None
        if scorer and count >= LARGE:
            sample = side[:_SAMPLE]  # fair, since records are in the order of their hashes, and much the same next time
            prefilter = fit_prefilter(corpus, scorer, effort.lost, effort.always, sample, *nearest(search, sample))
        side = side if among is None else side[np.isin(side, among)]
        keys += distribute(
            _candidates, (search, prefilter), [side[batch] for batch in slices(len(side), 1024)], "Searching"
        )
    return Pairs.union(*keys)


def _candidates(shared: tuple[Search, PreFilter | None], records: Ints) -> Ints:
    search, prefilter = shared
    found, parts = nearest(search, records)
    row, column = np.nonzero(prefilter.passes(records, found, parts) if prefilter else found >= 0)
    return Pairs.of(records[row], found[row, column]).keys


def identical(records: Records) -> Pairs:
    """The pairs of records, of different tables, whose rows are identical and not blank. Several make a chain."""
    if not records.linking and not records.schema.names:
        return Pairs()
    frame = pl.DataFrame({"content": records.content}).with_row_index("record")
    if not records.linking:
        frame = frame.filter(pl.col("content").is_not_null(), pl.col("content").is_duplicated())
        chain = frame.with_columns(next=pl.col("record").shift(-1).over("content")).drop_nulls()
        return Pairs.of(chain["record"].to_numpy(), chain["next"].to_numpy())
    both = frame[: records.split].join(frame[records.split :], on="content").sort("record")
    return Pairs.of(both["record"].to_numpy(), both["record_right"].to_numpy())

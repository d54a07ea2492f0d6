"""A pair's field measures, aggregated into features that mean the same for any schema."""

from typing import NamedTuple

import numpy as np

from er_core.compare.features import AGGREGATE, AGGREGATES_START, FIELD
from er_core.core.arrays import Bools, Bytes, Floats, Ints, signed
from er_core.prepare.corpus import DATE, NUMBER, QUANTITY, TEXT, Corpus
from er_core.runtime.kernels import kernel

_COUNTS = (
    AGGREGATE.close,
    AGGREGATE.unlike,
    AGGREGATE.unlike_categories,
    AGGREGATE.digits_differ,
    AGGREGATE.key_equal,
    AGGREGATE.key_close,
    AGGREGATE.key_unlike,
    AGGREGATE.has_amount,
    AGGREGATE.has_date,
)
_FEWEST_FOR_A_STAMP = 20


class Roles(NamedTuple):
    """What each shared field seems to be for, judged by its values."""

    holds: Bytes
    idf: Floats  # the mean idf of its values
    is_key: Bools  # short values with digits that are nearly unique: a model, phone or tax number
    main: int  # the field most like a name or a title


def roles(corpus: Corpus, shared: Ints, split: int) -> Roles:
    """The roles of the `shared` fields, where the records from `split` on are the second table's."""
    fields = len(corpus.holds)
    cells = np.arange(0, corpus.records, 1 + corpus.records // 4000)[:, None] * fields + shared
    filled = corpus.cell[cells] > 0
    count = np.maximum(filled.sum(0), 1)
    start, end = corpus.cell_start[np.stack([cells, cells + 1])].astype(np.int64)
    idf = (corpus.term_idf[corpus.cell[cells]] * filled).sum(0) / count
    # A stamp, such as the day of the export or the system's name, has one value in each table and tells nothing.
    tables = np.split(corpus.cell[cells], [np.searchsorted(cells[:, :1].ravel(), split * fields)])
    is_stamp = [((table == table.max(0, initial=0)) | (table == 0)).all(0) for table in tables]
    idf *= ~np.all(is_stamp, axis=0) | (count < _FEWEST_FOR_A_STAMP)
    length = (end - start).sum(0) / count
    kinds = corpus.token_kind if len(corpus.token_kind) else np.zeros(1, np.uint8)
    digits = ((kinds[(end - 1).clip(0)] & NUMBER > 0) & filled).sum(0) / count
    holds = corpus.holds[shared]
    is_key = (digits > 0.6) & (length < 3.5) & (idf > 0.7) & (holds != QUANTITY) & (holds != DATE)
    like_a_name = (
        idf * filled.mean(0) * (holds == TEXT) * ~is_key * np.interp(length, [1, 2, 14, 40], [0.8, 1, 1.1, 0.6])
    )
    return Roles(holds, idf.astype(np.float32), is_key, int(like_a_name.argmax()) if len(shared) else 0)


@kernel
def aggregate(r: Roles, of_fields: Bytes, sums: Floats, out: Bytes) -> None:
    everything = 1e-6
    for field in range(len(r.holds)):
        everything += r.idf[field]
    for pair in range(len(of_fields)):
        for i in range(len(sums)):
            sums[i] = 0
        least = least_distinctive = 1.0
        for field in range(len(r.holds)):
            m, idf, holds = of_fields[pair, field], r.idf[field], r.holds[field]
            if not (m[FIELD.edit] and idf):
                continue
            near = 1 - abs(signed(m[FIELD.gap]) - 128) / 128
            if holds == QUANTITY:
                sums[AGGREGATE.has_amount] += 1
                sums[AGGREGATE.amounts_near] += near
                continue
            edit, equal = m[FIELD.edit] / 255, m[FIELD.edit] == 255
            like = edit if holds != TEXT else max(edit * edit, (m[FIELD.less_found] + 2.0 * m[FIELD.more_found]) / 765)
            close = not equal and like > 0.68
            unlike = like < (0.4 if holds == TEXT else 0.68)
            if holds == DATE:
                sums[AGGREGATE.has_date] += 1
                sums[AGGREGATE.dates_near] += near
                sums[AGGREGATE.dates_equal] += edit * edit
            sums[AGGREGATE.filled] += idf
            sums[AGGREGATE.mean_similarity] += idf * like
            least = min(least, like)
            least_distinctive = min(least_distinctive, like if idf > 0.6 else 1)
            sums[AGGREGATE.equal] += equal
            sums[AGGREGATE.equal_idf] += equal * m[FIELD.idf] / 255
            sums[AGGREGATE.rarest_equal] = max(sums[AGGREGATE.rarest_equal], equal * m[FIELD.idf] / 255)
            sums[AGGREGATE.close] += close * idf
            sums[AGGREGATE.unlike] += unlike * idf
            sums[AGGREGATE.unlike_categories] += unlike and idf < 0.5
            sums[AGGREGATE.digits_differ] += m[FIELD.gap] / 255 if holds == TEXT else 0.5 * (not equal)
            if r.is_key[field]:
                sums[
                    AGGREGATE.key_equal if edit > 0.97 else AGGREGATE.key_close if close else AGGREGATE.key_unlike
                ] += 1
        sums[AGGREGATE.filled_share] = sums[AGGREGATE.filled] / everything
        sums[AGGREGATE.mean_similarity] /= sums[AGGREGATE.filled] + 1e-6
        sums[AGGREGATE.least_similarity], sums[AGGREGATE.least_distinctive_similarity] = least, least_distinctive
        sums[AGGREGATE.amounts_near] /= sums[AGGREGATE.has_amount] + 1e-6
        sums[AGGREGATE.dates_near] /= sums[AGGREGATE.has_date] + 1e-6
        sums[AGGREGATE.dates_equal] /= sums[AGGREGATE.has_date] + 1e-6
        for i in (AGGREGATE.filled, AGGREGATE.equal, AGGREGATE.equal_idf):
            sums[i] /= sums[i] + 3
        for i in _COUNTS:
            sums[i] /= sums[i] + 1
        for i in range(len(AGGREGATE)):
            out[pair, AGGREGATES_START + i] = 255 * sums[i] + 0.5
        if len(r.holds):
            for i in range(len(FIELD)):
                out[pair, AGGREGATES_START + len(AGGREGATE) + i] = of_fields[pair, r.main, i]

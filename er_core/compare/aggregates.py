"""A pair's field measures, aggregated into features that mean the same for any schema."""

from typing import NamedTuple

import numpy as np

from er_core.compare.features import AGGREGATE, AGGREGATES_START, FIELD
from er_core.core.arrays import Bools, Bytes, Floats, Ints, signed
from er_core.core.records import Records
from er_core.prepare.corpus import DATE, NUMBER, POSITION, QUANTITY, TEXT, WHOLE, Corpus
from er_core.prepare.lexicon import ALTERNATIVE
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
    *range(AGGREGATE.time_differs, AGGREGATE.has_position),
    *range(AGGREGATE.numbers_equal, AGGREGATE.least_name_similarity),
)
_IDENTIFIERS = {"email": AGGREGATE.email_equal, "phone": AGGREGATE.phone_equal, "code": AGGREGATE.code_equal}
_ONE_DAY = 14  # as the gap between two dates
_FEWEST_FOR_A_STAMP = 20


class Roles(NamedTuple):
    """What each shared field seems to be for, judged by its values."""

    holds: Bytes
    idf: Floats  # the mean idf of its values
    is_key: Bools  # short values with digits that are nearly unique: a model, phone or tax number
    is_name: Bools  # a few words, which many records do not share
    identifier: Bytes  # for an email, phone or code, the place of its `*_equal` feature
    main: int  # the field most like a name or a title
    main_is_personal: float
    main_length: float


def roles(corpus: Corpus, records: Records, shared: Ints) -> Roles:
    """The roles of the `shared` fields."""
    fields = len(corpus.holds)
    cells = np.arange(0, corpus.records, 1 + corpus.records // 4000)[:, None] * fields + shared
    filled = corpus.cell[cells] > 0
    count = np.maximum(filled.sum(0), 1)
    start, end = corpus.cell_start[np.stack([cells, cells + 1])].astype(np.int64)
    idf = (corpus.term_idf[corpus.cell[cells]] * filled).sum(0) / count
    # A stamp, such as the day of the export or the system's name, has one value in each table and tells nothing.
    tables = np.split(corpus.cell[cells], [np.searchsorted(cells[:, :1].ravel(), records.split * fields)])
    is_stamp = [((table == table.max(0, initial=0)) | (table == 0)).all(0) for table in tables]
    idf *= ~np.all(is_stamp, axis=0) | (count < _FEWEST_FOR_A_STAMP)
    length = (end - start).sum(0) / count
    kinds = corpus.token_kind if len(corpus.token_kind) else np.zeros(1, np.uint8)
    digits = ((kinds[(end - 1).clip(0)] & NUMBER > 0) & filled).sum(0) / count
    holds = corpus.holds[shared]
    is_key = (digits > 0.6) & (length < 3.5) & (idf > 0.7) & (holds < QUANTITY)
    like_a_name = (
        idf * filled.mean(0) * (holds == TEXT) * ~is_key * np.interp(length, [1, 2, 14, 40], [0.8, 1, 1.1, 0.6])
    )
    identifier = np.array([_IDENTIFIERS.get(records.schema.fields[field].style, 0) for field in shared], np.uint8)
    is_name = (holds == TEXT) & (digits < 0.3) & (length < 6) & (idf > 0.45) & (identifier == 0)
    if not len(shared):
        return Roles(holds, idf.astype(np.float32), is_key, is_name, identifier, 0, 0.0, 0.0)
    main = int((like_a_name * np.where(identifier > 0, 0.5, 1)).argmax())
    sense = corpus.term_sense[corpus.token[start[filled[:, main], main]]]
    personal = float(np.sum((sense > 0) & (sense < ALTERNATIVE)) / count[main])
    return Roles(holds, idf.astype(np.float32), is_key, is_name, identifier, main, personal, float(length[main]))


@kernel
def aggregate(r: Roles, of_fields: Bytes, sums: Floats, out: Bytes) -> None:
    everything = 1e-6
    for field in range(len(r.holds)):
        everything += r.idf[field]
    for pair in range(len(of_fields)):
        for i in range(len(sums)):
            sums[i] = 0
        least = least_distinctive = least_name = 1.0
        for field in range(len(r.holds)):
            m, idf, holds = of_fields[pair, field], r.idf[field], r.holds[field]
            if not (m[FIELD.edit] and idf):
                continue
            near = 1 - abs(signed(m[FIELD.gap]) - 128) / 128
            sums[AGGREGATE.fields] += 1
            if holds == POSITION:
                sums[AGGREGATE.has_position], sums[AGGREGATE.positions_near] = m[FIELD.gap] > 0, near
                continue
            if holds in (WHOLE, QUANTITY):  # a sign or a currency changes the text, and hardly any of its characters
                opposed = m[FIELD.gap] == 128 or (near < 0.02 and m[FIELD.edit] > 120)
                sums[AGGREGATE.amounts_opposed] += opposed and m[FIELD.edit] < 255
            if holds == WHOLE:
                sums[AGGREGATE.numbers_equal if m[FIELD.edit] == 255 else AGGREGATE.numbers_differ] += 1
            if holds == QUANTITY:
                sums[AGGREGATE.amounts_equal] += m[FIELD.edit] == 255
                sums[AGGREGATE.has_amount] += 1
                sums[AGGREGATE.amounts_near] += near
                continue
            edit, equal = m[FIELD.edit] / 255, m[FIELD.edit] == 255
            like = edit if holds != TEXT else max(edit * edit, (m[FIELD.less_found] + 2.0 * m[FIELD.more_found]) / 765)
            close = not equal and like > 0.68
            unlike = like < (0.4 if holds == TEXT else 0.68)
            if holds == DATE:
                sums[AGGREGATE.has_date] += 1
                sums[AGGREGATE.farthest_date] = max(sums[AGGREGATE.farthest_date], (1 - near) * (m[FIELD.gap] > 0))
                sums[AGGREGATE.time_differs] += 0 < abs(signed(m[FIELD.gap]) - 128) < _ONE_DAY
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
            if r.identifier[field] and (equal or edit < 0.8):
                sums[r.identifier[field] + (not equal)] += 1
            least_name = min(least_name, like if r.is_name[field] else 1)
            sums[AGGREGATE.best_field] = max(sums[AGGREGATE.best_field], like * m[FIELD.idf] / 255)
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
        sums[AGGREGATE.least_name_similarity], sums[AGGREGATE.main_is_personal] = least_name, r.main_is_personal
        sums[AGGREGATE.main_length] = r.main_length
        for i in (AGGREGATE.fields, AGGREGATE.main_length, AGGREGATE.filled, AGGREGATE.equal, AGGREGATE.equal_idf):
            sums[i] /= sums[i] + 3
        for i in _COUNTS:
            sums[i] /= sums[i] + 1
        for i in range(len(AGGREGATE)):
            out[pair, AGGREGATES_START + i] = 255 * sums[i] + 0.5
        if len(r.holds):
            for i in range(len(FIELD)):
                out[pair, AGGREGATES_START + len(AGGREGATE) + i] = of_fields[pair, r.main, i]

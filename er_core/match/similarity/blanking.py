"""Each field's part in a pair's score, found by scoring the task again with fields blank in that pair."""

from functools import cache
from itertools import combinations
from statistics import fmean

import numpy as np

from er_core.compare import compare, shared_fields
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.match.similarity.model import Model
from er_core.match.similarity.scoring import apply

_FEW = 4  # fields, of which every subset can be scored


def parts_by_blanking(records: Records, candidates: Pairs, model: Model, pair: Pairs) -> dict[str, float]:
    """Each field's Shapley value: the mean of what it adds to any number of the others.

    With many fields, only what it adds to none and to all is counted. That costs two passes over the candidates for
    each field, and needs no statistics of the task.
    """
    pairs, ends = Pairs.union(candidates.keys, pair.keys), np.append(pair.left, pair.right)
    shared = shared_fields(records.schema)

    @cache
    def with_only(kept: frozenset[int]) -> float:
        blanked = records.blanked(np.setdiff1d(shared, list(kept)), ends)
        return float(apply(blanked, compare(blanked, pairs), model).logit[pairs.find(pair)[0]])

    parts = {records.schema.fields[at].name: 0.0 for at in shared}
    filled = frozenset(shared[[not records.text[name].gather(ends).has_nulls() for name in parts]].tolist())
    half_blank = frozenset(shared.tolist()) - filled
    sizes = range(len(filled)) if len(filled) <= _FEW else (0, len(filled) - 1)
    for at in filled:
        by_size = [[half_blank.union(each) for each in combinations(filled - {at}, size)] for size in sizes]
        gains = (fmean(with_only(others | {at}) - with_only(others) for others in each) for each in by_size)
        parts[records.schema.fields[at].name] = fmean(gains)
    return parts

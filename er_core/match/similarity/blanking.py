"""Each field's part in a pair's score, found by scoring the task again with fields blank in that pair."""

from dataclasses import replace

import numpy as np

from er_core.compare import compare, shared_fields
from er_core.core.arrays import Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.match.similarity.model import Model
from er_core.match.similarity.scoring import apply


def parts_by_blanking(records: Records, candidates: Pairs, model: Model, pair: Pairs) -> dict[str, float]:
    """The mean of what a field adds to all the others, and to none: fields repeat one another, so the first is small.

    It costs two passes over the candidates for each field, and needs no statistics of the task.
    """
    pairs, ends = Pairs.union(candidates.keys, pair.keys), np.append(pair.left, pair.right)

    def without(fields: Ints) -> float:
        numbers = records.numbers.copy()
        numbers[np.ix_(ends, fields)] = np.nan
        text = records.text.with_columns(
            records.text.to_series(at).clone().scatter(ends, None) for at in fields.tolist()
        )
        blanked = replace(records, text=text, numbers=numbers)
        return float(apply(blanked, compare(blanked, pairs), model).logit[pairs.find(pair)[0]])

    shared = shared_fields(records.schema)
    parts = {records.schema.fields[at].name: 0.0 for at in shared}
    filled = shared[[not records.text[name].gather(ends).has_nulls() for name in parts]]
    whole, nothing = without(shared[:0]), without(shared)
    for at in filled:
        last, first = whole - without(shared[shared == at]), without(shared[shared != at]) - nothing
        parts[records.schema.fields[at].name] = (last + first) / 2
    return parts

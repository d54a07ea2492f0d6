"""Why a pair has its score."""

import numpy as np

from er_core.compare import Candidates, compare, shared_fields
from er_core.core.arrays import Floats
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.match.similarity.match_weights import comparison_levels, estimate
from er_core.match.similarity.passes import text_fields


def explain(records: Records, candidates: Candidates, logit: Floats, pair: Pairs) -> dict[str, float]:
    """What each field adds to the log odds of any one pair of records, against its being blank.

    The parts come from a sum over the fields that is fitted to the candidates' `logit`, so they add up to a score only
    together with the task's base rate and what the pair's rivals and its text as a whole say.
    """
    is_text, at = text_fields(records.schema), candidates.pairs.find(pair)
    weights = estimate(comparison_levels(candidates.of_fields, is_text), sigmoid(logit))
    [levels] = comparison_levels((candidates[at] if at[0] >= 0 else compare(records, pair)).of_fields, is_text)
    parts = weights.share * weights.weight[np.arange(len(levels)), levels]
    names = [records.schema.fields[field].name for field in shared_fields(records.schema)]
    return dict(zip(names, parts.tolist(), strict=True))

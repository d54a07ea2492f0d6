"""A better start from labelled tasks: what their labels teach beyond the prior is taught to the target too."""

from collections.abc import Sequence

import numpy as np

from er_core.compare import Candidates, compare
from er_core.core.arrays import Ints
from er_core.core.records import Records
from er_core.core.truth import oracle, rows_named
from er_core.errors import UserError
from er_core.match.active.sampling import most_uncertain
from er_core.match.similarity.correction import Corrector
from er_core.match.similarity.correction_fit import WeightPrior, fit
from er_core.match.similarity.match_weights import MatchWeights
from er_core.match.similarity.model import Correction, Model, Scored
from er_core.match.similarity.scoring import find_candidates, pretrain
from er_core.prepare import prepare
from er_core.read.tasks import Task

_MOST_LABELS = 5000  # of a source, the most doubtful; the rest agree with the prior
_SAME_TASK, _RELATED = 0.8, 0.3  # how far each kind of source is trusted


def with_sources(records: Records, candidates: Candidates, start: Scored, sources: Sequence[Task]) -> Scored:
    """The scores after each source's update. Several sources share the trust that one would get."""
    for source in sources:
        correction, same_task = _update(source, start.model)
        corrector = Corrector(records, candidates, start)
        if not same_task:  # it may say which doubtful pairs are the likelier, but not how many are matches
            doubtful = most_uncertain(start.logit, 1 + int(np.sum(np.abs(start.logit) < 2)))[:_MOST_LABELS]
            correction.dense[0] -= (
                corrector.design(doubtful).corrected(correction) - start.logit[doubtful]
            ).sum() / max(len(doubtful), 1)
        start = corrector.taught(correction * ((_SAME_TASK if same_task else _RELATED) / len(sources)))
    return start


def _update(source: Task, model: Model) -> tuple[Correction, bool]:
    """What a source teaches, and whether it is the target's task: the same columns, agreeing in the same ways."""
    try:
        records, same_columns = prepare(source.tables, schema=model.schema), True
    except UserError:
        records, same_columns = prepare(source.tables), False
    candidates = compare(records, find_candidates(records, model.prior))
    scored = pretrain(records, candidates, model.prior)
    same_task = same_columns and _apart(scored.model.match_weights[-1], model.match_weights[-1]) < 0.25
    which, label = _labelled(source, records, candidates)
    doubtful = np.argsort(np.where(label, 1, -1) * scored.logit[which], kind="stable")[:_MOST_LABELS]
    which, label = which[doubtful], label[doubtful]
    corrector = Corrector(records, candidates, scored)
    prior = WeightPrior.around(corrector.doubtful(of_fields=same_task))
    return fit(prior, corrector.design(which, of_fields=same_task), label), same_task


def _apart(one: MatchWeights, other: MatchWeights) -> float:
    """The total variation between the ways in which two tasks' matches agree in a field, on average."""
    ways = np.exp([one.log_m[:, 1:], other.log_m[:, 1:]])
    ways /= ways.sum(axis=2, keepdims=True)
    return float(np.abs(ways[0] - ways[1]).sum() / 2 / max(len(one.log_m), 1))


def _labelled(source: Task, records: Records, candidates: Candidates) -> tuple[Ints, Ints]:
    """The candidates whose label is known, from the truth or else the train split, and those labels."""
    if source.truth is not None:
        label = oracle(records, source.truth)(records.rows_of(candidates.pairs))
        return np.arange(len(candidates)), label.astype(np.int8)
    rows, labels = rows_named(records, source.splits["train"].drop_nulls("label"))
    which, first = np.unique(candidates.pairs.find(records.records_of(rows)), return_index=True)
    return which[which >= 0], labels["label"].to_numpy()[first[which >= 0]]

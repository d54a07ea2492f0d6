"""Inspect a run's result: draw an audit sample, or explain one pair."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import numpy as np

from er_core.core.labels import named
from er_core.errors import UserError
from er_core.evaluate.audit import Audit, draw_sample, search_missed_pairs
from er_core.evaluate.explanation import Explanation, explain
from er_core.match.interface import matcher_named
from er_core.match.rank.ranked_model import unranked
from er_core.pipeline.run import Run, score, score_one
from er_core.pipeline.stage_call import StageInputs
from er_core.pipeline.stages.deciding import outcome_of
from er_core.pipeline.table import STAGES
from er_core.prepare.originals import Originals

_MATCHED_SAMPLE = 1000


def draw_audit(run: Run, count: int) -> Audit:
    """A sample of up to `count` pairs that have no label. The run's seed decides which."""
    if count < 1:
        raise UserError(f"An audit cannot ask {count} questions. Give a count of at least 1; 100 is usual.")
    outcome, seed = outcome_of(run.fetch), run.params.seed
    sample, questions = draw_sample(outcome, search_missed_pairs(outcome, partial(score, run), seed), count, seed)
    matched = outcome.matched
    # The smallest of exponential draws over the weights are a weighted sample (Efraimidis and Spirakis 2006).
    drawn = np.argsort(np.random.default_rng(seed).exponential(size=len(matched)) / matched.weight)[:_MATCHED_SAMPLE]
    by_id = (named(outcome.records, pairs) for pairs in (questions, matched.pairs[drawn]))
    return Audit(sample, next(by_id), next(by_id), len(outcome.answers.taught), datetime.now(UTC).strftime("%Y-%m-%d"))


def explain_pair(run: Run, left_id: str, right_id: str) -> Explanation:
    """Why two records were matched, or were not. The first id is the left table's, when there are two."""
    outcome, scored = outcome_of(run.fetch), run.fetch("rank")
    inputs, scored = (
        StageInputs(STAGES["pretrain"], run.params, run.fetch),
        replace(scored, model=unranked(scored.model)),
    )
    contributions = partial(matcher_named(run.params.matcher).contributions, inputs, scored)
    originals, threshold = Originals(outcome.records, run.fetch("tables")), run.fetch("resolve").threshold
    return explain(outcome, originals, threshold, partial(score_one, run), contributions, left_id, right_id)

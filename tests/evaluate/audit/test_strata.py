import numpy as np
import pytest

from er_core.block import block
from er_core.core.pairs import Answers
from er_core.core.truth import oracle
from er_core.evaluate.audit import draw_sample, estimate, search_missed_pairs
from er_core.evaluate.metrics import quality
from er_core.prepare import prepare
from er_core.resolve import resolve
from er_core.resolve.outcome import Outcome, count_matched
from er_core.synthetic import Dedupe, Link, generate


def scene(regime, dropped=0.0):
    """An outcome of noisy scores, on candidates of which some were dropped."""
    task, rng = generate("people", 1200, regime=regime, damage=0.2), np.random.default_rng(0)
    records = prepare(task.tables)
    is_match = oracle(records, task.truth)

    def score(pairs):
        return np.where(is_match(records.rows_of(pairs)), 5, -8) + rng.normal(0, 2.5, len(pairs))

    pairs = block(records)
    pairs = pairs[rng.random(len(pairs)) >= dropped]
    logit = score(pairs)
    outcome = Outcome(records, pairs, logit, Answers(), resolve(records, pairs, logit, Answers()).frame)
    return outcome, search_missed_pairs(outcome, score), is_match, task.truth


@pytest.mark.parametrize("regime", [Link(), Dedupe(0.5)])
def test_each_question_is_a_distinct_pair_of_its_own_stratum(regime):
    outcome, beyond, _, _ = scene(regime)
    sample, pairs = draw_sample(outcome, beyond, 100)
    parts = np.array([sample.strata[number].part for number in sample.drawn_from])
    assert len(set(pairs.keys)) == 100
    assert (outcome.holds(pairs) == (parts == "matched")).all()
    assert np.isnan(outcome.logit_of(pairs[parts == "beyond"])).all()
    assert len(set(parts[:30])) > 1
    assert sum(s.size for s in sample.strata if s.part == "matched") == count_matched(outcome.frame)


def test_what_blocking_lost_is_estimated():
    outcome, beyond, is_match, truth = scene(Link(), dropped=0.3)
    sample, pairs = draw_sample(outcome, beyond, 800)  # a tenth go beyond the candidates, over seven strata
    found = estimate(sample, is_match(pairs).astype(float))
    lost = len(truth) - is_match(outcome.records.rows_of(outcome.pairs)).sum()
    assert lost / 2 < found.lost.low <= lost <= found.lost.high
    assert found.recall.low <= quality(outcome.frame, truth)["recall"] <= found.recall.high < 0.9

import numpy as np
import polars as pl
import pytest

from er_core.block import block
from er_core.core.pairs import Answers
from er_core.core.records import Table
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
    assert np.isnan(outcome.logit_of(pairs[np.isin(parts, ["beyond", "distant"])])).all()
    assert len(set(parts[:30])) > 1
    assert sum(s.size for s in sample.strata if s.part == "matched") == count_matched(outcome.frame)


def test_what_blocking_lost_is_estimated():
    outcome, beyond, is_match, truth = scene(Link(), dropped=0.3)
    sample, pairs = draw_sample(outcome, beyond, 800)  # a tenth go beyond the candidates, over seven strata
    found = estimate(sample, is_match(pairs).astype(float))
    lost = len(truth) - is_match(outcome.records.rows_of(outcome.pairs)).sum()
    assert lost / 2 < found.lost.low <= lost <= found.lost.high
    assert found.recall.low <= quality(outcome.frame, truth)["recall"] <= found.recall.high < 0.8


def large_entities(shift):
    """Four entities of 300 records, of which the candidates join few, with scores that are off by `shift`."""
    rng = np.random.default_rng(0)
    entity = np.arange(1200) % 4
    stems = np.array(["harbour lamp", "meadow kettle", "granite stool", "violet basket"])
    names = [f"{stem} {''.join(rng.choice(list('abcdefghij'), 7))}" for stem in stems[entity]]
    ids = pl.Series("id", np.arange(len(entity))).cast(pl.String)
    records = prepare([Table("t", ids, pl.DataFrame({"name": names}))])
    truth = pl.DataFrame({"id": ids, "entity": entity})
    is_match = oracle(records, truth)

    def score(pairs):
        return np.where(is_match(records.rows_of(pairs)), 0, -8) + shift + rng.normal(0, 2.5, len(pairs))

    logit = score(pairs := block(records))
    outcome = Outcome(records, pairs, logit, Answers(), resolve(records, pairs, logit, Answers()).frame)
    return outcome, search_missed_pairs(outcome, score), is_match, truth


def test_the_sample_stands_for_every_pair_and_every_match():
    outcome, missed, is_match, truth = large_entities(shift=-8)
    parts = outcome.matched, outcome.apart(), missed.found
    true = count_matched(truth.rename({"entity": "cluster"}))
    assert sum(part.weight.sum() for part in parts) == pytest.approx(1200 * 1199 / 2, rel=0.03)
    assert sum(part.weight[is_match(part.pairs)].sum() for part in parts) == pytest.approx(true, rel=0.03)


@pytest.mark.parametrize("shift", [-8, -4, -1])
def test_recall_is_in_its_interval_where_entities_are_large(shift):
    outcome, missed, is_match, truth = large_entities(shift)
    recall, held = quality(outcome.frame, truth)["recall"], 0
    for seed in range(10):
        sample, pairs = draw_sample(outcome, missed, 100, seed)
        found = estimate(sample, is_match(pairs).astype(float)).recall
        held += found.low <= recall <= found.high < 10 * recall + 1e-3
    assert held >= 8

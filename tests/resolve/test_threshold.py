import numpy as np
import pytest

from er_core.block import block
from er_core.core.pairs import Answers
from er_core.core.truth import oracle
from er_core.evaluate.metrics import quality
from er_core.prepare import prepare
from er_core.resolve.threshold import hold_precision
from er_core.synthetic import Dedupe, Link, generate


@pytest.mark.parametrize("regime", [Link(), Dedupe(0.5)])
def test_calibrated_scores_hold_the_precision_and_labels_are_still_obeyed(regime):
    task = generate("people", 2000, regime=regime)
    records = prepare(task.tables)
    pairs = block(records)
    true = oracle(records, task.truth)(records.rows_of(pairs))
    # Normal scores with these means and variance are the log likelihood ratio.
    logit = np.random.default_rng(0).normal(np.where(true, 8, -8), 4) + np.log(true.mean() / (1 - true.mean()))
    said = records.rows_of(pairs[np.flatnonzero(true & (logit < 0))[:3]])
    scores = records, pairs, logit, Answers().with_round(said, np.ones(3, int)), "many-to-many"
    plain, held, all_sure = (hold_precision(*scores, target) for target in (None, 0.99, 1))
    assert quality(plain.frame, task.truth)["precision"] < quality(held.frame, task.truth)["precision"] >= 0.98
    assert quality(held.frame, task.truth)["recall"] > 0.3
    assert held.expected >= 0.99
    assert quality(all_sure.frame, task.truth)["recall"] > 0
    assert hold_precision(*scores, 0.1).frame.equals(plain.frame)

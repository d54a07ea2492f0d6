import numpy as np
import pytest

from er_core.compare import compare
from er_core.match.similarity import apply, find_candidates, load_prior, pretrain
from er_core.match.similarity.new_pairs import score_afterwards
from er_core.prepare import prepare
from er_core.synthetic import Dedupe, Link, generate


@pytest.mark.parametrize("regime", [Dedupe(0.6), Link(0.7)])
def test_a_pair_that_was_left_out_scores_much_as_it_would_have(regime):
    records, prior = prepare(generate("companies", 800, regime=regime).tables), load_prior()
    candidates = compare(records, find_candidates(records, prior))
    whole = pretrain(records, candidates, prior)
    gaps = []
    for left_out in np.argsort(np.abs(whole.logit))[:8]:
        rest = candidates[np.delete(np.arange(len(candidates)), left_out)]
        logit = score_afterwards(records, rest.pairs, apply(records, rest, whole.model), candidates.pairs[[left_out]])
        gaps.append(abs(logit[0] - whole.logit[left_out]))
    assert np.mean(gaps) < 0.5

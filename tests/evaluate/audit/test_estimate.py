import json

import numpy as np
import pytest

from er_core.evaluate.audit import Sample, estimate
from er_core.evaluate.audit.strata import Stratum
from er_core.runtime import store


def sample_of(*strata, each):
    drawn_from = tuple(np.repeat(np.arange(len(strata)), each).tolist())
    return Sample(strata, drawn_from, sum(s.size for s in strata if s.part == "matched"))


def test_a_sample_of_everything_leaves_no_doubt():
    sample = sample_of(Stratum("matched", 10, -3), Stratum("rejected", 10, -3), each=10)
    found = estimate(sample, np.array([1.0] * 9 + [0] + [1] * 3 + [0] * 7))
    assert (found.precision.low, found.precision.high) == pytest.approx((0.9, 0.9), abs=2e-4)
    assert (found.recall.low, found.recall.high) == pytest.approx((0.75, 0.75), abs=2e-4)


def test_answers_overrule_a_model_that_is_sure_and_wrong():
    found = estimate(sample_of(Stratum("matched", 10_000, -9), each=50), np.tile([1.0, 0], 25))
    assert found.precision.low < 0.5 < found.precision.high < 0.8


def test_a_few_answers_show_that_the_surest_matches_are_the_wrong_ones():
    sample = sample_of(Stratum("matched", 500, -12), Stratum("matched", 500, -3), each=15)
    found = estimate(sample, np.repeat([0.0, 1], 15)).precision
    assert found.low < 0.5 < found.high < 0.75


def test_unsure_answers_widen_the_interval():
    sample = sample_of(Stratum("matched", 1000, -3), each=50)
    sure, unsure = (estimate(sample, np.repeat([1, last], [35, 15])).precision for last in (np.nan, 0.5))
    assert unsure.low < 0.75 < sure.low
    assert unsure.high > 0.95


def test_intervals_hold_the_truth_when_the_model_is_off():
    rng, held = np.random.default_rng(0), []
    parts = [("matched", 3000, -7), ("matched", 300, -2), ("rejected", 300, -2), ("rejected", 8000, -6)]
    sample = sample_of(*(Stratum(*part) for part in parts), each=25)
    for _ in range(40):
        shift = rng.normal(0, 1.2)
        wrong = [rng.random(size) < 1 / (1 + np.exp(-doubt - shift - rng.normal(0, 0.5))) for _, size, doubt in parts]
        found = estimate(sample, np.concatenate([w[:25] ^ (n < 2) for n, w in enumerate(wrong)]).astype(float))
        right = 3300 - wrong[0].sum() - wrong[1].sum()
        recall = right / (right + wrong[2].sum() + wrong[3].sum())
        held += [
            found.precision.low <= right / 3300 <= found.precision.high,
            found.recall.low <= recall <= found.recall.high,
        ]
    assert np.mean(held) >= 0.9


def test_a_sample_of_the_first_format_opens_and_allows_for_the_pairs_that_it_never_drew(tmp_path):
    strata = [{"class": "Stratum", "fields": {"part": p, "size": 10, "doubt": -3.0}} for p in ("matched", "rejected")]
    fields = {"strata": strata, "drawn_from": [0] * 10 + [1] * 10, "matched": 10, "reach": 0.9}
    (tmp_path / "index.json").write_text(json.dumps({"format": 1, "value": {"class": "Sample", "fields": fields}}))
    found = estimate(store.load(Sample, tmp_path), np.array([1.0] * 9 + [0] + [1] * 3 + [0] * 7))
    assert found.precision.value == 0.9
    assert found.recall.low < found.recall.high == pytest.approx(0.75, abs=2e-4)

import numpy as np
import pytest

from er_core.match.active.sampling import most_uncertain, partition


def test_partition_takes_the_most_doubtful_of_each_side_in_turns():
    logit = np.array([-0.1, -0.2, -0.3, -9, 2, 5, 7])
    assert partition(logit, 4).tolist() == [4, 0, 5, 1]
    assert partition(logit, 2, confident=True).tolist() == [6, 3]


def test_a_side_that_runs_out_is_made_up_by_the_other():
    assert partition(np.array([-3.0, -1, -2, 4]), 3).tolist() == [3, 1, 2]
    assert len(partition(np.zeros(0), 3)) == 0


@pytest.mark.parametrize("count", [0, 1, 17, 500])
def test_most_uncertain_agrees_with_a_stable_sort(count):
    logit = np.random.default_rng(count).integers(-5, 5, 100).astype(float)
    assert most_uncertain(logit, count).tolist() == np.argsort(np.abs(logit), kind="stable")[:count].tolist()

import pytest

from er_core.evaluate.audit import Interval
from er_core.label.conclusion import in_words


@pytest.mark.parametrize(
    ("share", "words"),
    [
        ((0.9912, 0.9561, 0.9992), "About 99 in 100 are right (very likely 95 to 100)."),
        ((0.57, 0.57, 0.57), "About 57 in 100 are right."),
        ((0.0012, 0.0004, 0.0031), "About 1 in 1,000 are right (very likely 0 to 4)."),
        ((0.0003, 0.0001, 0.0009), "About 3 in 10,000 are right (very likely 1 to 9)."),
    ],
)
def test_a_share_is_a_count_whose_interval_is_rounded_outwards(share, words):
    assert in_words(Interval(*share), "are right").text == words

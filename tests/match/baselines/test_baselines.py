import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import JaroWinkler, Levenshtein

from er_core.core.pairs import Pairs
from er_core.match.baselines import LEARNERS, logits, similarities, standardised, string_measures


def reference(a, b):
    if not a or not b:
        return [np.nan] * 6
    x, y = ({f"##{text}$$"[at : at + 3] for at in range(len(text) + 2)} for text in (a, b))
    u, v = set(a.split()), set(b.split())
    best = [np.mean([max(JaroWinkler.similarity(p, q) for q in other) for p in one]) for one, other in ((u, v), (v, u))]
    edits = Levenshtein.distance(a, b), Levenshtein.normalized_similarity(a, b)
    return [len(x & y) / len(x | y), len(u & v) / np.sqrt(len(u) * len(v)), *edits, np.mean(best), a == b]


@pytest.mark.parametrize("seed", range(3))
def test_the_six_functions_agree_with_their_definitions(seed, monkeypatch):
    monkeypatch.setattr(string_measures, "_PAIRS_AT_ONCE", 50)
    random = np.random.default_rng(seed)
    words = ["a", "ab", "abc", "martha", "marhta", "josé", "北京", "1999"]
    rows = [[" ".join(random.choice(words, random.integers(0, 4))) for _ in range(2)] for _ in range(40)]
    pairs = Pairs.of(*random.integers(0, 40, (2, 200)))
    expected = [
        [value for a, b in zip(rows[left], rows[right], strict=True) for value in reference(a, b)]
        for left, right in zip(pairs.left, pairs.right, strict=True)
    ]
    shouted = pl.DataFrame(rows, orient="row").select(pl.all().str.to_uppercase().replace("", None))
    np.testing.assert_allclose(similarities(shouted, pairs), expected, rtol=1e-5)


def test_an_attribute_that_is_always_blank_is_no_evidence():
    blank = pl.DataFrame({"a": [None, None]}, {"a": pl.String})
    assert not standardised(similarities(blank, Pairs.of(np.array([0]), np.array([1])))).any()


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_finds_a_plain_boundary_and_survives_labels_of_one_kind(learner):
    label = np.arange(200) % 2
    columns = np.random.default_rng(0).normal(size=(200, 3)) + 4 * label[:, None]
    assert np.mean((logits(learner, columns[:100], label[:100], columns[100:], 0) > 0) == label[100:]) > 0.95
    assert logits(learner, columns[1:9:2], label[1:9:2], columns, 0).min() > 0
    assert logits(learner, columns[:0], label[:0], columns, 0).max() < 0

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from er_core.synthetic import Dedupe, Link

dedupes = st.builds(Dedupe, st.floats(0, 0.95), st.sampled_from(["pairs", "geometric", "heavy"]))


@settings(derandomize=True, deadline=None)
@given(dedupes, st.integers(20, 500))
def test_a_table_has_the_share_of_duplicates_asked_for(regime, rows):
    [entity] = regime.entities(rows, np.random.default_rng(0))
    assert len(entity) == rows
    assert rows - len(set(entity)) == round(rows * regime.duplicates)


@settings(derandomize=True, deadline=None)
@given(st.builds(Link, st.floats(0, 1), st.floats(0.05, 20), dedupes, dedupes), st.integers(2, 500))
def test_two_tables_overlap_as_asked(regime, rows):
    tables = regime.entities(rows, np.random.default_rng(0))
    left, right = map(set, tables)
    assert sum(map(len, tables)) == rows
    assert len(left & right) == round(regime.overlap * min(len(left), len(right)))
    assert left | right == set(range(len(left | right)))


@pytest.mark.parametrize(("sizes", "least", "most"), [("pairs", 2, 2), ("geometric", 4, 25), ("heavy", 100, 400)])
def test_the_law_of_sizes_decides_the_largest_cluster(sizes, least, most):
    [entity] = Dedupe(0.4, sizes).entities(5000, np.random.default_rng(0))
    assert least <= np.bincount(entity).max() <= most

import itertools

import numpy as np
import polars as pl
import pytest

from er_core.evaluate.metrics import quality


@pytest.mark.parametrize("seed", range(5))
def test_clusters_are_scored_by_their_pairs_against_either_kind_of_truth(seed):
    cluster, entity = np.random.default_rng(seed).integers(0, 6, (2, 30))
    found, true = (
        {(str(a), str(b)) for a, b in itertools.combinations(range(30), 2) if g[a] == g[b]} for g in (cluster, entity)
    )
    right, ids = len(found & true), [str(n) for n in range(30)]
    expected = {
        "precision": right / len(found),
        "recall": right / len(true),
        "f1": 2 * right / (len(found) + len(true)),
    }
    links, matches = (pl.DataFrame(sorted(pairs), ["left_id", "right_id"], orient="row") for pairs in (found, true))
    clusters = pl.DataFrame({"id": ids, "cluster": cluster})
    assert quality(clusters, pl.DataFrame({"id": ids, "entity": entity})) == pytest.approx(expected)
    assert quality(clusters, matches) == quality(links, matches) == pytest.approx(expected)

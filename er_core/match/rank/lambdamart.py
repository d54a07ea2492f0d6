"""The paper's second open question: any ranker can supply the feature. Here it is LambdaMART (Burges 2010)."""

from dataclasses import dataclass

import numpy as np

from er_core.core.arrays import Floats, Ints
from er_core.core.logistic import sigmoid

# The classifier learns from the ranker's scores of its own training pairs, so the trees are too small to recall them.
_TREES = 50
_SETTINGS = {"objective": "lambdarank", "num_leaves": 4, "deterministic": True, "num_threads": 1, "verbosity": -1}


@dataclass(frozen=True)
class TreeRanker:
    """`trees` is a LightGBM model, as text."""

    trees: str

    def __call__(self, features: Floats) -> Floats:
        import lightgbm

        return sigmoid(np.asarray(lightgbm.Booster(model_str=self.trees).predict(features)))


def fit_lambdamart(features: Floats, label: Ints, block: Ints, seed: int) -> TreeRanker:
    import lightgbm

    order = np.argsort(block, kind="stable")
    data = lightgbm.Dataset(features[order], label[order], group=np.unique(block, return_counts=True)[1])
    return TreeRanker(lightgbm.train({**_SETTINGS, "seed": seed}, data, _TREES).model_to_string())

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from er_core.read.tasks import save_task
from er_core.synthetic import generate


@pytest.fixture(scope="session")
def write_set():
    """Write a small made-up set in DeepMatcher's layout."""

    def write(folder, seed=0):
        task, random = generate("people", 160, seed, shape="short"), np.random.default_rng(seed)
        others = task.truth.with_columns(pl.col("right_id").shift(1), label=0).drop_nulls()
        pairs = pl.concat([task.truth.with_columns(label=1), others]).unique(["left_id", "right_id"], keep="first")
        pairs = pairs.sort(pl.all())[random.permutation(len(pairs))]
        splits = {"train": pairs[:-40], "valid": pairs[-40:-20], "test": pairs[-20:]}
        save_task(replace(task, truth=None, splits=splits), folder)

    return write

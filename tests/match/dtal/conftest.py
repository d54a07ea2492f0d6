from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from er_core.core.pairs import Pairs
from er_core.match.dtal.embed import DIMENSIONS, Embedded, tokenise
from er_core.match.dtal.examples import Examples, Source

ENTITIES = 120


def table(random, attributes, letter):
    """Record `i + ENTITIES` is record `i` with one attribute drawn again."""
    values = [" ".join(f"{letter}{n}" for n in random.integers(0, 60, random.integers(1, 6))) for _ in range(999)]
    first = random.choice(values, (ENTITIES, attributes))
    second = first.copy()
    second[np.arange(ENTITIES), random.integers(0, attributes, ENTITIES)] = random.choice(values, ENTITIES)
    return pl.DataFrame(np.vstack([first, second]).tolist(), orient="row")


@pytest.fixture(scope="session")
def toy():
    """Two `sources` and a `target`, of different schemas, in one `text`."""
    random = np.random.default_rng(0)
    corpus = tokenise([table(random, attributes, letter) for attributes, letter in ((3, "a"), (4, "b"), (3, "c"))])
    left = np.repeat(np.arange(ENTITIES), 3)
    shift = np.tile(np.arange(3), ENTITIES)
    pairs = Pairs.of(left, ENTITIES + (left + shift) % ENTITIES)
    order = np.argsort(pairs.keys)
    tasks = [Examples(corpus.of_task(task, pairs), (shift == 0).astype(np.int8))[order] for task in range(3)]
    vectors = random.normal(0, 0.45, (len(corpus.words), DIMENSIONS)).astype(np.float32)
    sources = [Source(task[:270], task[270:]) for task in tasks[:2]]
    return SimpleNamespace(text=Embedded(corpus, vectors), sources=sources, target=tasks[2])

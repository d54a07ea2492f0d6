"""The runs of Kasai et al. that train the network. Each takes its own folder first, and returns rows of figures."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from er_core.core.arrays import Ints
from er_core.core.pairs import Answers, Pairs
from er_core.match.active.rounds import rounds
from er_core.match.dtal.active_learning import DeepActiveLearner, Sampler, Strategy
from er_core.match.dtal.embed import Embedded, FileSpace, embed, tokenise, train_space
from er_core.match.dtal.examples import Examples, Source
from er_core.match.dtal.network import Network
from er_core.match.dtal.train import Schedule, train
from er_core.match.dtal.transfer import Method, transfer
from er_core.research.papers.data import load_benchmark
from er_core.runtime import store
from er_core.runtime.progress import track

WEIGHTS = "weights.safetensors"

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Genre:
    """Sets in one embedding space, with the splits of each as pairs of the corpus's records."""

    text: Embedded
    splits: dict[str, dict[str, Examples]]


def embed_genre(out: Path, data: str, sets: list[str], vectors: str | None) -> Rows:
    benchmarks = [load_benchmark(Path(data, name)) for name in sets]
    corpus = tokenise([benchmark.values for benchmark in benchmarks])
    splits = {
        name: {
            split: Examples(corpus.of_task(task, part.pairs), part.label) for split, part in benchmark.splits.items()
        }
        for task, (name, benchmark) in enumerate(zip(sets, benchmarks, strict=True))
    }
    store.save(Genre(embed(corpus, FileSpace.at(Path(vectors)) if vectors else train_space(corpus)), splits), out)
    return []


def from_sources(
    out: Path, genre: str, target: str, method: Method, pairs: int | None, schedule: dict[str, Any], seed: int
) -> Rows:
    """Tables 3 and 5. The sources are the genre's other sets, and each gives at most `pairs` to learn from."""
    sets = store.load(Genre, out.with_name(genre))
    sources = [Source(s["train"], s["valid"]).sample(pairs, seed) for name, s in sets.splits.items() if name != target]
    network = transfer(sets.text, sources, sets.splits[target]["train"].pairs, method, Schedule(**schedule), seed)
    safetensors.numpy.save_file(network.weights(), out / WEIGHTS)
    return [_measured(network, sets, target, 0)]


def on_random_labels(
    out: Path,
    genre: str,
    target: str,
    sizes: list[int | None],
    dev_pairs: int | None,
    schedule: dict[str, Any],
    seed: int,
) -> Rows:
    """DL. A size of None is all the labels. At most `dev_pairs` choose the epoch."""
    sets, rows = store.load(Genre, out.with_name(genre)), []
    everything, dev = sets.splits[target]["train"], sets.splits[target]["valid"].sample(dev_pairs, seed)
    for size in track(sizes, "Sizes"):
        network, labelled = Network(seed), everything.sample(size, seed)
        train(network, sets.text, labelled, dev, Schedule(**schedule), seed)
        rows.append(_measured(network, sets, target, len(labelled)) | {"all_labels": size is None})
    return rows


def active_learning(
    out: Path,
    genre: str,
    target: str,
    start: str | None,
    sampler: Sampler,
    budget: int,
    schedule: dict[str, Any],
    seed: int,
) -> Rows:
    """DTAL from the weights of the run `start`, or DAL. Questions come from the training split alone.

    Each row also has the confusion counts of the network's predictions on the pairs as it asked them (table 7).
    """
    sets = store.load(Genre, out.with_name(genre))
    pool = sets.splits[target]["train"]
    pool = pool[np.unique(pool.pairs.keys, return_index=True)[1]]
    network = Network(seed, safetensors.numpy.load_file(out.with_name(start) / WEIGHTS) if start else None)
    checkpoints = out.parent.with_name("cache") / out.name
    strategy = Strategy(sampler, Schedule(**schedule), seed)
    learner = DeepActiveLearner(network, sets.text, pool.pairs, strategy, checkpoints)
    counts, rows = np.zeros((2, 2), np.int64), []

    def answer(asked: Pairs) -> Ints:
        at = pool.pairs.find(asked)
        np.add.at(counts, ((learner.logits()[at] >= 0).astype(np.int64), pool.label[at]), 1)
        return pool.label[at]

    asking = rounds(learner, Answers(), answer, budget, strategy.sampling_size)
    for answers in track(asking, "Rounds", 1 + len(range(0, min(budget, len(pool)), strategy.sampling_size))):
        if len(answers) < 100 or len(answers) % 100 == 0 or len(answers) == min(budget, len(pool)):
            asked = dict(zip(("tn", "fn", "fp", "tp"), counts.ravel().tolist(), strict=True))
            rows.append(_measured(network, sets, target, len(answers)) | asked)
    shutil.rmtree(checkpoints)
    return rows


def _measured(network: Network, sets: Genre, target: str, labels: int) -> dict[str, Any]:
    """The figures are the test split's. `valid_f1` is there to choose settings by."""
    parts = sets.splits[target]["test"], sets.splits[target]["valid"]
    test, valid = (part.quality(network.logits(sets.text, part.pairs) >= 0) for part in parts)
    return {"labels": labels, **test, "valid_f1": valid["f1"]}

"""The runs that need no network: the baselines of Kasai et al., and the experiment of Nguyen and Ichise."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints
from er_core.match.baselines import LEARNERS, logits, similarities, standardised
from er_core.match.dtal.examples import Examples
from er_core.match.rank import RANKERS, fit_joint, folds_by_block, with_ranking_feature
from er_core.research.papers.data import load_benchmark
from er_core.runtime.progress import track

FOLDS = 5
CLASSIFIERS = ("logistic regression", "decision tree", "random forest", "SVM")


def baselines(out: Path, data: str, target: str, sizes: list[int | None], seeds: int) -> list[dict[str, Any]]:
    """The six learners on the random labels that the network gets with the same seed. A size of None is all."""
    benchmark, rows = load_benchmark(Path(data, target)), []
    train, test = benchmark.splits["train"], benchmark.splits["test"]
    features = standardised(similarities(benchmark.values, Examples.join([train, test]).pairs))
    for seed in track(range(seeds), "Seeds"):
        for size in sizes:
            known = train.drawn(size, seed)
            for learner in LEARNERS:
                found = logits(learner, features[known], train.label[known], features[len(train) :], seed) > 0
                run = {"method": learner, "seed": seed, "labels": len(known), "all_labels": size is None}
                rows.append(run | test.quality(found))
    return rows


def ranking(out: Path, data: str, target: str, pairs: int | None, seed: int) -> list[dict[str, Any]]:
    """The second paper's experiment on the candidates that were published with the set."""
    benchmark = load_benchmark(Path(data, target))
    return compare_rankers(benchmark.values, Examples.join(list(benchmark.splits.values())), pairs, seed)


def compare_rankers(values: pl.DataFrame, examples: Examples, pairs: int | None, seed: int) -> list[dict[str, Any]]:
    """Five folds by block over all these pairs of rows of `values`, or over whole blocks that hold about `pairs`."""
    if pairs and pairs < len(examples):
        examples = examples[folds_by_block(examples.pairs.left, len(examples), seed + 1).argsort(kind="stable")]
        block = examples.pairs.left
        examples = examples[np.isin(block, block[:pairs])]
    features, block = standardised(similarities(values, examples.pairs)), examples.pairs.left
    fold = folds_by_block(block, FOLDS, seed)
    return [
        {"method": classifier, "ranker": ranker, "fold": held_out} | examples[fold == held_out].quality(found)
        for held_out in track(range(FOLDS), "Folds")
        for (classifier, ranker), found in _one_fold(features, examples.label, block, fold != held_out, seed).items()
    ]


def _one_fold(features: Floats, label: Ints, block: Ints, known: Bools, seed: int) -> dict[tuple[str, str], Bools]:
    training = features[known], label[known], block[known], seed
    extended = {name: with_ranking_feature(features, block, fit(*training)) for name, fit in RANKERS.items()}
    found = {
        (classifier, ranker): logits(classifier, columns[known], label[known], columns[~known], seed) > 0
        for ranker, columns in {"none": features, **extended}.items()
        for classifier in CLASSIFIERS
    }
    return found | {("logistic regression", "joint"): fit_joint(*training).logits(features, block)[~known] >= 0}

"""With no labels: other regimes made from a task, and the task with one part of the method taken away."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from er_core.core.graph import components
from er_core.core.pairs import Answers
from er_core.evaluate.metrics import quality
from er_core.match.active.labellers import simulated
from er_core.match.similarity import Prior, SimilarityLearner, pretrain
from er_core.read.tasks import Task
from er_core.research.bench.protocols import Row, Trial
from er_core.synthetic import derived

_SEED = 1  # the prior's own derived tasks have another


def regimes(task: Task, prior: Prior, only: Collection[str] | None = None) -> Iterator[tuple[str, Row]]:
    """The quality in each derived regime. `linked` is the links (or the merges) for each row of the tables."""
    for regime in derived(task, _SEED):
        if only and regime.name.rpartition("/")[2] not in only:
            continue
        trial = Trial.of(regime, prior)
        result = trial.result(trial.start.logit, Answers())
        links = result.height - (0 if regime.linking else result["cluster"].n_unique())
        assert regime.truth is not None
        yield (
            regime.name.rpartition("/")[2],
            quality(result, regime.truth) | {"linked": links / trial.records.rows.height},
        )


def ablations(trial: Trial, labels: int) -> Iterator[tuple[str, Row]]:
    """The whole-table quality with fewer passes, without average linkage, and with `labels` chosen at random."""
    if (truth := trial.task.truth) is None:
        return
    records, candidates, prior = trial.records, trial.candidates, trial.start.model.prior
    for count in range(1, len(prior.networks)):
        logit = pretrain(records, candidates, replace(prior, networks=prior.networks[:count])).logit
        yield f"stop after pass {count}", {"labels": 0, **quality(trial.result(logit, Answers()), truth)}
    if not records.linking:
        links = candidates.pairs[trial.start.logit > 0]
        clusters = records.rows.select("id", cluster=components(len(records), links)[records.record_of_row])
        yield "connected components", {"labels": 0, **quality(clusters, truth)}
    if labels:
        asked = records.rows_of(candidates.pairs[np.random.default_rng(0).permutation(len(candidates))[:labels]])
        learner = SimilarityLearner(records, candidates, trial.start)
        learner.teach(answers := Answers().with_round(asked, simulated(records, truth)(asked)))
        yield "random questions", {"labels": labels, **quality(trial.result(learner.logits(), answers), truth)}

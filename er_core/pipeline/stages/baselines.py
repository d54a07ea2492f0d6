"""The `baselines` stage: other methods' results on the same candidates, with the same number of labels."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Answers
from er_core.core.truth import oracle
from er_core.evaluate.curve import measure
from er_core.match.interface import MATCHERS
from er_core.match.rank import RANKERS, folds_by_block, with_ranking_feature
from er_core.pipeline.stage_call import StageInputs, function_of
from er_core.pipeline.stages.ranking import answered, similarity_features
from er_core.pipeline.table import STAGES
from er_core.runtime.progress import track

log = logging.getLogger(__name__)

COLUMNS = {
    **dict.fromkeys(("method", "chosen"), pl.String),
    **dict.fromkeys(("labels", "matches"), pl.Int64),
    **dict.fromkeys(("precision", "recall", "f1"), pl.Float64),
}
BUDGETS = 4
FOLDS = 3
MOST_LABELS = 20_000
"""An SVM's cost grows with the square of its labels."""

Trial = tuple[str, str, Floats, Answers]  # a method, how its labels were chosen, its logits, and the labels


def baselines(inputs: StageInputs) -> pl.DataFrame:
    """A row for each method and budget. Each is resolved as the learning curve's points are."""
    rows, rules = [], inputs["learn"].rules
    for name in track(dict.fromkeys(inputs.setting("baselines")), "Baselines"):
        log.info("  %s", name)
        for method, chosen, logit, answers in [_matcher(inputs, name)] if name in MATCHERS else _classical(inputs):
            point = measure(inputs["validate"], inputs["block"], logit, answers, inputs["truth"], rules)
            labels = len(inputs["block"] if chosen == "all" else answers.taught)
            rows.append([method, chosen, labels, int((logit > 0).sum()), point.precision, point.recall, point.f1])
    return pl.DataFrame(rows, COLUMNS, orient="row")


def _matcher(inputs: StageInputs, name: str) -> Trial:
    """Run the scoring stages with another matcher. It gets the project's labels, and asks its own questions."""
    made: dict[str, Any] = {}
    params = inputs.params.model_copy(update={"matcher": name})
    for stage in map(STAGES.__getitem__, ("pretrain", "learn", "rank")):
        view = replace(inputs, stage=stage, params=params, fetch=lambda key: made[key] if key in made else inputs[key])
        made[stage.name] = function_of(stage)(view)
    return name, "asked", made["rank"].logit, made["learn"].answers


def _classical(inputs: StageInputs) -> Iterator[Trial]:
    """With a truth: random labels at some of the curve's budgets, then all labels. With none: the project's labels."""
    from er_core.match.baselines import LEARNERS, logits, standardised

    records, pairs, learned, seed = inputs["validate"], inputs["block"], inputs["learn"], inputs.setting("seed")
    if not len(pairs):
        return
    features, fit = standardised(similarity_features(inputs)), RANKERS.get(inputs.setting("rank.feature"))

    def learned_from(known: Ints, label: Ints, wanted: Ints | slice = slice(None)) -> dict[str, Floats]:
        known, label, columns = known[:MOST_LABELS], label[:MOST_LABELS], features
        if fit and label.any():
            columns = with_ranking_feature(features, pairs.left, fit(features[known], label, pairs.left[known], seed))
        return {
            name: logits(name, columns[known], label, columns[wanted], seed) for name in track(LEARNERS, "Classifiers")
        }

    if inputs["truth"] is None:
        for name, logit in learned_from(*answered(inputs, learned.answers.taught)).items():
            yield name, "asked", logit, learned.answers
        return
    rows = records.rows_of(pairs)
    label, order = (
        oracle(records, inputs["truth"])(rows).astype(np.int8),
        np.random.default_rng(seed).permutation(len(rows)),
    )
    counts = [count for count in (*(point.labels for point in learned.curve), len(learned.answers.taught)) if count]
    for count in track(counts[:: -max(1, -(-len(counts) // BUDGETS))][::-1], "Budgets"):
        known = order[:count]
        for name, logit in learned_from(known, label[known]).items():
            yield name, "random", logit, Answers().with_round(rows[known], label[known])
    # A pair is scored by a learner that has every label but those of its fold.
    fold, held_out = folds_by_block(pairs.left, FOLDS, seed), {name: np.zeros(len(pairs)) for name in LEARNERS}
    for number in track(np.unique(fold), "Folds"):
        known, wanted = order[fold[order] != number], np.flatnonzero(fold == number)
        for name, logit in learned_from(known, label[known], wanted).items():
            held_out[name][wanted] = logit
    yield from ((name, "all", logit, Answers()) for name, logit in held_out.items())

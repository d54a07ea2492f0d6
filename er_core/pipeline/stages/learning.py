"""The `pretrain`, `learn` and `rank` stages, which score the candidates. With a saved model, nothing is learned."""

import logging
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import polars as pl

from er_core.core.labels import in_order, to_answers, to_labels
from er_core.core.pairs import Answers
from er_core.core.rules import Rules
from er_core.evaluate.curve import Point, measure, rounds_to_measure
from er_core.match.active.labellers import simulated
from er_core.match.active.rounds import Learner, rounds
from er_core.match.interface import Matcher, matcher_named
from er_core.match.rank.ranked_model import unranked
from er_core.pipeline.stage_call import StageInputs
from er_core.pipeline.stages.hard_rules import learner_with_rules, rules_of
from er_core.pipeline.stages.ranking import with_ranking
from er_core.runtime.progress import track

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Learned:
    """`labels` is `answers` by id, `curve` has the rounds before the last, and `rules` the encoded hard rules."""

    scored: Any
    answers: Answers
    labels: pl.DataFrame
    curve: tuple[Point, ...]
    rules: Rules


def pretrain(inputs: StageInputs) -> Any:
    model = inputs["model"]
    return _matcher(inputs).apply(inputs, unranked(model)) if model else _matcher(inputs).pretrain(inputs)


def learn(inputs: StageInputs) -> Learned:
    """Learn from the labels. Answers simulated from the truth go in the output, never in the project's labels."""
    records, stored = inputs["validate"], inputs["labels"]
    answers, rules = to_answers(records, stored), rules_of(inputs)
    if inputs["model"]:
        return Learned(inputs["pretrain"], answers, to_labels(records, answers, stored), (), rules)
    learner = learner_with_rules(rules, inputs)
    taught, curve = _run_rounds(inputs, learner, answers.taught, rules)
    answers = taught.overridden_by(answers)
    return Learned(learner.scored(), answers, to_labels(records, answers, stored), curve, rules)


def rank(inputs: StageInputs) -> Any:
    learned = inputs["learn"]
    return with_ranking(inputs, learned.scored, learned.answers.taught)


def _matcher(inputs: StageInputs) -> Matcher:
    return matcher_named(inputs.setting("matcher"))


def _run_rounds(
    inputs: StageInputs, learner: Learner, answers: Answers, rules: Rules
) -> tuple[Answers, tuple[Point, ...]]:
    """Replay the stored rounds for the learning curve, then spend the budget. The learner ends with every answer."""
    records, pairs, truth = inputs["validate"], inputs["block"], inputs["truth"]
    budget, size = inputs.setting("learn.budget"), inputs.setting("learn.round_size")
    stored = np.unique(answers.round)
    measured = rounds_to_measure(len(stored) + len(range(len(answers), budget, size)), len(pairs))
    curve = []

    def replay(number: int) -> None:
        if number in measured:
            learner.teach(known := answers[answers.round < stored[number]])
            curve.append(measure(records, pairs, learner.logits(), known, truth, rules))

    for number in track(range(len(stored)), "Replaying rounds"):
        inputs.step(f"round {number}", partial(replay, number))
    if budget <= len(answers):
        inputs.step(f"round {len(stored)}", partial(learner.teach, answers))
        return answers, tuple(curve)
    asked = rounds(learner, answers, simulated(records, truth), budget, size)
    for number in track(count(len(stored)), "Rounds", len(range(len(answers), budget, size))):
        if (known := inputs.step(f"round {number}", partial(next, asked, None))) is None:
            break
        answers = known
        if number in measured:
            log.info("  %d of %d labels", len(known), budget)
            curve.append(measure(records, pairs, learner.logits(), known, truth, rules))
        if len(known) >= budget:
            break
    learner.teach(answers := in_order(answers))
    return answers, tuple(point for point in curve if point.labels < len(answers))

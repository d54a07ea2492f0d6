from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from er_core.block import block
from er_core.compare import compare
from er_core.core.graph import adjacency
from er_core.core.pairs import Answers, Pairs
from er_core.evaluate.metrics import quality
from er_core.match.active.labellers import simulated
from er_core.match.active.rounds import rounds
from er_core.match.similarity import Model, SimilarityLearner, apply, explain, load_prior
from er_core.match.similarity.context import NOW, SCORES, context
from er_core.match.similarity.match_weights import estimate
from er_core.match.similarity.passes import Target
from er_core.match.similarity.source_corrections import with_sources
from er_core.prepare import prepare
from er_core.read import read_table
from er_core.research.bench.protocols import Trial
from er_core.runtime import store
from er_core.synthetic import generate
from er_core.synthetic.assemble import assemble


@pytest.fixture(scope="module")
def trial():
    return Trial.of(generate("products", 1500, seed=9200, damage=0.35, relatives=0.3), load_prior())


@pytest.fixture(scope="module")
def answers(trial):
    [(_, _, answers)] = trial.curve(simulated(trial.records, trial.task.truth), [100], seed=0)
    return answers


def taught(trial, answers):
    learner = SimilarityLearner(trial.records, trial.candidates, trial.start)
    learner.teach(answers)
    return learner


def f1(trial, logit):
    return quality(trial.result(logit, Answers()), trial.task.truth)["f1"]


def test_labels_improve_the_scores_whatever_their_order(trial, answers):
    logit = taught(trial, answers).logits()
    assert f1(trial, logit) > f1(trial, trial.start.logit) + 0.01
    assert np.array_equal(taught(trial, answers[::-1]).logits(), logit)


def test_a_saved_model_gives_the_same_scores(trial, answers, tmp_path):
    scored = taught(trial, answers).scored()
    store.save(scored.model, tmp_path)
    assert np.array_equal(apply(trial.records, trial.candidates, store.load(Model, tmp_path)).logit, scored.logit)


def test_a_wrong_answer_is_among_the_most_doubted(trial, answers):
    surest = trial.records.rows_of(trial.candidates.pairs[[trial.start.logit.argmax()]])
    assert taught(trial, answers.with_round(surest, np.array([0]))).doubts().argmax() == len(answers)


def test_ten_answers_move_a_threshold_that_is_far_out(trial):
    for shift in (-14, 9):
        start = replace(trial.start, logit=trial.start.logit + np.float32(shift))
        learner = SimilarityLearner(trial.records, trial.candidates, start)
        list(rounds(learner, Answers(), simulated(trial.records, trial.task.truth), 10, 10))
        assert f1(trial, start.logit) < 0.6 and f1(trial, learner.logits()) > f1(trial, trial.start.logit) - 0.15


def test_an_answer_about_a_pair_that_was_no_candidate_teaches(trial):
    doubtful = np.argsort(np.abs(trial.start.logit + 2))[:6]
    kept = np.delete(np.arange(len(trial.candidates)), doubtful)
    start = replace(trial.start, logit=trial.start.logit[kept])
    rows, matches = trial.records.rows_of(trial.candidates.pairs[doubtful]), []
    for label in (0, 1):
        learner = SimilarityLearner(trial.records, trial.candidates[kept], start)
        learner.teach(Answers().with_round(rows, np.full(6, label)))
        matches.append(np.count_nonzero(learner.logits() > 0))
    assert matches[1] > matches[0] + 20


def test_a_token_that_matches_drop_freely_is_told_from_one_that_they_keep():
    stems = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefghiklmnop"), (60, 8))]
    names = [f"{stem} {size}{end}" for stem in stems for size in ("tall", "wide") for end in ("", " lake")]
    records = prepare([read_table(pl.DataFrame({"name": names}))])
    target, text = Target.of(records, compare(records, block(records))), records.text.to_series()
    ends = [text.gather(end).str.strip_suffix(" lake") for end in (target.pairs.left, target.pairs.right)]
    rates = target.estimate(np.where(ends[0] == ends[1], 9, -9).astype(np.float32)).drops.table()[:, 0]
    [free] = set(target.dropped[(ends[0] == ends[1]).to_numpy()].ravel()) - {0}
    assert rates[free] > 0.9 and rates[np.setdiff1d(target.dropped, [0, free])].max() < 0.1


def test_any_pair_can_be_explained(trial):
    records, candidates, best = trial.records, trial.candidates, trial.start.logit.argmax()
    assert sum(explain(records, candidates, trial.start.logit, candidates.pairs[[best]]).values()) > 0
    everyone = Pairs.of(np.zeros(100, int), records.split + np.arange(100))
    stranger = everyone[candidates.pairs.find(everyone) < 0][:1]
    assert sum(explain(records, candidates, trial.start.logit, stranger).values()) < 0


def test_last_months_labels_teach_a_house_rule():
    """Here an article is the same whatever its colour, which the prior cannot know."""

    def month(seed):
        random = np.random.default_rng(seed)
        entity = np.repeat(np.arange(200), 2)
        names = np.array([" ".join(map("".join, random.choice(list("abcdefghiklmnop"), (2, 6)))) for _ in range(200)])
        colours = [
            colour for _ in names for colour in random.choice(["red", "navy", "sage", "white"], 2, replace=False)
        ]
        table = pl.DataFrame({"article": names[entity], "colour": colours, "size": random.choice(["8", "10"], 400)})
        return assemble("month", "month", [(table, entity * 2 + (table["size"] == "8").to_numpy())], random)

    source, target = month(0), month(1)
    trial = Trial.of(target, load_prior())
    started = with_sources(trial.records, trial.candidates, trial.start, [source])
    assert f1(trial, started.logit) > f1(trial, trial.start.logit) + 0.05
    assert np.array_equal(apply(trial.records, trial.candidates, started.model).logit, started.logit)


def test_a_source_with_other_columns_does_little_harm(trial):
    source = replace(generate("films", 600, seed=9202), name="films")
    started = with_sources(trial.records, trial.candidates, trial.start, [source])
    assert not np.array_equal(started.logit, trial.start.logit)
    assert f1(trial, started.logit) > f1(trial, trial.start.logit) - 0.02


def test_a_field_is_worth_what_it_tells_matches_from_others_and_a_blank_nothing():
    random = np.random.default_rng(0)
    is_match = random.random(4000) < 0.3
    telling, idle = np.where(random.random(4000) < np.where(is_match, 0.9, 0.1), 1, 7), random.choice([0, 1, 7], 4000)
    weight = estimate(np.column_stack([telling, idle]).astype(np.uint8), is_match.astype(np.float32)).weight
    assert weight[0, [1, 7]] == pytest.approx([np.log(9), -np.log(9)], abs=0.25)
    assert np.abs(weight[1]).max() < 0.2 and weight[1, 0] == 0


def test_the_context_agrees_with_a_dense_reference():
    random, count = np.random.default_rng(0), 25
    pairs = Pairs.of(*np.nonzero(np.triu(random.random((count, count)) < 0.4, 1)))
    scores = random.normal(0, 3, (len(pairs), SCORES)).astype(np.float32)
    of_pairs, found = context(pairs, scores, adjacency(count, pairs), count, count, [0] * 5)
    dense, logit = np.zeros((count, count)), np.full((count, count), -14.0)
    dense[pairs.left, pairs.right] = dense[pairs.right, pairs.left] = of_pairs.probability
    logit[pairs.left, pairs.right] = logit[pairs.right, pairs.left] = scores[:, NOW]
    assert found.best[:, NOW] == pytest.approx(-np.sort(-logit)[:, :3])
    assert found.mass[:, 0] == pytest.approx(dense.sum(1), abs=1e-5)
    assert of_pairs.triangles[:, 4] == pytest.approx(np.minimum(dense[pairs.left], dense[pairs.right]).sum(1), abs=1e-5)

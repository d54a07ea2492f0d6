import numpy as np
import pytest

from er_core.core.pairs import UNSURE, Answers
from er_core.match.active.rounds import rounds
from er_core.match.dtal import active_learning
from er_core.match.dtal.active_learning import DeepActiveLearner, Strategy
from er_core.match.dtal.network import Network
from er_core.match.dtal.train import Schedule
from er_core.match.dtal.transfer import transfer


@pytest.fixture(scope="module")
def learner(toy):
    start = transfer(toy.text, toy.sources, toy.target.pairs, "sources", Schedule(3, 32), 0).weights()

    def make(sampler="confident-partition", folder=None, weights=start, epochs=2, pool=toy.target.pairs):
        strategy = Strategy(sampler, Schedule(epochs))
        return DeepActiveLearner(Network(0, weights), toy.text, pool, strategy, folder)

    return make


def spend(toy, learner, budget, size=10):
    *_, answers = rounds(learner, Answers(), lambda asked: toy.target.label[toy.target.pairs.find(asked)], budget, size)
    return answers


def test_it_learns_from_random_weights(toy, learner):
    dal = learner(weights=None, epochs=20)
    answers = spend(toy, dal, 200, 20)
    assert len(np.unique(answers.pairs.keys)) == 200
    assert toy.target.quality(dal.logits() >= 0)["f1"] > 0.85


@pytest.mark.parametrize("sampler", ["entropy", "confident", "partition", "confident-partition"])
def test_a_round_takes_the_examples_that_section_4_2_defines(toy, learner, sampler):
    one = learner(sampler)
    logit = one.logits()
    p = 1 / (1 + np.exp(-logit.astype(np.float64)))
    by_entropy = np.argsort(-p * np.log(p) - (1 - p) * np.log1p(-p))
    sides = (
        [by_entropy[p[by_entropy] >= 0.5], by_entropy[p[by_entropy] < 0.5]] if "partition" in sampler else [by_entropy]
    )
    k = 10 // len(sides)

    answers = spend(toy, one, 10)
    proxies = one.labelled(answers)[10:]
    assert set(toy.target.pairs.find(answers.pairs)) == {at for side in sides for at in side[-k:]}
    at = toy.target.pairs.find(proxies.pairs)
    assert set(at) == {at for side in sides for at in side[:k] if "confident" in sampler}
    assert np.array_equal(proxies.label, logit[at] >= 0)


@pytest.mark.parametrize("sampler", ["confident", "confident-partition"])
def test_each_round_adds_as_many_new_high_confidence_examples_as_answers(toy, learner, sampler):
    one = learner(sampler)
    labelled = one.labelled(spend(toy, one, 40))
    assert len(np.unique(labelled.pairs.keys)) == len(labelled) == 80


def test_a_small_class_gives_only_its_more_confident_half(toy, learner):
    logit = learner().logits()
    matches = np.flatnonzero(logit >= 0)[:6]
    pool = np.union1d(matches, np.flatnonzero(logit < 0))
    one = learner(pool=toy.target.pairs[pool])
    answers = Answers().with_round(toy.target.pairs[logit < 0][:10], np.zeros(10, np.int8))
    one.teach(answers)
    labelled = one.labelled(answers)
    assert set(toy.target.pairs.find(labelled.pairs[labelled.label == 1])) == set(matches[logit[matches].argsort()[3:]])


def test_an_answer_replaces_a_proxy_and_unsure_teaches_nothing(toy, learner):
    one = learner()
    answers = spend(toy, one, 10)
    proxies = one.labelled(answers)[10:12]
    one.teach(answers := answers.with_round(proxies.pairs, np.array([1 - proxies.label[0], UNSURE])))
    labelled = one.labelled(answers)
    assert labelled.label[labelled.pairs.keys == proxies.pairs.keys[0]].tolist() == [1 - proxies.label[0]]
    assert proxies.pairs.keys[1] not in labelled.pairs.keys


def test_what_it_knows_depends_on_the_rounds_alone(toy, learner):
    one, other = learner(), learner()
    answers = spend(toy, one, 30)
    other.teach(answers[np.random.default_rng(0).permutation(30)])
    assert np.array_equal(one.logits(), other.logits())
    one.teach(answers[:10])
    (fresh := learner()).teach(answers[:10])
    assert np.array_equal(one.logits(), fresh.logits())


def test_a_stopped_run_resumes_from_its_checkpoints(toy, learner, tmp_path, monkeypatch):
    spend(toy, unbroken := learner(), 30)
    spend(toy, learner(folder=tmp_path), 20)
    assert len(list(tmp_path.rglob("*.safetensors"))) == 2

    trained, train = [], active_learning.train
    monkeypatch.setattr(active_learning, "train", lambda *arguments: trained.append(train(*arguments)))
    spend(toy, resumed := learner(folder=tmp_path), 30)
    assert len(trained) == 1
    assert np.array_equal(resumed.logits(), unbroken.logits())
    spend(toy, learner(folder=tmp_path, epochs=1), 10)
    assert len(trained) == 2

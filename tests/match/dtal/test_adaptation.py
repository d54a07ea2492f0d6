import numpy as np
import pytest
import torch

from er_core.match.dtal import adaptation
from er_core.match.dtal.adaptation import DatasetClassifier, adapted, proxy_labels
from er_core.match.dtal.examples import UNLABELLED, Examples
from er_core.match.dtal.network import WIDTH
from er_core.match.dtal.train import Schedule, Trainer


def test_the_dataset_classifier_learns_the_task_while_the_network_is_pushed_to_hide_it(toy):
    adversary = DatasetClassifier(toy.text.corpus.offsets[:-1], weight=0.25)
    pairs = Examples.join([toy.sources[0].train[:1], toy.sources[1].train[:1], toy.target[:1]]).pairs
    similarity = torch.rand(3, WIDTH, requires_grad=True)
    wanted = similarity, adversary.classifier.out.weight
    plain = torch.nn.functional.cross_entropy(adversary.classifier(similarity), torch.arange(3), reduction="sum")
    ours, usual = (torch.autograd.grad(loss, wanted) for loss in (adversary(similarity, pairs), plain))
    assert torch.equal(ours[0], -0.25 * usual[0])
    assert torch.equal(ours[1], usual[1])


@pytest.mark.parametrize("seed", range(20))
def test_proxy_labels_are_the_most_confident_predictions_up_to_the_limit_on_matches(seed):
    random = np.random.default_rng(seed)
    logit, most = random.normal(random.uniform(-4, 4), 1, random.integers(1, 300)), random.uniform(0, 0.5)
    label = proxy_labels(logit, most)
    assert np.array_equal(label[label != UNLABELLED], logit[label != UNLABELLED] >= 0)
    assert logit[label == 0].max(initial=-np.inf) < logit[label == UNLABELLED].min(initial=np.inf)
    assert logit[label == 1].min(initial=np.inf) > logit[label == UNLABELLED].max(initial=-np.inf)
    assert (label == 0).sum() == np.ceil(0.9 * (logit < 0).sum())
    assert (label == 1).sum() == np.ceil(min(0.9 * (logit >= 0).sum(), most * len(logit)))


@pytest.mark.parametrize("self_training", [False, True])
def test_each_epoch_draws_new_target_pairs_and_only_self_training_labels_them(toy, monkeypatch, self_training):
    epochs = []

    class Watched(Trainer):
        def batches(self, examples):
            epochs.append(examples[np.isin(examples.pairs.keys, toy.target.pairs.keys)])
            return super().batches(examples)

    monkeypatch.setattr(adaptation, "Trainer", Watched)
    sources = [source.train[:30] for source in toy.sources]
    adapted(toy.text, sources, toy.target.pairs, Schedule(pairs_seen=4 * 60), 0, self_training)
    assert [len(drawn) for drawn in epochs] == [30] * 4
    assert len(np.unique(Examples.join(epochs).pairs.keys)) > 60
    assert [(drawn.label != UNLABELLED).any() for drawn in epochs] == [False, False, self_training, self_training]

import numpy as np
import pytest

from er_core.match.dtal.examples import Examples
from er_core.match.dtal.network import Network
from er_core.match.dtal.train import Schedule, train
from er_core.match.dtal.transfer import transfer


def f1(network, toy, examples):
    return examples.quality(network.logits(toy.text, examples.pairs) >= 0)["f1"]


@pytest.mark.parametrize("method", ["sources", "reversal", "adaptation"])
def test_sources_of_other_schemas_teach_a_target_that_has_no_labels(toy, method):
    network = transfer(toy.text, toy.sources, toy.target.pairs, method, Schedule(6, 32), 0)
    assert f1(network, toy, toy.target) > 0.85


def trained(toy, dev, schedule):
    train(network := Network(), toy.text, toy.sources[0].train, dev, schedule, 0)
    return network


def test_the_dev_pairs_choose_the_epoch(toy):
    dev = toy.sources[0].dev
    contrary = Examples(dev.pairs, 1 - dev.label)
    right, wrong = (trained(toy, chooser, Schedule(6)) for chooser in (dev, contrary))
    assert f1(right, toy, dev) > 0.9 > f1(wrong, toy, dev)
    assert f1(wrong, toy, contrary) >= f1(right, toy, contrary)


def test_no_epoch_starts_once_enough_pairs_were_seen(toy):
    schedules = Schedule(1), Schedule(6, pairs_seen=270), Schedule(6)
    one, cut, whole = (trained(toy, toy.sources[0].dev, s).weights()["matching.out.weight"] for s in schedules)
    assert np.array_equal(one, cut)
    assert not np.array_equal(one, whole)

import numpy as np
import pytest
import torch

from er_core.core.pairs import Pairs
from er_core.match.dtal import encode
from er_core.match.dtal import network as module
from er_core.match.dtal.device import repeatable
from er_core.match.dtal.encode import encode_on_cpu, encode_with_torch
from er_core.match.dtal.network import Network
from er_core.research.papers.network_speed import PlainNetwork


def by_torch(network, text, values):
    return encode_with_torch(network.gru, text.corpus, torch.from_numpy(text.vectors), values)


def outputs_and_gradients(network, compute):
    network.zero_grad()
    with repeatable():
        outputs = compute()
        outputs.square().sum().backward()
    return [outputs.detach(), *(weights.grad for weights in network.gru.parameters())]


def assert_equal(ours, theirs, tolerance):
    for one, other in zip(ours, theirs, strict=True):
        assert (one - other).abs().max() <= tolerance * other.abs().max()


def test_the_weights_are_those_of_table_8():
    gru, highway = 2 * 3 * 150 * (300 + 150 + 2), 2 * (300 * 300 + 300)
    assert sum(weights.size for weights in Network().weights().values()) == gru + 2 * highway + 2 * 301


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 2e-2)])
@pytest.mark.parametrize("count", [1, 37, 300])
def test_the_kernels_agree_with_torchs_gru_forwards_and_backwards(toy, dtype, tolerance, count, monkeypatch):
    monkeypatch.setattr(encode, "_TOKENS_AT_ONCE", 200)
    network = Network().cpu()
    values = np.argsort(-np.diff(toy.text.corpus.starts))[::2][:count]
    theirs = outputs_and_gradients(network, lambda: by_torch(network, toy.text, values))
    assert_equal(
        outputs_and_gradients(network, lambda: encode_on_cpu(network.gru, toy.text, values, dtype)), theirs, tolerance
    )


def test_saturated_gates_stay_exact(toy):
    network, values = Network().cpu(), np.argsort(-np.diff(toy.text.corpus.starts))[:20]
    with torch.no_grad():
        network.gru.weight_ih_l0 *= 100
        ours = encode_on_cpu(network.gru, toy.text, values, torch.float32)
        assert_equal([ours], [by_torch(network, toy.text, values)], 1e-3)


def test_the_plain_padded_network_gives_the_same_outputs_and_gradients(toy, monkeypatch):
    monkeypatch.setattr(module, "_PAIRS_IN_MEMORY", 300)
    fast, plain, pairs = Network(3), PlainNetwork(3), toy.target.pairs
    fast.dtype = torch.float32
    assert fast.logits(toy.text, pairs) == pytest.approx(plain.logits(toy.text, pairs), abs=1e-5)
    ours, theirs = (outputs_and_gradients(n, lambda n=n: n(toy.text, pairs[:16])) for n in (fast, plain))
    assert_equal(ours, theirs, 1e-4)


def test_a_pair_scores_the_same_either_way_round(toy):
    network, pairs = Network(), toy.target.pairs
    assert np.array_equal(network.logits(toy.text, pairs), network.logits(toy.text, Pairs(pairs.right, pairs.left)))
    assert network.logits(toy.text, Pairs()).shape == (0,)


def test_the_seed_decides_the_weights_and_the_callers_generator_is_left_alone():
    before = torch.random.get_rng_state()
    one, same, other = (Network(seed).weights()["gru.weight_hh_l0"] for seed in (1, 1, 2))
    assert np.array_equal(one, same)
    assert not np.array_equal(one, other)
    assert torch.equal(before, torch.random.get_rng_state())

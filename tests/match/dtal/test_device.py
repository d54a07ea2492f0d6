import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch import backends
from torch.utils._python_dispatch import TorchDispatchMode

from er_core.match.dtal.adaptation import DatasetClassifier
from er_core.match.dtal.device import repeatable
from er_core.match.dtal.network import Network
from er_core.match.dtal.train import Schedule, batch_loss, train

PRECISIONS = backends, backends.cudnn, backends.cudnn.rnn, backends.cuda.matmul, backends.mkldnn.matmul


def settings():
    return {
        "threads": torch.get_num_threads(),
        "denormals": sys.float_info.min / 2 > 0,
        "deterministic": torch.get_deterministic_debug_mode(),
        "fill": torch.utils.deterministic.fill_uninitialized_memory,
        "precisions": [owner.fp32_precision for owner in PRECISIONS],
        "workspace": os.environ.get("CUBLAS_WORKSPACE_CONFIG"),
    }


@pytest.fixture
def other_settings(monkeypatch):
    """A function that gives torch the settings of a caller who wants speed."""

    def choose():
        monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":16:8")
        torch.set_float32_matmul_precision("medium")
        torch.set_deterministic_debug_mode("warn")
        torch.set_flush_denormal(True)

    yield choose
    torch.set_float32_matmul_precision("highest")
    backends.cuda.matmul.fp32_precision = backends.mkldnn.matmul.fp32_precision = "none"
    torch.set_deterministic_debug_mode("default")
    torch.set_flush_denormal(False)


def test_the_settings_hold_inside_and_are_undone_even_after_an_error(monkeypatch):
    monkeypatch.delenv("CUBLAS_WORKSPACE_CONFIG", raising=False)
    before = settings()
    with pytest.raises(KeyboardInterrupt), repeatable():
        Network()  # which enters and leaves them too
        inside = settings()
        raise KeyboardInterrupt
    assert inside == {
        "threads": 1,
        "denormals": False,
        "deterministic": 2,
        "fill": False,
        "precisions": ["ieee"] * 5,
        "workspace": ":4096:8",
    }
    assert settings() == before
    assert backends.cudnn.allow_tf32  # this raises if torch's old and new settings have come apart
    with backends.flags(fp32_precision="ieee"):
        assert backends.cudnn.rnn.fp32_precision == "ieee"


def test_a_callers_settings_change_no_result_and_are_kept(toy, other_settings):
    def trained():
        network = Network()
        network.dtype = torch.float32
        train(network, toy.text, toy.target[:64], toy.target[:8], Schedule(1, 32), 0)
        return network.logits(toy.text, toy.target.pairs)

    usual = trained()
    other_settings()
    before = settings()
    assert np.array_equal(trained(), usual)
    assert settings() == before
    assert torch.get_float32_matmul_precision() == "medium"


def test_threads_that_score_at_once_get_the_same_and_leave_the_settings(toy):
    before = settings()
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda _: Network(1).logits(toy.text, toy.target.pairs), range(8)))
    assert all(np.array_equal(logit, found[0]) for logit in found)
    assert settings() == before


class Traffic(TorchDispatchMode):
    """Notes the tensors that are copied from the CPU, and the operations that take tensors of two devices."""

    def __init__(self):
        super().__init__()
        self.copied, self.mixed = [], []

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        if function is torch.ops.aten._to_copy.default and arguments[0].device != result.device:
            self.copied.append(arguments[0])
        if len({each.device for each in arguments if torch.is_tensor(each) and each.ndim}) > 1:
            self.mixed.append(function)
        return result


def test_another_device_is_sent_the_vectors_once_and_then_only_integers(toy):
    """Torch's `meta` device has no values, but takes the path of a GPU."""
    network = Network(device=torch.device("meta"))
    adversary = DatasetClassifier(toy.text.corpus.offsets[:-1], 1.0).to(network.device)
    with Traffic() as traffic:
        for batch in (toy.target[:4], toy.sources[0].train[:4]):
            batch_loss(network, toy.text, batch, adversary).backward()
    assert [tuple(each.shape) for each in traffic.copied if each.is_floating_point()] == [toy.text.vectors.shape]
    assert traffic.mixed == []
    assert all(weights.grad.is_meta for weights in (*network.parameters(), *adversary.parameters()))

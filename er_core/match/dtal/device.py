"""Where the network runs, and the settings of torch under which it gives the same result twice."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from torch import Tensor, backends

_WORKSPACE = "CUBLAS_WORKSPACE_CONFIG"
_IN_USE = threading.RLock()  # most of the settings are the whole process's, so threads take turns with them
# From the general to the particular, so that a setting that inherits its value is never set, and goes on inheriting.
_PRECISIONS = backends, backends.cudnn, backends.cudnn.rnn, backends.cuda.matmul, backends.mkldnn.matmul  # type: ignore[attr-defined]


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def on_device(array: np.ndarray, device: torch.device) -> Tensor:
    """The array as a tensor there. The copy does not wait for the work that a GPU has queued."""
    return torch.from_numpy(array).to(device, non_blocking=True)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw initial weights from `seed`, and leave the caller's generator as it was."""
    with _IN_USE, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def repeatable() -> Iterator[None]:
    """Fix the order of sums and their precision, on a CPU or a GPU. The caller's settings are put back afterwards."""
    with _IN_USE, ExitStack() as undo:

        def change(owner: object, name: str, value: object) -> None:
            if (before := getattr(owner, name)) != value:
                undo.callback(setattr, owner, name, before)
                setattr(owner, name, value)

        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        undo.callback(torch.set_flush_denormal, sys.float_info.min / 2 == 0)  # torch has no getter for this
        torch.set_flush_denormal(True)  # denormals are slow

        # This is `use_deterministic_algorithms`, without its import of torch's compiler and its change to that.
        undo.callback(torch.set_deterministic_debug_mode, torch.get_deterministic_debug_mode())
        torch.set_deterministic_debug_mode("error")
        change(torch.utils.deterministic, "fill_uninitialized_memory", False)  # we read none, and filling takes time
        for owner in _PRECISIONS:
            change(owner, "fp32_precision", "ieee")  # and not TF32
        if _WORKSPACE not in os.environ:  # cuDNN's GRU calls cuBLAS, which reads this when it starts
            undo.callback(os.environ.pop, _WORKSPACE)
            os.environ[_WORKSPACE] = ":4096:8"
        yield

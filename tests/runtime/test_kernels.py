import os
import sys

MODULE = """
from er_core.constant import STEP
from er_core.runtime.kernels import kernel

@kernel
def step(value):
    return value + STEP
"""


def stepped(shell, **variables):
    code = "from er_core.stepping import step; print(step(1), sum(step.dispatcher.stats.cache_hits.values()))"
    return shell(sys.executable, "-B", "-c", code, **variables)


def test_a_kernel_is_compiled_once_and_again_when_a_module_that_it_imports_changes(shell, tmp_path):
    (shell.site / "er_core/stepping.py").write_text(MODULE)
    printed = []
    for step in (1, 1, 5):
        (shell.site / "er_core/constant.py").write_text(f"STEP = {step}")
        printed.append(stepped(shell, NUMBA_CACHE_DIR=str(tmp_path)).stdout.split())
    assert printed == [["2", "0"], ["2", "1"], ["6", "0"]]


def test_kernels_run_where_nothing_can_be_written(shell):
    (shell.site / "er_core/stepping.py").write_text(MODULE)
    (shell.site / "er_core/constant.py").write_text("STEP = 1")
    done = stepped(shell, HOME=os.devnull, XDG_CACHE_HOME="", NUMBA_CACHE_DIR="")
    assert done.stdout.split() == ["2", "0"] and "Set NUMBA_CACHE_DIR" in done.stderr
    assert not list(shell.site.rglob("*.nbi"))


def test_a_child_process_does_not_repeat_the_warning(shell):
    load = "import er_core.core.graph"
    code = f"{load}, subprocess, sys; subprocess.run([sys.executable, '-c', '{load}'], check=True)"
    done = shell(sys.executable, "-c", code, HOME=os.devnull, XDG_CACHE_HOME="", NUMBA_CACHE_DIR="")
    assert done.stderr.count("Set NUMBA_CACHE_DIR") == 1


def test_numba_is_imported_only_for_a_call(shell, tmp_path):
    code = """if True:
        import pickle, sys, numpy as np
        from er_core.core import graph, pairs
        assert "numba" not in sys.modules and pickle.loads(pickle.dumps(graph._fill)) is graph._fill
        other = graph.adjacency(3, pairs.Pairs.of(np.array([0]), np.array([2])))[1]
        print(*other, "numba" in sys.modules)"""
    assert shell(sys.executable, "-c", code, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "2 0 True\n"

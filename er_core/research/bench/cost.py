"""What a whole process costs."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from er_core.read.tasks import tables_in

# A child starts with its parent's peak memory as its own, so a small process in between does the measuring.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


def cost(command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> dict[str, float]:
    """Run a command, and return its wall and CPU seconds and its peak memory."""
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]  # DVC calls `er`
    env = {**os.environ, "PATH": path, **(variables or {})}
    measured = [sys.executable, "-c", _MEASURE, *command]
    done = subprocess.run(measured, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OSError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    wall, cpu, memory = map(float, done.stdout.split())
    return {"seconds": wall, "cpu_seconds": cpu, "megabytes": memory / (1e6 if sys.platform == "darwin" else 1e3)}


def cost_of_task(folder: Path) -> dict[str, float]:
    """The cost of `er link` or `er dedupe` on a task's tables, with no labels, into a new project."""
    tables = tables_in(folder)
    with tempfile.TemporaryDirectory() as project:
        return cost([sys.executable, "-m", "er_core", "link" if len(tables) == 2 else "dedupe", *tables, "-o", project])

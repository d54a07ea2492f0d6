"""Timing calls within one process. It imports nothing of er's, since the peers' environment uses it too."""

import csv
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

LOOKUPS = 1000


def rows(file: str | Path) -> list[dict[str, str]]:
    with Path(file).open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def latency(call: Callable[[Any], object], arguments: Iterable[Any]) -> dict[str, float]:
    """The milliseconds of one call. `cpu_ms` is the median of this process's CPU time."""
    wall, cpu = [], []
    for argument in arguments:
        start = time.perf_counter(), time.process_time()
        call(argument)
        wall.append(1e3 * (time.perf_counter() - start[0]))
        cpu.append(1e3 * (time.process_time() - start[1]))
    slowest = statistics.quantiles(wall, n=100, method="inclusive")[-1]
    return {"median_ms": statistics.median(wall), "p99_ms": slowest, "cpu_ms": statistics.median(cpu)}

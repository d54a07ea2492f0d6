"""Work that is cut into batches, and done on this machine's cores or on a Dask cluster."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from er_core.runtime.progress import track

Shared = TypeVar("Shared")
Batch = TypeVar("Batch")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

dask_executor: ContextVar[Callable[[Any, Any, Sequence[Any], str], list[Any]] | None] = ContextVar("dask", default=None)
"""The Dask executor, if the run has one. It takes the arguments of `distribute`."""


def slices(count: int, size: int) -> list[slice]:
    """`range(count)` in at least one batch. The batches do not depend on the number of cores."""
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]


def in_batches(work: Callable[[slice], Result], count: int, size: int, description: str = "") -> list[Result]:
    """Call `work` on each batch of `range(count)`, on this machine's cores. A `description` shows a progress bar."""
    return _on_cores(work, slices(count, size), description)


def distribute(
    work: Callable[[Shared, Batch], Result], shared: Shared, batches: Sequence[Batch], description: str = ""
) -> list[Result]:
    """`work(shared, batch)` for each batch. It may run on another machine, so it must be pure and importable."""
    if (executor := dask_executor.get()) and len(batches) > 1:
        return executor(work, shared, batches, description)
    return _on_cores(partial(work, shared), batches, description)


def _on_cores(work: Callable[[Batch], Result], batches: Sequence[Batch], description: str) -> list[Result]:
    if len(batches) == 1:
        return [work(batches[0])]
    with ThreadPoolExecutor(CORES) as pool:
        results = pool.map(work, batches)
        return list(track(results, description, len(batches)) if description else results)

"""Show a stage's steps and log lines in Prefect's UI."""

import logging
from collections.abc import Callable
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.logging.handlers import APILogHandler


def as_task(name: str, work: Callable[[], Any]) -> Any:
    """A `Step` that runs the work as a task. It is a closure, so that Prefect does not inspect the records in it."""
    results = []
    task(name=name, cache_policy=NO_CACHE)(lambda: results.append(work()))()
    return results[0]


def forward_logs() -> None:
    """Send our own log lines to the log of the run."""
    log = logging.getLogger("er_core")
    log.setLevel(logging.INFO)
    if not any(isinstance(handler, APILogHandler) for handler in log.handlers):
        log.addHandler(APILogHandler())

"""What a stage function is given, and how one is called."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from er_core.params import Params
from er_core.pipeline.table import Stage
from er_core.runtime.progress import bar

log = logging.getLogger(__name__)

Step = Callable[[str, Callable[[], Any]], Any]
"""Runs a named part of a stage and returns its result. The flow uses it to show each part as a Prefect task."""


def call_directly(name: str, work: Callable[[], Any]) -> Any:
    return work()


@dataclass(frozen=True)
class StageInputs:
    """A stage's inputs and settings. Undeclared ones are refused, since a driver would miss changes to them."""

    stage: Stage
    params: Params
    fetch: Callable[[str], Any]
    cache: Path | None = None  # a folder for data that only saves time, if the driver has one
    step: Step = call_directly

    def __getitem__(self, name: str) -> Any:
        """An input, or the output of an earlier stage. It is loaded only when it is asked for."""
        if name not in self.stage.needs:
            raise LookupError(f"the table of stages does not say that {self.stage.name} needs {name}")
        return self.fetch(name)

    def setting(self, key: str) -> Any:
        if key not in self.stage.params:
            raise LookupError(f"the table of stages does not say that {self.stage.name} reads {key}")
        return self.params.at(key)


def function_of(stage: Stage) -> Callable[[StageInputs], Any]:
    return resolve_name(f"er_core.{stage.function}")


def run_stage(
    stage: Stage, params: Params, fetch: Callable[[str], Any], cache: Path | None = None, step: Step = call_directly
) -> Any:
    if not stage.enabled(params):
        return None
    with _workers(params, cache):
        return function_of(stage)(StageInputs(stage, params, fetch, cache, step))


@contextmanager
def announced(stage: Stage, params: Params, fetch: Callable[[str], Any]) -> Iterator[None]:
    """Name the stage in the log, and show its progress on a terminal, unless it has nothing to do."""
    if not stage.enabled(params) or stage.idle(StageInputs(stage, params, fetch)):
        log.debug(stage.description)
        yield
        return
    log.info(stage.description)
    with bar(stage.description):
        yield


def shipped_prior() -> Any:
    """The value of `PRIOR`. The matcher is imported only by the stages that ask for it."""
    from er_core.match.similarity import load_prior

    return load_prior()


def _workers(params: Params, cache: Path | None) -> AbstractContextManager[None]:
    """Use the Dask cluster, if one is set. It changes no result, so no stage declares these settings."""
    if not params.uses_dask:
        return nullcontext()
    from er_core.runtime.dask import on_cluster

    return on_cluster(str(params.cluster.scheduler), params.cluster.storage, cache)


def drop_unneeded(values: dict[str, Any], to_come: list[Stage], kept: tuple[str, ...]) -> None:
    """Free the values that no later stage needs: the features of ten million pairs take a gigabyte."""
    for name in values.keys() - {name for stage in to_come for name in stage.needs} - set(kept):
        del values[name]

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
"""Does a named part of a stage's work and returns its result, so that a driver can show the parts."""


def unwatched(name: str, work: Callable[[], Any]) -> Any:
    return work()


@dataclass(frozen=True)
class StageInputs:
    """A stage's view of the run. It refuses what the stage did not declare, so no driver can skip work wrongly."""

    stage: Stage
    params: Params
    fetch: Callable[[str], Any]
    cache: Path | None = None  # a folder for what only saves time, where the driver has one
    step: Step = unwatched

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
    stage: Stage, params: Params, fetch: Callable[[str], Any], cache: Path | None = None, step: Step = unwatched
) -> Any:
    if not stage.busy(params):
        return None
    with _workers(params, cache):
        return function_of(stage)(StageInputs(stage, params, fetch, cache, step))


@contextmanager
def announced(stage: Stage, params: Params, fetch: Callable[[str], Any]) -> Iterator[None]:
    """Name the stage in the log, and show its progress on a terminal, unless it has nothing to do."""
    if not stage.busy(params) or stage.idle(StageInputs(stage, params, fetch)):
        log.debug(stage.doing)
        yield
        return
    log.info(stage.doing)
    with bar(stage.doing):
        yield


def shipped_prior() -> Any:
    """The value of `PRIOR`. The matcher is imported only by the stages that ask for it."""
    from er_core.match.similarity import load_prior

    return load_prior()


def _workers(params: Params, cache: Path | None) -> AbstractContextManager[None]:
    """Where the work is done changes no result, so no stage declares these settings."""
    if params.cluster.scheduler in (None, "none"):
        return nullcontext()
    from er_core.runtime.dask import on_cluster

    return on_cluster(str(params.cluster.scheduler), params.cluster.storage, cache)


def let_go(values: dict[str, Any], to_come: list[Stage], kept: tuple[str, ...]) -> None:
    """Drop the values that no stage to come needs: the features of ten million pairs take a gigabyte."""
    for name in values.keys() - {name for stage in to_come for name in stage.needs} - set(kept):
        del values[name]

"""Priors that have not seen a family, and the examples behind them, kept on disk until the matching code changes."""

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import er_core
from er_core.match.similarity import Prior
from er_core.read import row_hashes
from er_core.read.tasks import Task
from er_core.research.prior.training_tasks import Example, examples
from er_core.runtime import store
from er_core.runtime.digests import digest, digest_text
from er_core.synthetic.generator import FAMILY as GENERATED

log = logging.getLogger(__name__)
T = TypeVar("T")

_BEHIND_EXAMPLES = (
    "prepare",
    "synthetic",
    "block",
    "compare",
    "research/prior/training_tasks.py",
    "match/similarity/match_weights.py",
)
_BEHIND_PRIORS = (
    *(f"match/similarity/{name}.py" for name in ("context", "perceptron", "passes")),
    "research/prior/training.py",
)


@dataclass(frozen=True)
class _Examples:
    all: tuple[Example, ...]


class Priors:
    """Trains priors on `tasks` and so many generated ones, and keeps its work in `folder`."""

    def __init__(self, tasks: Sequence[Task], folder: Path, generated: int) -> None:
        self._tasks, self._folder, self._generated = tasks, folder, generated
        data = [
            (task.family, [row_hashes(table).to_list() for table in task.tables], task.truth.write_csv())
            for task in tasks
            if task.truth is not None
        ]
        self._of_examples = digest_text(repr((data, generated, _code(_BEHIND_EXAMPLES))))
        self._of_priors = digest_text(self._of_examples + _code(_BEHIND_PRIORS))

    def without(self, family: str | None) -> Prior:
        """The prior that has seen every family but this one."""
        name = self._seen(family)

        def make() -> Prior:
            from er_core.research.prior.training import train

            chosen = [example for example in self._examples if example.family != name]
            log.info("Training the prior%s", f" without {name}" if name else "")
            return train(chosen)

        return _kept(Prior, self._place(name), self._of_priors + repr(name), make)

    def folder_without(self, family: str) -> Path:
        """Where that prior is kept."""
        self.without(family)
        return self._place(self._seen(family))

    def _seen(self, family: str | None) -> str | None:
        return family if family in {GENERATED, *(t.family for t in self._tasks if t.truth is not None)} else None

    def _place(self, name: str | None) -> Path:
        return self._folder / "priors" / (Path(name).name if name else "all")

    @cached_property
    def _examples(self) -> tuple[Example, ...]:
        def make() -> _Examples:
            log.info("Comparing the records of the tasks that the prior learns from")
            return _Examples(tuple(examples(self._tasks, self._generated)))

        return _kept(_Examples, self._folder / "examples", self._of_examples, make).all


def _code(parts: Sequence[str]) -> str:
    return "".join(digest(Path(er_core.__file__).parent / part) for part in parts)


def _kept(cls: type[T], folder: Path, version: str, make: Callable[[], T]) -> T:
    stamp = folder / "version"
    if stamp.is_file() and stamp.read_text(encoding="utf-8") == version:
        return store.load(cls, folder)
    value = make()
    if stamp.is_file():
        shutil.rmtree(folder)
    store.save(value, folder)
    stamp.write_text(version, encoding="utf-8")
    return value

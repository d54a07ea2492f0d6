"""Priors that have not seen a family, and the examples behind them, kept on disk until the matching code changes."""

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import er_core
from er_core.match.similarity import Prior
from er_core.research.prior.training_tasks import Example, generated_examples, real_examples
from er_core.research.sets import LabelledSet
from er_core.runtime import store
from er_core.runtime.digests import digest, digest_text
from er_core.runtime.progress import track
from er_core.synthetic.generator import FAMILY as GENERATED

log = logging.getLogger(__name__)
T = TypeVar("T")

_BEHIND_EXAMPLES = ("prepare", "synthetic", "block", "compare", "research/prior/training_tasks.py")
_BEHIND_PRIORS = (
    *(
        f"match/similarity/{name}.py"
        for name in ("context", "drop_rates", "match_weights", "perceptron", "passes", "prior")
    ),
    "research/prior/training.py",
)


class Priors:
    """Trains priors on `sets` and so many generated tasks, and keeps its work in `folder`.

    The families are dealt into `folds` in the order of their names, and a family is left out with the rest of its fold.
    """

    def __init__(
        self, sets: Sequence[LabelledSet], folder: Path, generated: int, folds: int = 1, seed: int = 0
    ) -> None:
        self._seed = seed
        self._sets, self._folder, self._generated = sorted(sets, key=lambda each: each.task.family), folder, generated
        families = sorted({each.task.family for each in sets} - {GENERATED})
        self._folds = [tuple(families[start::folds]) for start in range(folds)]
        self._of_examples = digest_text(
            repr(([digest(each.folder) for each in sets], generated, _code(_BEHIND_EXAMPLES)))
        )
        self._of_priors = digest_text(self._of_examples + _code(_BEHIND_PRIORS) + str(seed))

    def without(self, family: str | None) -> Prior:
        """A prior that has not seen this family or, with None, the one that has seen all."""
        left_out = self._fold(family)

        def make() -> Prior:
            from er_core.research.prior.training import train

            log.info("Training the prior%s", f" without {', '.join(left_out)}" if left_out else "")
            return train([example for example in self._examples if example.family not in left_out], seed=self._seed)

        return _kept(Prior, self._place(left_out), self._of_priors + repr(left_out), make)

    def folder_without(self, family: str) -> Path:
        """Where that prior is kept."""
        self.without(family)
        return self._place(self._fold(family))

    def _fold(self, family: str | None) -> tuple[str, ...]:
        return (GENERATED,) if family == GENERATED else next((fold for fold in self._folds if family in fold), ())

    def _place(self, left_out: tuple[str, ...]) -> Path:
        return self._folder / "priors" / (Path(left_out[0]).name if left_out else "all")

    @cached_property
    def _examples(self) -> tuple[Example, ...]:
        def make() -> _Examples:
            log.info("Comparing the records of the tasks that the prior learns from")
            families = [list(sets) for _, sets in groupby(self._sets, lambda each: each.task.family)]
            real = [example for sets in track(families, "Families") for example in real_examples(sets, self._generated)]
            return _Examples((*generated_examples(self._generated), *real))

        return _kept(_Examples, self._folder / "examples", self._of_examples, make).all


@dataclass(frozen=True)
class _Examples:
    all: tuple[Example, ...]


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

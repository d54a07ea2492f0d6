"""What the stages ask of a matcher. To add one, write a module that meets `Matcher`, and name it in `MATCHERS`."""

from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from er_core.core.arrays import Bools
from er_core.core.pairs import Pairs
from er_core.match.active.rounds import Learner

MATCHERS = {"similarity": "er_core.match.similarity.matcher", "dtal": "er_core.match.dtal.matcher"}


class Inputs(Protocol):
    """The inputs, the earlier stages' outputs and the settings that the calling stage has declared."""

    @property
    def cache(self) -> Path | None: ...

    def __getitem__(self, name: str) -> Any: ...

    def setting(self, key: str) -> Any: ...


class Matcher(Protocol):
    """A module, which is imported only when it is chosen.

    `Scored` is a dataclass with `logit`, one for each candidate, and `model`, a `Model`, which has a `schema`.
    """

    Scored: type
    Model: type

    def pretrain(self, inputs: Inputs) -> Any:
        """Score the candidates with no labels."""

    def learner(self, inputs: Inputs, askable: Bools | None) -> Learner:
        """A learner that starts from `inputs["pretrain"]`, and asks only about the `askable` candidates."""

    def check(self, model: Any) -> None:
        """Raise `ValueError` if a model that was read from a file cannot be applied."""

    def apply(self, inputs: Inputs, model: Any) -> Any:
        """Score the candidates with a saved model, and learn nothing."""

    def contributions(self, inputs: Inputs, scored: Any, pair: Pairs) -> dict[str, float]:
        """What each field adds to the log odds of one pair of records, against its being blank in both."""


def matcher_named(name: str) -> Matcher:
    return cast(Matcher, import_module(MATCHERS[name]))

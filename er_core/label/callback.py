"""A labelling session whose questions a Python function answers."""

from collections.abc import Callable

import numpy as np
import polars as pl

from er_core.core.labels import named, next_round, to_answers
from er_core.core.pairs import Pairs
from er_core.errors import UserError
from er_core.evaluate.stopping import Progress
from er_core.label.active_learner import ActiveLearner
from er_core.pipeline.run import Run
from er_core.prepare.originals import Originals

Record = dict[str, str | None]
Callback = Callable[[Record, Record], bool | int | None]
"""Says whether two records are the same, or None for unsure. It raises `StopIteration` to stop."""


class CallbackSession:
    """`labels` starts as the run's labels, and grows with each answer."""

    def __init__(self, run: Run, callback: Callback) -> None:
        self._run, self._callback = run, callback
        self._originals = Originals(run.fetch("validate"), run.fetch("tables"))
        simulated = run.fetch("learn").labels.filter(origin="simulated")
        self.labels = pl.concat([run.fetch("labels"), simulated], how="diagonal_relaxed")

    def ask(self, pairs: Pairs, origin: str = "asked", new: bool = True) -> bool:
        """Ask a `new` round or more of the last, and return whether to go on.

        An exception gets the answers so far as its `labels`.
        """
        number = next_round(self.labels) - (not new)
        given: list[int | None] = []
        try:
            for rows in zip(*self._originals.records.ends(pairs), strict=True):
                given.append(_as_label(self._callback(*map(self._originals.as_given, rows))))  # noqa: PERF401
        except (StopIteration, KeyboardInterrupt):
            self._keep(pairs, given, origin, number)
            return False
        except Exception as error:
            self._keep(pairs, given, origin, number)
            vars(error)["labels"] = self.labels
            error.add_note("The answers so far are in this error's `labels`, which `labels=` takes.")
            raise
        self._keep(pairs, given, origin, number)
        return bool(given)

    def teach(self, count: int | None) -> Progress:
        """Ask `count` of the active learner's questions or, with None, ask until more labels stop helping."""
        learner, size = ActiveLearner(self._run), self._run.params.learn.round_size
        end, going = np.inf if count is None else len(self.labels) + count, True
        learner.earlier_progress(self.labels)()
        start = len(self.labels)
        while True:
            learner.teach(to_answers(self._originals.records, self.labels))
            learner.note_labels(self.labels)
            progress = learner.progress(self.labels)()
            if not going or len(self.labels) >= end or (count is None and progress.settled):
                return progress
            in_round = (len(self.labels) - start) % size
            asked = learner.questions(int(min(learner.round_size(size - in_round), end - len(self.labels))))
            going = self.ask(asked, new=not in_round)

    def _keep(self, pairs: Pairs, given: list[int | None], origin: str, number: int) -> None:
        if given:
            rows = named(self._originals.records, pairs[: len(given)]).with_columns(
                label=pl.Series(given, dtype=pl.Int8), round=number, origin=pl.lit(origin)
            )
            self.labels = pl.concat([self.labels, rows], how="diagonal_relaxed")


def _as_label(reply: object) -> int | None:
    if reply is not None and reply not in (0, 1):
        raise UserError(f"The labeller returned {reply!r}. Return True, False, or None for unsure.")
    return None if reply is None else int(reply == 1)

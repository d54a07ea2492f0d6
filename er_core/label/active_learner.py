"""The active learner of a labelling session: it chooses questions, tracks progress and finds suspect labels."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from er_core.core.arrays import Floats
from er_core.core.labels import to_answers, to_ask_again
from er_core.core.pairs import DECIDED, Answers, Pairs
from er_core.errors import UserError
from er_core.evaluate.stopping import Progress, StoppingSignal, window
from er_core.pipeline.run import Run
from er_core.pipeline.stage_call import StageInputs
from er_core.pipeline.stages.hard_rules import learner_with_rules, rules_of
from er_core.pipeline.table import STAGES
from er_core.resolve import resolve

# Only answers to the learner's own questions count towards the stopping signal. Other labels may be easy pairs.
_ACTIVE = (pl.col("origin").is_in(["asked", "simulated"]) & pl.col("label").is_not_null()).fill_null(False)
_SPARE_QUESTIONS = 200  # to take the place of those that a merge or a split has settled


class ActiveLearner:
    def __init__(self, run: Run, cache: Path | None = None) -> None:
        if run.params.model:
            raise UserError("A saved model learns nothing from labels. Leave it out, or set `model: null`.")
        self._records, self._pairs = run.fetch("validate"), run.fetch("block")
        self._cardinality = run.params.resolve.cardinality
        inputs = StageInputs(STAGES["learn"], run.params, run.fetch, cache)
        self._rules = rules_of(inputs)
        self._learner = learner_with_rules(self._rules, inputs)
        self._signal, self._answers = StoppingSignal(), Answers()
        self.note_labels(run.fetch("labels"))

    def note_labels(self, labels: pl.DataFrame) -> None:
        """Take from these labels the pairs that are to be asked again."""
        self._edited = to_ask_again(self._records, labels)

    def teach(self, answers: Answers) -> None:
        self._learner.teach(answers.taught)
        self._answers = answers

    def round_size(self, most: int) -> int:
        return self._learner.round_size(most)

    def warm_up(self) -> None:
        """Load the code and data that the first `teach` needs."""
        self._learner.warm_up()

    def questions(self, count: int) -> Pairs:
        """First the pairs whose labels an edit has put in doubt, and then the learner's own."""
        decided = self._records.records_of(self._answers.pairs[self._answers.round == DECIDED])
        again, new = self._edited.keys, self._learner.questions(count + min(len(decided), _SPARE_QUESTIONS))
        wanted = ~np.isin(new.keys, again) & ~np.isin(self._records.records_of(new).keys, decided.keys)
        return Pairs.from_keys(np.append(again, new.keys[wanted])[:count])

    def progress(self, labels: pl.DataFrame) -> Callable[[], Progress]:
        """Return a function that measures how `labels`, which were just taught, changed the result.

        The function costs a pass over the candidates, and may run in another thread while teaching goes on.
        """
        logits, answers = self._learner.logits_later(), self._answers
        count = labels.filter(_ACTIVE).n_unique(["left_id", "right_id"])
        return lambda: self._signal.note(
            count, resolve(self._records, self._pairs, logits(), answers, self._cardinality, self._rules).frame
        )

    def earlier_progress(self, labels: pl.DataFrame) -> Callable[[], Progress]:
        """Like `progress`, without the last window of answers. It teaches only the rest, so call `teach` after it."""
        recent = window(len(labels.filter(_ACTIVE)))
        earlier = labels.filter(~_ACTIVE | (_ACTIVE.cum_sum(reverse=True) > recent))
        self.teach(to_answers(self._records, earlier))
        return self.progress(earlier)

    def doubts(self) -> Floats:
        """For each of `answers.taught`, the probability that it is wrong, given the others, or 0 if unsure."""
        return self._learner.doubts()

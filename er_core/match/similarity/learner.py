"""Active learning for the `similarity` matcher."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from er_core.block import identical
from er_core.compare import Candidates
from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.labels import usable
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Answers, Pairs
from er_core.core.records import Records
from er_core.match.active.sampling import most_uncertain, partition
from er_core.match.similarity.model import Correction, Scored

if TYPE_CHECKING:
    from er_core.match.similarity.correction import Corrector, Design

_POOL = 20_000  # candidates that questions come from, so that the next one costs the same at any size
_JITTER = 0.3  # of the log odds by which questions are chosen; it spreads them over more kinds of pair
_FOLDS = 10
_BOTH_KINDS = 3  # answers of each kind that it takes for the correction to count in full


class SimilarityLearner:
    """Corrects the scores from answers, and asks about the candidates that `askable` allows (by default, all).

    The correction needs scipy, which is slow to load, so nothing is prepared until there is an answer or a question.
    """

    def __init__(
        self, records: Records, candidates: Candidates, start: Scored, seed: int = 0, askable: Bools | None = None
    ) -> None:
        self._records, self._candidates, self._start = records, candidates, start
        self._seed, self._askable = seed, askable
        self._answers = Answers()
        self._correction: Correction | None = None

    def teach(self, answers: Answers) -> None:
        self._answers, self._correction = answers, self._fit(answers)

    def questions(self, count: int) -> Pairs:
        pool, pairs, design = self._pool
        logit = self._start.logit[pool] + (design @ self._correction if self._correction else 0)
        random = np.random.default_rng([self._seed, len(self._answers)])
        logit = logit + np.copysign(_JITTER * random.exponential(size=len(pool)), logit)
        unasked = np.setdiff1d(np.arange(len(pool)), pairs.find(self._records.records_of(self._answers.pairs)), True)
        best = pairs[unasked[partition(logit[unasked], 5 * count)]]
        # A second question about one record says little that the first did not, so those go last.
        first = np.zeros((len(best), 2), np.bool_)
        first.flat[np.unique(np.column_stack([best.left, best.right]), return_index=True)[1]] = True
        return self._records.rows_of(best[np.argsort(~first.all(1), kind="stable")[:count]])

    def logits(self) -> Floats:
        return self.scored().logit

    def scored(self) -> Scored:
        """The log odds and the model as they now stand."""
        # Answers that are all alike say on which side of the boundary to ask next, but not where it is.
        trust = min(*(np.count_nonzero(self._answers.label == label) / _BOTH_KINDS for label in (0, 1)), 1.0)
        return self._corrector.taught(self._correction * trust) if self._correction and trust else self._start

    def logits_later(self) -> Callable[[], Floats]:
        return copy(self).logits  # teaching replaces what a learner knows, and changes none of it in place

    def warm_up(self) -> None:
        asked = self.questions(1)
        self.teach(Answers().with_round(asked, np.ones(len(asked), np.int32)))

    def doubts(self) -> Floats:
        """For each answer, in the order taught, the probability that it is wrong by a model that has not seen it.

        It is 0 for "unsure", and for a pair that is not a candidate.
        """
        answers, doubt = self._answers, np.zeros(len(self._answers))
        found, which = usable(self._records, self._candidates.pairs, answers)
        for fold in range(min(_FOLDS, len(found))):
            held, pairs = found[fold::_FOLDS], which[fold::_FOLDS]
            correction = self._fit(answers[np.delete(found, np.s_[fold::_FOLDS])])
            logit = self._start.logit[pairs] + (self._corrector.design(pairs) @ correction if correction else 0)
            doubt[held] = sigmoid(np.where(answers.label[held] == 1, -logit, logit))
        return doubt

    def _fit(self, answers: Answers) -> Correction | None:
        found, which = usable(self._records, self._candidates.pairs, answers)
        if not len(found):
            return None
        from er_core.match.similarity.correction import fit

        return fit(self._corrector.design(which), self._start.logit[which], answers.label[found])

    @cached_property
    def _corrector(self) -> "Corrector":
        from er_core.match.similarity.correction import Corrector

        return Corrector(self._records, self._candidates, self._start)

    @cached_property
    def _pool(self) -> tuple[Ints, Pairs, "Design"]:
        """A sample that favours doubtful pairs but reaches far out, since labels will move the boundary."""
        allowed = np.ones(len(self._candidates), np.bool_) if self._askable is None else self._askable.copy()
        allowed[self._candidates.pairs.find(identical(self._records))] = False
        which = np.flatnonzero(allowed)
        distance = np.abs(self._start.logit[which]) - 1.5 * np.random.default_rng(self._seed).gumbel(size=len(which))
        pool = np.sort(which[most_uncertain(distance - distance.min(initial=0), _POOL)])
        return pool, self._candidates.pairs[pool], self._corrector.design(pool)

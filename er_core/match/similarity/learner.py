"""Active learning for the `similarity` matcher."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from er_core.block import identical
from er_core.compare import Candidates
from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.core.pairs import UNSURE, Answers, Pairs
from er_core.core.records import Records
from er_core.match.active.sampling import most_uncertain, partition
from er_core.match.similarity.model import Correction, Scored
from er_core.resolve.clusters import FINALLY, NEVER, cluster
from er_core.runtime.kernels import one_blas_thread

if TYPE_CHECKING:
    from er_core.match.similarity.correction import Corrector, Design
    from er_core.match.similarity.correction_fit import WeightPrior

_POOL = 20_000  # candidates that questions come from, so that the next one costs the same at any size
_REACH = 2.5  # log odds from zero at which a candidate is 1/e as likely to be in the pool
_MOST_CLUSTERED = 300_000  # candidates that are clustered again for each round
_FOLDS = 10
_GROWTH = 5  # labels for each further question in a round
_JITTER = 1.0  # the mean of the random log odds that spread the questions over more kinds of pair
_STAKE = 0.3  # log odds by which a pair counts as more doubtful, for each unit of the log of its stake
# The prior's surest matches and non-matches count as so many labels, so that a few answers cannot overturn them all.
_MATCH_ANCHORS, _OTHER_ANCHORS = 3.0, 3.0
_ANCHORS, _ANCHORED_SHARE, _ANCHOR_FADES = 20, 0.4, 40
_SURPRISING = 2.0  # the log odds against an answer
_FEWEST_SURPRISES = 3  # such answers that prove the scores off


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
        self._one_sided = False
        self._others: tuple[bytes, Design] | None = None

    def teach(self, answers: Answers) -> None:
        self._answers, self._correction = answers, None
        if len(answers.sure):
            _, design, label = self._labelled(answers)
            self._correction, self._one_sided = self._fit(design, label), _is_one_sided(design.logit, label)

    def round_size(self, most: int) -> int:
        """The first answers each change what is best asked next."""
        return min(most, 1 + len(self._answers) // _GROWTH)

    @one_blas_thread()
    def questions(self, count: int) -> Pairs:
        which, design = self._pool
        pairs, logit = self._candidates.pairs[which], design.corrected(self._correction)
        stake, ends = self._stakes(logit)
        random = np.random.default_rng([self._seed, len(self._answers)])
        distance = np.abs(logit) + _JITTER * random.exponential(size=len(pairs)) - _STAKE * np.log(stake)
        side = np.where(logit >= 0, 1, -1) * (-1) ** len(self._answers)  # in turns, if there is one question a round
        unasked = np.setdiff1d(np.arange(len(pairs)), pairs.find(self._records.records_of(self._answers.pairs)), True)
        best = unasked[partition((side * (distance - distance.min(initial=0) + 1))[unasked], 5 * count)]
        # A second question about one record or cluster says little that the first did not, so those go last.
        first = np.zeros((len(best), 2), np.bool_)
        first.flat[np.unique(np.column_stack([ends.left[best], ends.right[best]]), return_index=True)[1]] = True
        return self._records.rows_of(pairs[best[np.argsort(~first.all(1), kind="stable")[:count]]])

    def logits(self) -> Floats:
        return self.scored().logit

    def scored(self) -> Scored:
        """The log odds and the model as they now stand."""
        return self._corrector.taught(self._correction) if self._correction and not self._one_sided else self._start

    def logits_later(self) -> Callable[[], Floats]:
        return copy(self).logits  # teaching replaces what a learner knows, and changes none of it in place

    def warm_up(self) -> None:
        asked = self.questions(1)
        self.teach(Answers().with_round(asked, np.ones(len(asked), np.int32)))

    def doubts(self) -> Floats:
        """For each answer, in the order taught, the probability that it is wrong by a model that has not seen it."""
        doubt = np.zeros(len(self._answers))
        which, design, label = self._labelled(self._answers)
        for fold in range(min(_FOLDS, len(which))):
            held, rest = np.arange(fold, len(which), _FOLDS), np.flatnonzero(np.arange(len(which)) % _FOLDS != fold)
            logit = design[held].corrected(self._fit(design[rest], label[rest]))
            doubt[which[held]] = sigmoid(np.where(label[held] == 1, -logit, logit))
        return doubt

    def _fit(self, design: "Design", label: Ints) -> Correction | None:
        from er_core.match.similarity.correction_fit import fit

        if not len(label):
            return None
        anchors, is_match = self._anchors
        weight = np.where(is_match, _MATCH_ANCHORS, _OTHER_ANCHORS) / _ANCHORS / (1 + len(label) / _ANCHOR_FADES)
        return fit(self._prior, design + anchors, np.append(label, is_match), np.append(np.ones(len(label)), weight))

    def _labelled(self, answers: Answers) -> tuple[Ints, "Design", Ints]:
        """The sure answers about two records, in an order that they alone decide, with features and labels."""
        pairs = self._records.records_of(answers.pairs)
        place = self._candidates.pairs.find(pairs)
        which = np.flatnonzero((answers.label != UNSURE) & (pairs.left != pairs.right))
        which = which[np.lexsort((answers.label[which], pairs.keys[which], place[which] < 0))]
        design, others = self._corrector.design(place[which][place[which] >= 0]), pairs[which[place[which] < 0]]
        if not len(others):
            return which, design, answers.label[which]
        if not self._others or self._others[0] != others.keys.tobytes():
            self._others = others.keys.tobytes(), self._corrector.design_of_others(others)
        return which, design + self._others[1], answers.label[which]

    def _stakes(self, logit: Floats) -> tuple[Floats, Pairs]:
        """For each pair of the pool, about how many pairs of rows its answer would make or unmake, and its clusters."""
        records, pairs = self._records, self._candidates.pairs
        asked, copies = pairs[self._pool[0]], np.diff(records.row_start)
        if records.linking or len(pairs) > _MOST_CLUSTERED:
            return (copies[asked.left] * copies[asked.right]).astype(np.float64), asked
        scores, sure = self._start.logit.copy(), self._answers.sure
        scores[self._pool[0]], labelled = logit, records.records_of(sure.pairs)
        edges = Pairs(np.append(labelled.left, pairs.left), np.append(labelled.right, pairs.right))
        owner = cluster(
            np.ones(len(records), np.int8), edges, np.append(np.where(sure.label == 1, FINALLY, NEVER), scores)
        )
        size, (one, other) = np.bincount(owner, copies), (owner[asked.left], owner[asked.right])
        between = Pairs.of(one, other).keys
        stake = np.where(
            one == other,
            np.minimum(copies[asked.left], copies[asked.right]) * np.sqrt(size[one]),
            size[one] * size[other],
        )
        refused = labelled[sure.label == 0]
        is_settled = np.isin(between, Pairs.of(owner[refused.left], owner[refused.right]).keys)
        return np.where(is_settled, 0.01, stake), Pairs(one, other)

    @cached_property
    def _corrector(self) -> "Corrector":
        from er_core.match.similarity.correction import Corrector

        return Corrector(self._records, self._candidates, self._start)

    @cached_property
    def _prior(self) -> "WeightPrior":
        from er_core.match.similarity.correction_fit import WeightPrior

        return WeightPrior.around(self._corrector.doubtful())

    @cached_property
    def _pool(self) -> tuple[Ints, "Design"]:
        """A sample of candidates that favours doubtful ones but reaches far out, since labels move the threshold."""
        allowed = np.ones(len(self._candidates), np.bool_) if self._askable is None else self._askable.copy()
        allowed[(same := self._candidates.pairs.find(identical(self._records)))[same >= 0]] = False
        which = np.flatnonzero(allowed)
        distance = np.abs(self._start.logit[which]) - _REACH * np.random.default_rng(self._seed).gumbel(size=len(which))
        pool = np.sort(which[most_uncertain(distance - distance.min(initial=0), _POOL)])
        return pool, self._corrector.design(pool)

    @cached_property
    def _anchors(self) -> tuple["Design", Bools]:
        """A sample of the surest candidates on each side, and which of them are matches."""
        logit, chosen = self._start.logit, []
        for side in (np.flatnonzero(logit > 0), np.flatnonzero(logit <= 0)):
            side = side[:: 1 + len(side) // _POOL]
            surest = side[np.argsort(-np.abs(logit[side]), kind="stable")][: int(_ANCHORED_SHARE * len(side))]
            chosen.append(surest[:: 1 + len(surest) // _ANCHORS])
        return self._corrector.design(which := np.concatenate(chosen)), logit[which] > 0


def _is_one_sided(logit: Floats, label: Ints) -> bool:
    """Whether the labels may have been picked for their answer, as a list of known matches is.

    Such labels say nothing of the threshold. They steer the next questions, which soon find either the other answer
    or that the scores are far off.
    """
    surprises = int(np.sum(np.where(label == 1, -logit, logit) > _SURPRISING))
    return len(np.unique(label)) < 2 and surprises < max(_FEWEST_SURPRISES, len(label) / 2)

"""Score pairs of a new record and a known one as a run would, in the context that the run's passes had."""

from dataclasses import dataclass

import numpy as np

from er_core.compare import Candidates, compare
from er_core.compare.features import ALL_FEATURES, PAIR_FEATURES
from er_core.core.arrays import Bytes, Floats, Ints
from er_core.core.graph import adjacency
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.match.similarity.context import Scores, StoredContext
from er_core.match.similarity.drop_rates import Held
from er_core.match.similarity.match_weights import Weigher, comparison_levels
from er_core.match.similarity.model import Model, Scored
from er_core.match.similarity.passes import Target, View, inputs_of, text_fields
from er_core.prepare.corpus import Corpus, corpus_of

_NOT_NEEDED = Held(np.zeros(1, np.int64), np.zeros(0, np.uint16))


@dataclass(frozen=True)
class NewPairs:
    """The `corpus` has some new records and then the `known` ones, which are given by their numbers in the run.

    `table` is that of each record. With one table, `between` has the run's candidates among each new record's known
    ones, and `places` their places in the run.
    """

    corpus: Corpus
    candidates: Candidates
    known: Ints
    table: Bytes
    between: Pairs | None
    places: Ints


class NewPairScorer:
    """The known pairs keep their scores, where a run would let a new record move them a little."""

    def __init__(self, model: Model, contexts: tuple[StoredContext, ...]) -> None:
        self._is_text, self._updates = text_fields(model.schema), model.updates
        first, *later = model.prior.networks
        self._first, self._later = first.taking(PAIR_FEATURES), [network.taking(ALL_FEATURES) for network in later]
        weights = (*model.match_weights, *(update.weights for update in model.updates))
        self._steps = [(Weigher(own, self._is_text), kept) for own, kept in zip(weights, contexts, strict=True)]

    def __call__(self, new: NewPairs) -> tuple[Floats, Floats]:
        """Each pair's log odds, and what each of its fields adds to them by the match weights."""
        candidates, pairs, count = new.candidates, new.candidates.pairs, len(new.table)
        levels, every = comparison_levels(candidates.of_fields, self._is_text), np.arange(len(pairs))
        target = Target(pairs, candidates.general, levels, self._is_text, candidates.dropped, _NOT_NEEDED, count, 0)
        graph = None
        if (more := new.between) is not None:
            graph = adjacency(count, Pairs(np.append(pairs.left, more.left), np.append(pairs.right, more.right)))

        def view(step: int, first: Floats, logit: Floats) -> View:
            weigher, kept = self._steps[step]
            weighed, scores = target.weighed(weigher, first, logit)
            of_pairs = Scores.of(pairs, scores, graph, kept.probability[new.places])
            return View(target, weigher.weights, weighed, of_pairs, kept.with_new(of_pairs, new.known, new.table))

        first = logit = self._first(inputs_of(target, every))
        for step, network in enumerate(self._later):
            logit = network(inputs_of(view(step, first, logit), every))
        for step, update in enumerate(self._updates, len(self._later)):
            from er_core.match.similarity.correction import best_readings, design_of  # scipy is slow to import

            stored = np.asarray(self._steps[step][1].readings)[new.known]
            best = np.concatenate([np.zeros((count - len(stored), *stored.shape[1:]), np.uint8), stored])
            best_readings(pairs.left, pairs.right, candidates.of_fields, self._is_text, best)
            design = design_of(new.corpus, best, view(step, logit, logit), candidates, every, True)
            logit = design.corrected(update.correction)
        weights = self._steps[-1][0].weights
        return logit, weights.share * weights.weight[np.arange(levels.shape[1]), levels]


def score_afterwards(records: Records, candidates: Pairs, scored: Scored, pair: Pairs) -> Floats:
    """The log odds of one pair of the run's own records that was no candidate, without scoring the others again."""
    ends, count = np.append(pair.left, pair.right), len(records)
    places = np.flatnonzero((np.isin(candidates.left, ends) | np.isin(candidates.right, ends)) & (not records.linking))
    table = (np.arange(count) >= records.split).view(np.uint8)
    between = None if records.linking else candidates[places]
    new = NewPairs(corpus_of(records), compare(records, pair), np.arange(count), table, between, places)
    return NewPairScorer(scored.model, scored.contexts)(new)[0]

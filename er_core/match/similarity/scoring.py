"""Score candidates: by adapting the prior, or with a saved model."""

import numpy as np

from er_core.block import block
from er_core.compare import Candidates, compare
from er_core.core.arrays import Bools, Floats, Ints
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.match.similarity.clashes import ClashPenalty
from er_core.match.similarity.match_weights import MatchWeights
from er_core.match.similarity.model import Model, Scored
from er_core.match.similarity.passes import Target, View, score
from er_core.match.similarity.prior import Prior
from er_core.runtime.kernels import one_blas_thread

_HANDFUL = 25  # records


def find_candidates(records: Records, prior: Prior, neighbours: int = 10, among: Ints | None = None) -> Pairs:
    """Block, with the prior's first pass as the scorer of which neighbours in a large table are worth comparing."""

    def scorer(pairs: Pairs) -> Floats:
        return _first_pass(Target.of(records, compare(records, pairs)), prior)

    return block(records, neighbours, scorer, among)


@one_blas_thread()
def pretrain(records: Records, candidates: Candidates, prior: Prior, known: tuple[MatchWeights, ...] = ()) -> Scored:
    """Adapt the prior to these tables, with no labels. The later passes' weights of the fields may be `known`."""
    target = Target.of(records, candidates)
    match_weights, penalised = [], ClashPenalty(records, candidates)
    first = logit = penalised(_first_pass(target, prior))
    for number, network in enumerate(prior.networks[1:]):
        view = View.after(target, first, logit, known[number] if known else None)
        logit = score(view, network, logit)
        match_weights.append(view.weights)
        del view  # or two would be in memory at once
        logit = penalised(logit + _boldness(target, logit))
    logit = np.minimum(logit, first + _room(target, first))
    # In a handful of records, what the later passes make of the task is mostly chance.
    logit += (first + 1 - logit) / np.float32(1 + (target.count / _HANDFUL) ** 2)
    return Scored(logit, Model(records.schema, prior, tuple(match_weights)))


def apply(records: Records, candidates: Candidates, model: Model) -> Scored:
    """Score with a saved model, and learn nothing."""
    scored = pretrain(records, candidates, model.prior, model.match_weights)
    for update in model.updates:
        from er_core.match.similarity.correction import Corrector

        scored = Corrector(records, candidates, scored, update.weights).taught(update.correction)
    return scored


def _first_pass(target: Target, prior: Prior) -> Floats:
    return score(target, prior.networks[0], np.zeros(len(target.pairs), np.float32))


def _boldness(target: Target, logit: Floats) -> float:
    """What to add to the log odds, since on a new family of tasks the networks find too few matches.

    Nothing is added where hardly a record has a match, or where the matches stand clear: there, the few doubtful
    pairs are look-alikes.
    """
    probability = sigmoid(logit)
    doubt = (probability * (1 - probability)).sum() / (probability.sum() + 1)
    return float(np.interp(_share_in(target, logit > 0), [0.03, 0.15], [0, 0.65]) * min(doubt / 0.1, 1))


def _room(target: Target, first: Floats) -> float:
    """How far the later passes may raise a pair above the first.

    Where the matches stand clear, a straggler is a look-alike. And in one table with few plain duplicates, families of
    look-alikes would vouch for one another until a clean catalogue seemed full of clusters.
    """
    room = 1 + 16 * np.count_nonzero((first > -3) & (first < 1)) / (np.count_nonzero(first >= 1) + 1)
    return float(room if target.split < target.count else min(room, 20 * _share_in(target, first > 2), 10))


def _share_in(target: Target, chosen: Bools) -> float:
    """The share of records that are in a chosen pair, in the table where it is greater."""
    seen = np.zeros(target.count, np.bool_)
    seen[target.pairs.left[chosen]] = seen[target.pairs.right[chosen]] = True
    return max(table.mean() for table in np.split(seen, [target.split]) if len(table))

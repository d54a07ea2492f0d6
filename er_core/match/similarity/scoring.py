"""Score candidates: by adapting the prior, or with a saved model."""

import numpy as np

from er_core.block import block
from er_core.compare import Candidates, compare
from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.match.similarity.context import StoredContext
from er_core.match.similarity.match_weights import MatchWeights
from er_core.match.similarity.model import Model, Scored
from er_core.match.similarity.passes import Target, View, score
from er_core.match.similarity.prior import Prior
from er_core.runtime.kernels import one_blas_thread

_LIKELY = 0.01
_SHARPENING = 1.5  # the first pass gives every pair some chance, which the later ones take away


def find_candidates(records: Records, prior: Prior, neighbours: int = 10, among: Ints | None = None) -> Pairs:
    """Block, with the prior's first pass as the scorer of which neighbours in a large table are worth comparing."""

    def scorer(pairs: Pairs) -> Floats:
        logit = score(Target.of(records, compare(records, pairs)), prior.networks[0])
        # The first pass may be far too shy of these tables, so its best pairs count as matches whatever their scores.
        shift = max(0.0, -float(np.quantile(logit, 1 - _LIKELY))) if len(logit) else 0.0
        return _SHARPENING * (logit + shift)

    return block(records, neighbours, scorer, among)


@one_blas_thread()
def pretrain(records: Records, candidates: Candidates, prior: Prior, known: tuple[MatchWeights, ...] = ()) -> Scored:
    """Adapt the prior to these tables, with no labels. The later passes' weights of the fields may be `known`."""
    target = Target.of(records, candidates)
    first = logit = score(target, prior.networks[0])
    match_weights, contexts = [], []
    for number, network in enumerate(prior.networks[1:]):
        view = View.after(target, first, logit, known[number] if known else None)
        logit = score(view, network)
        match_weights.append(view.weights)
        contexts.append(StoredContext.of(view.scores, view.context))
        del view  # or two would be in memory at once
    return Scored(logit, Model(records.schema, prior, tuple(match_weights)), tuple(contexts))


def apply(records: Records, candidates: Candidates, model: Model) -> Scored:
    """Score with a saved model, and learn nothing."""
    scored = pretrain(records, candidates, model.prior, model.match_weights)
    for update in model.updates:
        from er_core.match.similarity.correction import Corrector

        scored = Corrector(records, candidates, scored, update.weights).taught(update.correction)
    return scored

"""What the matcher knows, as plain data."""

from dataclasses import dataclass

from er_core.core.arrays import Floats, Ints
from er_core.core.records import Schema
from er_core.match.similarity.context import StoredContext
from er_core.match.similarity.match_weights import MatchWeights
from er_core.match.similarity.prior import Prior


@dataclass(frozen=True)
class Correction:
    """Weights to add to the log odds: one for each of the dense `features`, and one for each sparse feature's slot."""

    features: tuple[str, ...]
    dense: Floats
    slots: Ints
    sparse: Floats

    def __mul__(self, trust: float) -> "Correction":
        return Correction(self.features, self.dense * float(trust), self.slots, self.sparse * float(trust))


@dataclass(frozen=True)
class Update:
    """The correction that one set of labels called for, and the match weights that its features came from."""

    weights: MatchWeights
    correction: Correction


@dataclass(frozen=True)
class Model:
    """All that is needed to score other tables of this schema. Of the records it holds only some tokens' hashes."""

    schema: Schema
    prior: Prior
    match_weights: tuple[MatchWeights, ...]
    updates: tuple[Update, ...] = ()


@dataclass(frozen=True)
class Scored:
    """The log odds of each candidate, the model that gave them, and the context of each later pass and each update."""

    logit: Floats
    model: Model
    contexts: tuple[StoredContext, ...] = ()

"""The default matcher: a prior on features that need no schema, adapted to the target and corrected by labels."""

from er_core.match.similarity.contributions import explain
from er_core.match.similarity.learner import SimilarityLearner
from er_core.match.similarity.model import Model, Scored
from er_core.match.similarity.prior import Prior, load_prior
from er_core.match.similarity.scoring import apply, find_candidates, pretrain

__all__ = [
    "Model",
    "Prior",
    "Scored",
    "SimilarityLearner",
    "apply",
    "explain",
    "find_candidates",
    "load_prior",
    "pretrain",
]

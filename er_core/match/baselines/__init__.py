"""Baselines for the matchers: classical classifiers on string similarities."""

from er_core.match.baselines.classifiers import LEARNERS, logits, standardised
from er_core.match.baselines.string_measures import similarities

__all__ = ["LEARNERS", "logits", "similarities", "standardised"]

"""Classical learners on string similarities, to set the matchers beside."""

from er_core.match.baselines.classifiers import LEARNERS, logits, standardised
from er_core.match.baselines.string_measures import similarities

__all__ = ["LEARNERS", "logits", "similarities", "standardised"]

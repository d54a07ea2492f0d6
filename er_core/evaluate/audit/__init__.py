"""How good a result is, with no truth: a stratified random sample of pairs, and what its answers say."""

from er_core.evaluate.audit.estimate import Estimate, Interval, estimate
from er_core.evaluate.audit.second_search import search_beyond
from er_core.evaluate.audit.stored_audit import Audit, Finding
from er_core.evaluate.audit.strata import Sample, draw_sample

__all__ = ["Audit", "Estimate", "Finding", "Interval", "Sample", "draw_sample", "estimate", "search_beyond"]

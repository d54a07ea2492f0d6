"""The audit: estimate precision and recall with no truth, from labels on a stratified random sample of pairs."""

from er_core.evaluate.audit.estimate import Estimate, Interval, estimate
from er_core.evaluate.audit.second_search import search_missed_pairs
from er_core.evaluate.audit.stored_audit import Audit, AuditResult
from er_core.evaluate.audit.strata import Sample, draw_sample

__all__ = ["Audit", "AuditResult", "Estimate", "Interval", "Sample", "draw_sample", "estimate", "search_missed_pairs"]

"""Compare candidate pairs. `features.py` names every feature."""

from er_core.compare.candidates import Candidates, compare, completed, shared_fields

__all__ = ["Candidates", "compare", "completed", "shared_fields"]

"""From scores to links or clusters: thresholds, constraints and clustering."""

from er_core.resolve.resolution import Resolution, resolve

__all__ = ["Resolution", "resolve"]

"""Blocking: find the candidate pairs, with no rules from the user, at a fixed cost for each record."""

from er_core.block.search import LARGE, block, identical

__all__ = ["LARGE", "block", "identical"]

"""Turn the user's tables into records: aligned, typed, normalised, and numbered by content."""

from er_core.prepare.column_options import ColumnOptions
from er_core.prepare.distinct_records import prepare

__all__ = ["ColumnOptions", "prepare"]

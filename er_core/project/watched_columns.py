"""The columns that the gates and the draft expectations watch: those that can change the result."""

import re
from collections.abc import Callable

from er_core.core.records import Schema
from er_core.params import Params
from er_core.project.folder import Project
from er_core.project.last_good import alignment_of, last_good

Watched = Callable[[str, str], bool]
"""Whether the column of a table is watched, given the table's name and the column's."""


def watched_columns(project: Project, params: Params, schema: Schema | None = None) -> Watched:
    """The partners of `columns.only` are those in `schema` and in the last good run: one that went blank has none."""
    # A rule would quietly stop holding if its column went blank, so that is watched even where it is no evidence.
    entries = [*params.rules.must_agree, *params.rules.never_differ, *params.rules.same_if]
    ruled = {name.strip() for entry in entries for name in (entry, *re.split("[=+]", entry))}
    only, ignored = set(params.columns.only), set(params.columns.ignore)
    fields = [
        *(good.alignment if (good := last_good(project)) else []),
        *(alignment_of(params, schema) if schema else []),
    ]
    partners = {
        (table, column)
        for field in fields
        if params.model or any(only.intersection(columns) for columns in field.values())
        for table, columns in field.items()
        for column in only.intersection(columns) or columns
    }

    def watched(table: str, column: str) -> bool:
        matched_on = column in only or (table, column) in partners if only else column not in ignored
        return matched_on or column in ruled

    return watched

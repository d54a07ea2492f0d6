"""`expectations.yaml`: what Great Expectations checks in the tables before DVC or Prefect goes any further."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from er_core.core.records import Table
from er_core.errors import UserError
from er_core.prepare.originals import free_name
from er_core.project.folder import Project
from er_core.project.refusal import note_warnings, or_accept, refuse
from er_core.project.settings import read_yaml
from er_core.project.typed_entries import Entry, TypedEntry, typed_entry
from er_core.project.validator import expectation_of, results_of
from er_core.project.watched_columns import Watched
from er_core.runtime.digests import digest_text
from er_core.runtime.files import write_file

log = logging.getLogger(__name__)

INTRODUCTION = """\
# What `er run` and `dvc repro` expect of each table. An entry is any Great Expectations expectation, by `type`, with
# its arguments. Cells are read as numbers or dates where it needs them. With `severity: warning`, a miss stops no run.
# `er link` and `er dedupe` draft this file from the tables until you edit it. Delete it to get a new draft.
"""

# The expectations whose arguments and findings are counts or column names. Those of the others can be cells' values.
_COUNTS = re.compile(r"expect_table_\w+|expect_column_(unique_value_count|proportion_of_\w+)_to_be_between")
_SAFE = ("column", "column_A", "column_B", "column_list", "mostly", "min_value", "max_value")
_OF_DATABASES = re.compile("like_pattern|other_table|query_results|unexpected_rows")


def _every_column(table: str, column: str) -> bool:
    return True


def draft_expectations(
    project: Project, tables: Mapping[str, Table], redraft: bool, watched: Watched = _every_column
) -> None:
    """Write a first suite: the watched columns, and at least half the present fill of each mostly filled one."""
    file = project["expectations"]
    if file.exists() and not (redraft and _is_draft(project)):
        return
    lines = []
    for name, table in tables.items():
        entries = _drafted(table, sorted(filter(partial(watched, name), table.values.columns)))
        key = name if name in ("left", "right", "table") else json.dumps(name, ensure_ascii=False)
        lines += [f"{key}:", *(f"  - {json.dumps(entry, ensure_ascii=False)}" for entry in entries)]
    # YAML has no place for the characters that JSON leaves bare and a terminal does not print.
    printable = ("".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in line) for line in lines)
    write_file(file, _signed(INTRODUCTION + "\n".join(printable) + "\n"))


def check_expectations(
    project: Project, tables: Mapping[str, Table], types: Mapping[str, str] = {}, watched: Watched = _every_column
) -> None:
    """Raise one error that lists every critical expectation that the tables miss. The others are logged.

    `types` is the setting `columns.types`.
    """
    file, is_draft = project["expectations"], _is_draft(project)
    suites = read_yaml(file) or {}
    if not isinstance(suites, dict) or not all(name in tables and isinstance(suites[name], list) for name in suites):
        raise UserError(f"{file} should hold a list of expectations under {' and '.join(tables)}, and nothing else.")
    missed: dict[str, list[str]] = {"critical": [], "warning": [], "info": []}
    for name, suite in suites.items():
        entries = [_checked(entry, f"{file}, {name}, entry {number}") for number, entry in enumerate(suite, 1)]
        if is_draft:  # the settings may have changed since it was written
            entries = list(_about_watched(entries, name, watched))
        for entry, outcome in zip(entries, _outcomes(tables[name], entries, types), strict=True):
            if outcome:
                missed[entry.get("severity", "critical")].append(f"{tables[name].name}: {_described(entry)}: {outcome}")
    for line in missed["info"]:
        log.info("Note: %s", line)
    for line in missed["warning"]:
        log.warning("Warning: %s", line)
    note_warnings(project, missed["warning"])
    if missed["critical"]:
        remedy = or_accept(project, "Correct the tables") if is_draft else "Correct the tables, or that file."
        refuse(project, f"The tables are not as {file} expects", missed["critical"], remedy)


def _is_draft(project: Project) -> bool:
    text = project["expectations"].read_text(encoding="utf-8", errors="replace")
    return text == _signed(text.rpartition("# draft ")[0])


def _signed(body: str) -> str:
    return f"{body}# draft {digest_text(body)[:8]}\n"


def _drafted(table: Table, columns: list[str]) -> Iterator[Entry]:
    yield {"type": "expect_table_columns_to_match_set", "column_set": columns, "exact_match": False}
    for name in columns:
        if (filled := 1 - table.values[name].null_count() / len(table.ids)) >= 0.5:
            yield {"type": "expect_column_values_to_not_be_null", "column": name, "mostly": round(filled / 2, 2)}


def _about_watched(draft: list[Entry], table: str, watched: Watched) -> Iterator[Entry]:
    for entry in draft:
        if "column_set" in entry:
            yield entry | {"column_set": [column for column in entry["column_set"] if watched(table, column)]}
        elif watched(table, entry["column"]):
            yield entry


def _checked(given: Any, where: str) -> Entry:
    """The entry as plain data, with dates as text and without the arguments that are null."""
    try:
        entry = {
            key: value for key, value in dict(json.loads(json.dumps(given, default=str))).items() if value is not None
        }
        expectation_of(entry)
    except (ValueError, TypeError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"{where}: give a known `type` and its arguments ({cause}).") from None
    if _OF_DATABASES.search(entry["type"]):
        raise UserError(f"{where}: Great Expectations checks that type only in a database. Use another, as a regex.")
    return entry


def _outcomes(table: Table, entries: list[Entry], types: Mapping[str, str]) -> Iterator[str | None]:
    """How each entry was missed, or None. Those that take the cells as text are checked together."""
    typed = [typed_entry(entry, table, types) for entry in entries]
    as_text = iter(results_of(table.values, [each.entry for each in typed if not each.columns]))
    for each in typed:
        yield _typed_outcome(table, each) if each.columns else _outcome(each.entry, next(as_text))


def _typed_outcome(table: Table, typed: TypedEntry) -> str | None:
    """A cell that is no number, or no date, misses an expectation of each row. A mean or a maximum leaves it out."""
    frame, entries = table.values.with_columns(typed.columns), [typed.entry]
    if typed.readable is not None:
        frame = frame.with_columns(typed.readable.alias(name := free_name("readable", frame.columns)))
        condition = {key: value for key, value in typed.entry.items() if key in ("row_condition", "condition_parser")}
        entries.append({"type": "expect_column_values_to_be_in_set", "column": name, "value_set": [True], **condition})
    result, *reading = results_of(frame, entries)
    if not (reading and (unread := reading[0].result.get("unexpected_count"))):
        return _outcome(typed.entry, result)
    filled = reading[0].result["element_count"] - reading[0].result["missing_count"]
    cause = f"{unread:,} of {filled:,} values cannot be read as {typed.kind}s"
    if "missing_count" not in result.result:
        return None if result.success else f"not so, and {cause}"
    missed = unread + result.result["unexpected_count"]
    if (filled - missed) / filled >= typed.entry.get("mostly", 1):
        return None
    return f"not so in {missed:,} of {result.result['element_count']:,} rows; {cause}"


def _outcome(entry: Entry, result: Any) -> str | None:
    """This goes into logs, so it holds counts and never a cell's value."""
    if result.success:
        return None
    if "unexpected_count" in (found := result.result):
        if "element_count" in found:
            return f"not so in {found['unexpected_count']:,} of {found['element_count']:,} rows"
        return f"not so for {found['unexpected_count'] + found.get('missing_count', 0):,} of the distinct values"
    if _COUNTS.fullmatch(entry["type"]) and "observed_value" in found:
        return f"found {found['observed_value']}"
    return "not so" if found else "cannot be checked on this table. Are its columns there?"


def _described(entry: Entry) -> str:
    counts = _COUNTS.fullmatch(entry["type"])
    shown = (item for item in entry.items() if item[0] not in ("type", "severity"))
    arguments = ", ".join(f"{key}={repr(value) if counts or key in _SAFE else '...'}" for key, value in shown)
    return f"{entry['type']}({arguments})"

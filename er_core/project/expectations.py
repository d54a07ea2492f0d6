"""`expectations.yaml`: what Great Expectations checks in the tables before DVC or Prefect goes any further."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from er_core.core.records import Table
from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.project.refusal import refuse
from er_core.project.settings import read_yaml
from er_core.runtime.digests import digest_text
from er_core.runtime.files import write_file
from er_core.runtime.privacy import switch_telemetry_off
from er_core.runtime.startup import deferring

INTRODUCTION = """\
# What `er run` and `dvc repro` expect of each table. An entry is any Great Expectations expectation, by `type`, with
# its arguments. Every value is text, a blank is null, and the ids are not among the columns.
# `er link` and `er dedupe` draft this file from the tables until you edit it. Delete it to get a new draft.
"""

# The expectations whose arguments and findings are counts or column names. Those of the others can be cells' values.
_COUNTS = re.compile(r"expect_table_\w+|expect_column_(unique_value_count|proportion_of_\w+)_to_be_between")
_SAFE = ("column", "column_A", "column_B", "column_list", "mostly")


def draft_expectations(project: Project, tables: Mapping[str, Table], redraft: bool) -> None:
    """Write a first suite: the present columns, and at least half the present fill of each mostly filled one."""
    file = project["expectations"]
    if file.exists() and not (redraft and _is_draft(project)):
        return
    lines = []
    for side, table in tables.items():
        lines += [f"{side}:", *(f"  - {json.dumps(entry, ensure_ascii=False)}" for entry in _drafted(table))]
    # YAML has no place for the characters that JSON leaves bare and a terminal does not print.
    printable = ("".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in line) for line in lines)
    write_file(file, _signed(INTRODUCTION + "\n".join(printable) + "\n"))


def check_expectations(project: Project, tables: Mapping[str, Table]) -> None:
    """Raise one error that lists every expectation that the tables do not meet."""
    file = project["expectations"]
    suites = read_yaml(file) or {}
    if not isinstance(suites, dict) or not all(side in tables and isinstance(suites[side], list) for side in suites):
        raise UserError(f"{file} should hold a list of expectations under {' and '.join(tables)}, and nothing else.")
    failures = [
        f"{tables[side].name}: {_described(result)}"
        for side, entries in suites.items()
        for result in unmet(tables[side].values, entries, f"{file}, {side}")
    ]
    if failures:
        remedy = None if _is_draft(project) else "Correct the tables, or that file."
        refuse(project, f"The tables are not as {file} expects", failures, remedy)


def _is_draft(project: Project) -> bool:
    text = project["expectations"].read_text(encoding="utf-8", errors="replace")
    return text == _signed(text.rpartition("# draft ")[0])


def _signed(body: str) -> str:
    return f"{body}# draft {digest_text(body)[:8]}\n"


def _drafted(table: Table) -> Iterator[dict[str, Any]]:
    yield {
        "type": "expect_table_columns_to_match_set",
        "column_set": sorted(table.values.columns),
        "exact_match": False,
    }
    for name in sorted(table.values.columns):
        if (filled := 1 - table.values[name].null_count() / len(table.ids)) >= 0.5:
            yield {"type": "expect_column_values_to_not_be_null", "column": name, "mostly": round(filled / 2, 2)}


def unmet(frame: pl.DataFrame, entries: list[Any], where: str = "the gates") -> list[Any]:
    """Great Expectations' results for those of these expectations that the frame does not meet."""
    if not entries:
        return []
    switch_telemetry_off()
    with deferring("altair", "boto3", "scipy.stats"):  # half of the import's time, and few expectations need them
        import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from great_expectations.exceptions import GreatExpectationsError
    from great_expectations.expectations.registry import get_expectation_impl

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    suite = gx.ExpectationSuite(name="table")
    for number, entry in enumerate(entries, 1):
        try:
            arguments = json.loads(json.dumps(entry, default=str))
            suite.add_expectation(get_expectation_impl(arguments.pop("type"))(**arguments))
        except (GreatExpectationsError, ValueError, TypeError, KeyError, AttributeError) as error:
            cause = " ".join(str(error).split())
            raise UserError(f"{where}, entry {number}: give a known `type` and its arguments ({cause}).") from None
    asset = context.data_sources.add_pandas("tables").add_dataframe_asset("table")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame.to_pandas()})
    return [result for result in batch.validate(suite).results if not result.success]


def _described(result: Any) -> str:
    """The expectation and how far it was missed. This goes into logs, so it holds counts and never a cell's value."""
    expected, found = result.expectation_config, result.result
    counts = _COUNTS.fullmatch(expected.type)
    shown = (item for item in expected.kwargs.items() if item[0] != "batch_id")
    arguments = ", ".join(f"{key}={repr(value) if counts or key in _SAFE else '...'}" for key, value in shown)
    if "unexpected_count" in found and "element_count" in found:
        outcome = f"not so in {found['unexpected_count']:,} of {found['element_count']:,} rows"
    elif counts and "observed_value" in found:
        outcome = f"found {found['observed_value']}"
    else:
        outcome = "not so" if found else "cannot be checked on this table"
    return f"{expected.type}({arguments}): {outcome}"

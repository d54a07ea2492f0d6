"""Great Expectations on a frame."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import polars as pl

from er_core.runtime.privacy import switch_telemetry_off
from er_core.runtime.startup import deferring


@contextmanager
def _quiet() -> Iterator[None]:
    """Its warnings, and pandas', are for programmers."""
    with warnings.catch_warnings(action="ignore"):
        yield


@cache
def _great_expectations() -> Any:
    switch_telemetry_off()
    with deferring("altair", "boto3", "scipy.stats"):  # half of the import's time, and few expectations need them
        import great_expectations

    return great_expectations


@_quiet()
def expectation_of(entry: Mapping[str, Any]) -> Any:
    """The expectation of this `type`, with the entry's other keys as its arguments. A mistake is a `ValueError`."""
    gx, arguments = _great_expectations(), dict(entry)
    try:
        return gx.expectations.registry.get_expectation_impl(arguments.pop("type"))(**arguments)
    except (gx.exceptions.GreatExpectationsError, TypeError, KeyError, AttributeError) as error:
        raise ValueError(error) from None


@_quiet()
def results_of(frame: pl.DataFrame, entries: Sequence[Mapping[str, Any]]) -> list[Any]:
    """Great Expectations' result for each of the entries, in their order."""
    if not entries:
        return []
    gx = _great_expectations()
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    # The results come back in another order.
    numbered = [expectation_of({**entry, "meta": {"number": number}}) for number, entry in enumerate(entries)]
    asset = context.data_sources.add_pandas("tables").add_dataframe_asset("table")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame.to_pandas()})
    results = batch.validate(gx.ExpectationSuite(name="table", expectations=numbered)).results
    return sorted(results, key=lambda result: result.expectation_config.meta["number"])


def meets(frame: pl.DataFrame, entries: Sequence[Mapping[str, Any]]) -> list[bool]:
    return [bool(result.success) for result in results_of(frame, entries)]

"""What kind of value a field holds, and its values as text and numbers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.records import Kind
from er_core.prepare.dates import SERIAL, are_dates, read_dates
from er_core.prepare.numbers import are_numbers, read_numbers
from er_core.prepare.phones import looks_like_phones, read_phones
from er_core.prepare.text import tokenise

_MOSTLY_DATES = 0.6  # dates are often damaged, and little else passes for one
_MOSTLY_NUMBERS = 0.9
_SOME_CODES = 0.005


def detect(*samples: pl.Series) -> tuple[Kind, str]:
    """The kind and style of a field, from a sample of each table's values."""
    written = [sample for sample in samples if not sample.str.contains(SERIAL).all()]
    if 0 < len(written) < len(samples) and detect(*written)[0] == "date":
        return "date", ""
    values = pl.concat(samples)
    short = values.filter(values.str.contains("[0-9０-９]") & (values.str.len_bytes() <= 50))
    if len(short) <= _MOSTLY_DATES * len(values):
        return "text", ""
    dated = short.filter(short.str.contains("[0-9０-９][^0-9]+[0-9０-９].*[0-9０-９]|[0-9]{8}"))
    if len(dated) >= _MOSTLY_DATES * len(values) and are_dates(dated).sum() >= _MOSTLY_DATES * len(values):
        return "date", ""
    if looks_like_phones(values):
        return "text", "phone"
    zero_led, long = (values.str.contains(pattern).sum() for pattern in (r"^0[0-9]+$", r"^[0-9]{7,}$"))
    codes = zero_led >= _SOME_CODES * len(values) or 2 * long > len(values)
    enough = _MOSTLY_NUMBERS * len(values)
    return ("number" if not codes and len(short) >= enough and are_numbers(short).sum() >= enough else "text"), ""


def normalise(
    columns: Sequence[pl.Series], counts: Sequence[Ints], kind: Kind, style: str
) -> list[tuple[pl.Series, Floats]]:
    """The tokens and numbers of a field's values in each table, given how many records have each value."""
    if kind == "date":
        return read_dates(columns, counts, style)
    if kind == "number":
        return read_numbers(columns, style)
    read = read_phones if style == "phone" else tokenise
    return [(read(values), np.full(len(values), np.nan)) for values in columns]

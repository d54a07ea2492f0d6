"""What kind of value a field holds, and its values as text and numbers."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.records import Kind
from er_core.prepare.dates import SERIAL, are_dates, read_dates
from er_core.prepare.identifiers import look_like_codes, look_like_emails, read_codes, read_emails
from er_core.prepare.numbers import are_numbers, read_numbers
from er_core.prepare.phones import looks_like_phones, read_phones
from er_core.prepare.positions import look_like_positions, read_positions
from er_core.prepare.text import mixes_scripts, tokenise

_MOSTLY_DATES = 0.6  # dates are often damaged, and little else passes for one
_MOSTLY_NUMBERS = 0.9
_SOME_CODES = 0.005
_TEXT_READERS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "": tokenise,
    "latin": partial(tokenise, latin=True),
    "phone": read_phones,
    "email": read_emails,
    "code": read_codes,
}


def detect(*samples: pl.Series) -> tuple[Kind, str]:
    """The kind and style of a field, from a sample of each table's values."""
    written = [sample for sample in samples if not sample.str.contains(SERIAL).all()]
    if 0 < len(written) < len(samples) and detect(*written)[0] == "date":
        return "date", ""
    values, plain = pl.concat(samples), "latin" if mixes_scripts(samples) else ""
    if look_like_emails(values):
        return "text", "email"
    short = values.filter(values.str.contains("[0-9０-９]") & (values.str.len_bytes() <= 50))
    if len(short) <= _MOSTLY_DATES * len(values):
        return "text", plain
    if look_like_positions(values):
        return "position", ""
    dated = short.filter(short.str.contains("[0-9０-９][^0-9]+[0-9０-９].*[0-9０-９]|[0-9]{8}"))
    if len(dated) >= _MOSTLY_DATES * len(values) and are_dates(dated).sum() >= _MOSTLY_DATES * len(values):
        return "date", ""
    if looks_like_phones(values):
        return "text", "phone"
    zero_led, long = (values.str.contains(pattern).sum() for pattern in (r"^0[0-9]+$", r"^[0-9]{7,}$"))
    codes = zero_led >= _SOME_CODES * len(values) or 2 * long > len(values)
    enough = _MOSTLY_NUMBERS * len(values)
    if not codes and len(short) >= enough and are_numbers(short).sum() >= enough:
        return "number", ""
    return "text", "code" if look_like_codes(values) else plain


def normalise(
    columns: Sequence[pl.Series], counts: Sequence[Ints], kind: Kind, style: str
) -> list[tuple[pl.Series, Floats]]:
    """The tokens and numbers of a field's values in each table, given how many records have each value."""
    if kind == "date":
        return read_dates(columns, counts, style)
    if kind == "number":
        return read_numbers(columns, style)
    if kind == "position":
        return read_positions(columns)
    read = _TEXT_READERS[style]
    return [(read(values), np.full(len(values), np.nan)) for values in columns]

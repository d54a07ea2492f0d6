"""Numbers in the ways that people write them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats
from er_core.prepare.ambiguity import settle
from er_core.prepare.text import rewrite, tokenise

_CURRENCY = r"(?:US|[ACR])?\p{Sc}|(?i-u:usd|eur|gbp|chf|jpy|cny|inr|cad|aud|sek|nok|dkk|pln|brl)"
_SYMBOLS = {
    "$": "usd",
    "us$": "usd",
    "a$": "aud",
    "c$": "cad",
    "r$": "brl",
    "€": "eur",
    "£": "gbp",
    "¥": "jpy",
    "₹": "inr",
}
_UNIT = rf"\s*(?:{_CURRENCY}|%|(?i-u:kr\.?))\s*"
_EXACT_DIGITS = 15  # a float keeps no more


def are_numbers(values: pl.Series) -> Bools:
    """Which values can be read as a number."""
    return ~np.isnan(np.fmin(*_readings(values)))


def read_numbers(columns: Sequence[pl.Series], style: str) -> list[tuple[pl.Series, Floats]]:
    """The shortest text and the number of each table's values. What is no number keeps its tokens.

    The text ends in the currency, unless that is the commonest one, which a bare number is taken to be in.
    """
    settled = settle([_readings(values) for values in columns], {"point": 0, "comma": 1}.get(style), 0)
    read = []
    for values, numbers, currency in zip(columns, settled, _unusual_currencies(columns), strict=True):
        text = pl.Series(numbers + 0.0).cast(pl.String).str.strip_suffix(".0")  # adding zero turns -0 into 0
        text = text + (" " + currency).fill_null("")
        if len(unread := np.flatnonzero(np.isnan(numbers))):
            text.scatter(unread, tokenise(values.gather(unread)))
        read.append((text, numbers))
    return read


def _unusual_currencies(columns: Sequence[pl.Series]) -> list[pl.Series]:
    found = [values.str.extract(f"({_CURRENCY})").str.to_lowercase().replace(_SYMBOLS) for values in columns]
    usual = pl.concat(found).drop_nulls().mode().min()
    return [currency.set((currency == usual).fill_null(False), None) if usual else currency for currency in found]


def _readings(values: pl.Series) -> tuple[Floats, Floats]:
    """The numbers if the decimal mark is a point, and if it is a comma."""
    values = rewrite(values, "[^0-9.,]", _bare)
    values = values.set(values.str.contains(f"^[-+]?[0-9]{{{_EXACT_DIGITS + 1}}}").fill_null(False), None)
    return _parse(values, ".", ","), _parse(values, ",", ".")


def _bare(values: pl.Series) -> pl.Series:
    values = values.str.normalize("NFKC").str.replace_all(_UNIT, "").str.replace("−", "-").str.replace_all("’", "'")
    return values.str.replace(r"^\((.+)\)$|^([^-]+)-$", "-$1$2")  # as accountants write a loss


def _parse(values: pl.Series, decimal: str, group: str) -> Floats:
    whole = (
        rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
    )
    valid = values.str.contains(
        rf"^[-+]?(?:{whole})(?:[{decimal}][0-9]*(?:[eE][-+]?[0-9]{{1,2}})?|[eE][-+][0-9]{{1,2}})?$"
    )
    plain = values.str.replace_all(f"[{group} ']", "").str.replace(decimal, ".", literal=True)
    return np.where(valid.fill_null(False).to_numpy(), plain.cast(pl.Float64, strict=False).to_numpy(), np.nan)

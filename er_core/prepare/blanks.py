"""Placeholders: values such as `N/A` that stand for a blank."""

from collections.abc import Sequence

import polars as pl

from er_core.core.arrays import Ints

_REPEATED = "|".join(f"(?:{digit}[ .()-]*){{7,}}" for digit in "19")
NEVER_A_VALUE = (
    r"(?i-u:[#<(\[]?(?:n/a|n\.a\.?|unknown|undefined|missing|no data|tbd"
    r"|not (?:available|applicable|known|given|provided|specified))[>)\]]?|x{4,}"
    r"|[#<(\[](?:na|null|none|blank|empty|deleted|removed|redacted)[>)\]]|#(?:value|ref|name|null|num|div/0)[!?])"
    rf"|NULL|null|NONE|None|none|NaN|NaT|\\N|[-–—?.*_/]+|0{{4,}}|[(+]?(?:0[ ./()-]*){{7,}}|\(?(?:{_REPEATED})"
)
_LOWER_CASE, _CAPITALS, _CAPITALISED, _CODE = r"^\p{Ll}\D*$", r"^[^\p{Ll}\d]+$", r"^\p{Lu}\D*$", "^[A-Za-z]{2}$"
# These may also be a name or a country code. Each has the pattern of the values among which it would be one.
AMBIGUOUS = (
    dict.fromkeys(["Null", "Nil", "Nan", "Na"], _CAPITALISED)
    | dict.fromkeys(["NIL", "NAN"], _CAPITALS)
    | dict.fromkeys(["nil", "nan"], _LOWER_CASE)
    | dict.fromkeys(["NA", "na"], _CODE)
)
_MANY = 0.02


def without_placeholders(columns: Sequence[tuple[pl.Series, Ints]]) -> list[pl.Series]:
    """The distinct values of each column of a table, with null for placeholders, given how many rows have each value.

    A word that is a placeholder in one column is one in all, since a table's blanks are written in one way.
    """
    cleaned = [values.set(never_values(values), None) for values, _ in columns]
    words = [word for values, (_, counts) in zip(cleaned, columns, strict=True) for word in _in_use(values, counts)]
    return [values.set(values.is_in(words).fill_null(False), None) for values in cleaned] if words else cleaned


def never_values(values: pl.Series) -> pl.Series:
    """Which values are placeholders in any column."""
    return values.str.contains(f"^(?:{NEVER_A_VALUE})$").fill_null(False)


def _in_use(values: pl.Series, counts: Ints) -> list[str]:
    """The ambiguous words that are placeholders in this column: unlike its other values, or too common for a name."""
    ambiguous = values.is_in(list(AMBIGUOUS))
    if not ambiguous.any():
        return []
    others, many = values.filter(~ambiguous), max(3, _MANY * counts[values.is_not_null().to_numpy()].sum())
    return [
        word
        for word, count in zip(values.filter(ambiguous), counts[ambiguous.arg_true()], strict=True)
        if 2 * others.str.contains(AMBIGUOUS[word]).sum() < max(len(others), 1)
        or (count >= many and AMBIGUOUS[word] != _CODE)
    ]

"""Email addresses, and codes such as tax and account numbers, each spelled one way."""

import polars as pl

from er_core.prepare.text import rewrite, tokenise

_EMAIL = r"^\S+@\S+\.\S+$"
_CODE = r"^[A-Za-z]{0,4}(?:[ ./-]?[A-Za-z]{0,4}[0-9]){6,}[ ./-]?[A-Za-z]{0,2}$"
_MOST = 0.8


def look_like_emails(values: pl.Series) -> bool:
    return bool(values.str.contains(_EMAIL).sum() > _MOST * len(values))


def read_emails(values: pl.Series) -> pl.Series:
    """Their tokens, without a `mailto:` or the `+tag` of a subaddress."""
    return tokenise(rewrite(values, r"[+:]", lambda v: v.str.replace_all(r"(?i)^mailto:|\+[^@\s]*(@)", "$1")))


def look_like_codes(values: pl.Series) -> bool:
    """Whether most have at least six digits, and no words."""
    return bool(values.str.contains(_CODE).sum() > _MOST * len(values))


def read_codes(values: pl.Series) -> pl.Series:
    """One token for each code, however it is grouped. Other text keeps its tokens."""
    return tokenise(rewrite(values, _CODE, lambda codes: codes.str.replace_all("[ ./-]", "")))

"""Values that a database's driver or a frame holds as Python objects, as text."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl


def text_column(name: str, values: Iterable[Any]) -> pl.Series:
    """A column of the values' texts."""
    return pl.Series(name, [None if value is None else as_text(value) for value in values], pl.String)


def as_text(value: Any) -> str:
    """The items of a list are joined by commas, and those of a mapping are written `key: value`."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(as_text(item) for item in value if item is not None)
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(item)}" for key, item in value.items() if item is not None)
    if isinstance(value, bytes | memoryview):
        return value.hex()
    if isinstance(value, Decimal):  # `str` would write a zero with ten decimals as 0E-10
        return format(value, "f")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

"""What a user can say about the columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

TYPES = (
    "text",
    "text:latin",
    "text:phone",
    "text:email",
    "text:code",
    "position",
    "number",
    "number:point",
    "number:comma",
    "date",
    "date:dmy",
    "date:mdy",
)


@dataclass(frozen=True)
class ColumnOptions:
    """Choices that override what is worked out from the values.

    `ignore` names columns that are no evidence. `types` gives a column one of `TYPES`. Each entry of `align` is
    `LEFT=RIGHT`, with `+` between several columns of one table, as in `name=first+last`; `name=` gives it no partner.
    `only` names the columns to match on: all others are left out, but for their partners.
    """

    ignore: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    align: Sequence[str] = ()
    only: Sequence[str] = ()

"""The limit on how many links a record may have, when two tables are linked."""

from typing import Literal

Cardinality = Literal["auto", "one-to-one", "many-to-one", "one-to-many", "many-to-many"]
"""`auto` stands for the limit that the confident links nearly keep already."""


def one_link_each(cardinality: Cardinality) -> tuple[bool, bool]:
    """Whether a left record may have only one link, and whether a right record may."""
    return cardinality.endswith("one"), cardinality.startswith("one")

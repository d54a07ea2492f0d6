"""What a user can say about how a file is to be read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Each option is worked out from the file when it is None. `header` is the row of the column names, from 1.

    A `header` of 0 says that there is none. With a `query`, the source is a database.
    """

    id: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: int | None = None
    query: str | None = None

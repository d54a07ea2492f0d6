"""Set up a connection to PostgreSQL so that every value comes back as text that means the same."""

import json
import re
from typing import Any

from psycopg import Connection, DataError, adapters
from psycopg.adapt import Loader
from psycopg.pq import Format


class _Temporal(Loader):
    """A date, time or interval as Python has it, or else as the server wrote it: `infinity`, `0044-03-15 BC`."""

    def __init__(self, oid: int, context: Any = None) -> None:
        super().__init__(oid, context)
        self._usual = adapters.get_loader(oid, Format.TEXT)(oid, context)  # type: ignore[misc]

    def load(self, data: Any) -> Any:
        text = bytes(data).decode()
        if "year" in text or "mon" in text:  # Python's intervals would take a month for 30 days
            return text
        try:
            return self._usual.load(data)
        except DataError:
            return text


class _Json(Loader):
    """JSON as the server wrote it, unless it is null, a string or an array of strings."""

    def load(self, data: Any) -> Any:
        text = bytes(data).decode(self.connection.info.encoding if self.connection else "utf-8")
        value = text if text.lstrip().startswith("{") else json.loads(text)
        items = value if isinstance(value, list) else [value]
        return value if all(item is None or isinstance(item, str) for item in items) else text


def client_encoding(stated: str | None) -> str:
    """PostgreSQL's name for an encoding. Asking for one makes even a `SQL_ASCII` database give text, and not bytes."""
    return re.sub(r"(?i)^cp", "win", stated or "utf8")


def prepare_connection(connection: Connection[Any]) -> None:
    """Register the loaders above, and ask for the styles of dates and intervals that they can read."""
    for name in ("date", "time", "timetz", "timestamp", "timestamptz", "interval"):
        connection.adapters.register_loader(name, _Temporal)
    for name in ("json", "jsonb"):
        connection.adapters.register_loader(name, _Json)
    connection.execute("set datestyle to iso; set intervalstyle to postgres")

"""The rows of a query. A database's URL holds its password, so it comes from the environment and is never shown."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from er_core.errors import UserError
from er_core.read.grid import Sheet
from er_core.read.limits import check_width
from er_core.read.python_values import text_column

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection

FROM_ENVIRONMENT = "env:"
SQLITE_SIGNATURE = b"SQLite format 3\0"
_BATCH = 50_000  # rows that are Python objects at one time


def read_query(name: str, database: str, query: str, encoding: str | None = None) -> Sheet:
    """The rows of a query on an SQLite file, or on `env:NAME`, the database whose URL is in that variable."""
    from sqlalchemy.exc import SQLAlchemyError

    url = database_url(database)
    try:
        with _read_only(url, encoding) as connection:
            result = connection.exec_driver_sql(query, execution_options={"no_parameters": True})
            names = list(result.keys())
            check_width(name, len(names))
            places = list(map(str, range(len(names))))
            batches = [
                pl.DataFrame(list(map(text_column, places, zip(*rows, strict=True))))
                for rows in result.partitions(_BATCH)
            ]
    except (SQLAlchemyError, ImportError, UnicodeError) as error:
        cause = first_line_of(error, url)
        remedy = "Check the database and the query, which must be one SELECT and runs read-only."
        if "invalid byte sequence" in cause:
            remedy = "Give the --encoding of the database's text, such as cp1252."
        raise UserError(f"{name}: the query could not be run ({cause}). {remedy}") from None
    cells = pl.concat([pl.DataFrame(schema=dict.fromkeys(places, pl.String)), *batches])
    return Sheet.of(name, cells).with_names(names)


def is_database(place: Path) -> bool:
    """Whether this is `env:NAME` or an SQLite file."""
    if not place.is_file():
        return str(place).startswith(FROM_ENVIRONMENT)
    with place.open("rb") as file:
        return file.read(len(SQLITE_SIGNATURE)) == SQLITE_SIGNATURE


@contextmanager
def _read_only(url: "URL", encoding: str | None) -> Iterator["Connection"]:
    """A connection that never commits. SQLite and PostgreSQL are also told to refuse any write."""
    from sqlalchemy import NullPool, create_engine

    backend, arguments = url.get_backend_name(), {}
    if backend == "sqlite":
        url = url.set(database=Path(url.database or "").resolve().as_uri(), query={"mode": "ro", "uri": "true"})
    if backend == "postgresql":
        from er_core.read.postgresql import client_encoding, prepare_connection

        if encoding or "client_encoding" not in url.query:
            arguments["client_encoding"] = client_encoding(encoding)
    with create_engine(url, poolclass=NullPool, connect_args=arguments).connect() as connection:
        driver: Any = connection.connection.driver_connection
        if backend == "sqlite":
            import sqlite3

            # The file is open read-only, but ATTACH and VACUUM INTO would open another for writing.
            driver.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        elif backend == "postgresql":
            # The server declares a cursor only for a single SELECT, so the query cannot end its read-only transaction.
            connection.execution_options(postgresql_readonly=True, stream_results=True)
            prepare_connection(driver)
        yield connection


def database_url(database: str) -> "URL":
    """That of an SQLite file, or the one in the variable of `env:NAME`."""
    from sqlalchemy import URL, make_url
    from sqlalchemy.exc import ArgumentError

    if not database.startswith(FROM_ENVIRONMENT):
        url = URL.create("sqlite", database=database)
    else:
        variable = database.removeprefix(FROM_ENVIRONMENT)
        try:
            url = make_url(os.environ.get(variable, ""))
        except (ArgumentError, ValueError):
            raise UserError(
                f"The environment variable {variable} holds no database URL. "
                "Set it, as in postgresql://user:password@host/database."
            ) from None
        # An `@` in the password ends it early, and the driver's complaint about the host would quote the rest.
        if "@" in (url.host or ""):
            raise UserError(f"The URL in {variable} has an @ in its password. Write that as %40.")
    if url.get_backend_name() == "sqlite":
        return URL.create("sqlite", database=url.database and str(Path(url.database).expanduser()))
    return url.set(drivername="postgresql+psycopg") if url.get_backend_name() in ("postgres", "postgresql") else url


def first_line_of(error: Exception, url: "URL") -> str:
    """What the driver said, without the URL's credentials. Later lines may quote rows."""
    message = str(getattr(error, "orig", error)).strip().partition("\n")[0]
    secrets = {url.password, url.username, *(value for values in url.normalized_query.values() for value in values)}
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, "***")
    return message

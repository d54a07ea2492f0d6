"""The rows of a query. A database's URL holds its password, so it comes from the environment and is never shown."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from er_core.errors import UserError
from er_core.read.grid import Sheet, check_names
from er_core.read.typed import read_typed

if TYPE_CHECKING:
    from sqlalchemy import URL

FROM_ENVIRONMENT = "env:"
_BATCH = 50_000  # rows that are Python objects at one time


def read_query(name: str, database: str, query: str) -> Sheet:
    """`database` is an SQLite file, or `env:NAME` for the URL in that variable. Nothing is ever committed."""
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import SQLAlchemyError

    url = _url(database)
    try:
        with create_engine(url, poolclass=NullPool).connect() as connection:
            connection.execution_options(no_parameters=True, postgresql_readonly=True)
            result = connection.exec_driver_sql(query)
            check_names(name, columns := list(result.keys()))
            batches = [
                pl.DataFrame(list(map(_text, columns, zip(*rows, strict=True)))) for rows in result.partitions(_BATCH)
            ]
    except (SQLAlchemyError, ImportError) as error:
        cause = _without_credentials(str(getattr(error, "orig", error)).strip().partition("\n")[0], url)
        raise UserError(f"{name}: the query could not be run ({cause}). Check the database and the query.") from None
    return read_typed(name, pl.concat([pl.DataFrame(schema=dict.fromkeys(columns, pl.String)), *batches]))


def _url(database: str) -> "URL":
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
        file = Path(url.database or "").expanduser().resolve().as_uri()
        return url.set(database=file, query={"mode": "ro", "uri": "true"})
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


def _text(name: str, values: tuple[Any, ...]) -> pl.Series:
    return pl.Series(name, [None if value is None else _written(value) for value in values], pl.String)


def _written(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(_written(item) for item in value if item is not None)
    if isinstance(value, bytes):
        return value.hex()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _without_credentials(message: str, url: "URL") -> str:
    secrets = {url.password, url.username, *(value for values in url.normalized_query.values() for value in values)}
    for secret in sorted(filter(None, secrets - {"ro", "true"}), key=len, reverse=True):
        message = message.replace(secret, "***")
    return message

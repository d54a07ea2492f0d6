"""Write the entities, the golden table and the changes to PostgreSQL or SQLite, in one transaction.

A table that is there already is brought up to date, row by row, and is not made again. So its views, grants, indexes
and foreign keys stay, and PostgreSQL's readers never wait and never see a part of a result.
"""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa

from er_core.errors import UserError
from er_core.prepare.originals import free_names
from er_core.read.databases import database_url, first_line_of

_MARK = "made_by_er_"  # with the owner, the name of a constraint that only our tables have
_WAIT = 60  # seconds for another program's lock
_BATCH = 100_000  # rows
_NAME_BYTES = 63  # PostgreSQL cuts longer names
_SYSTEM_COLUMNS = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")


@dataclass(frozen=True)
class Destination:
    """`database` is `env:NAME` or an SQLite file. Only tables of the same `owner`, 16 hex digits, are replaced."""

    database: str
    owner: str
    schema: str | None = None
    prefix: str = "er_"


def check_destination(destination: Destination, names: Iterable[str]) -> None:
    """Refuse a database that is out of reach, or that has others' tables under these names. Nothing is written."""
    url = database_url(destination.database)
    if url.get_backend_name() != "sqlite" or Path(url.database or "").exists():
        with _transaction(destination) as connection:
            for name in names:
                _find(connection, destination, name)


@contextmanager
def written_back(
    destination: Destination, tables: Mapping[str, pl.DataFrame], key_widths: Mapping[str, int]
) -> Iterator[None]:
    """Write the tables, and commit them once the block has ended. After any error, the database is as it was.

    `key_widths` says how many of each table's first columns are its primary key.
    """
    with _transaction(destination) as connection:
        found = {name: _find(connection, destination, name) for name in tables}
        for name, rows in tables.items():
            table = _declared(connection, destination, name, rows, key_widths[name])
            if found[name] and _fit_columns(connection, table):
                _bring_up_to_date(connection, table, rows)
            else:
                table.create(connection)
                _load(connection, table, rows)
        if connection.dialect.name == "postgresql":  # so that a deferred foreign key fails now, and not at the commit
            connection.exec_driver_sql("set constraints all immediate")
        yield


@contextmanager
def _transaction(destination: Destination) -> Iterator[sa.Connection]:
    url = database_url(destination.database)
    if (backend := url.get_backend_name()) not in ("postgresql", "sqlite"):
        raise UserError(f"export.database: er writes to PostgreSQL or SQLite, and {destination.database} is {backend}.")
    if backend == "sqlite" and (destination.schema or url.database in (None, "", ":memory:")):
        raise UserError(
            "export.database: SQLite needs a file, and has no schemas. Give a file, and no `database_schema`."
        )
    arguments = {"timeout": _WAIT} if backend == "sqlite" else {"client_encoding": "utf8"}
    try:
        with sa.create_engine(url, poolclass=sa.NullPool, connect_args=arguments).begin() as connection:
            if backend == "sqlite":
                connection.exec_driver_sql("begin immediate")  # the driver would begin only at the first row
            elif connection.scalar(sa.text("show lock_timeout")) == "0":
                connection.exec_driver_sql(f"set local lock_timeout to '{_WAIT}s'")
            yield connection
    except _errors(backend) as error:
        raise UserError(
            f"export.database: nothing was written to {destination.database} ({first_line_of(error, url)}). "
            "Correct that and run again, or set it to `none`."
        ) from None


def _errors(backend: str) -> tuple[type[Exception], ...]:
    """SQLAlchemy wraps the driver's errors, except in COPY, of which it knows nothing."""
    if backend == "sqlite":
        return (sa.exc.SQLAlchemyError,)
    from psycopg import Error

    return sa.exc.SQLAlchemyError, Error


def _schema(connection: sa.Connection, destination: Destination) -> str:
    """It is always named, so that no table of the same name elsewhere on the search path is taken for ours."""
    if connection.dialect.name == "sqlite":
        return "main"
    return destination.schema or connection.scalar(sa.text("select current_schema()")) or "public"


def _find(connection: sa.Connection, destination: Destination, name: str) -> bool:
    """Whether our table is there. Anything else of that name is refused."""
    name, schema = destination.prefix + name, _schema(connection, destination)
    if not sa.inspect(connection).has_table(name, schema):
        return False
    if connection.dialect.name == "sqlite":
        query = "select sql from sqlite_master where type = 'table' and name = :name"
    else:
        query = """select conname from pg_constraint c, pg_class t, pg_namespace s
            where c.conrelid = t.oid and t.relnamespace = s.oid and t.relname = :name and s.nspname = :schema"""
    marks = " ".join(connection.scalars(sa.text(query), {"name": name, "schema": schema}))
    if destination.owner in (owners := re.findall(f"{_MARK}([0-9a-f]{{16}})", marks)):
        return True
    maker = "another project made" if owners else "er did not make"
    take_over = f" For a project to take it over, put {owners[-1]} in its data/database-owner." if owners else ""
    raise UserError(
        f"export.database: {destination.database} has a table or view {name!r} that {maker}, so nothing was written. "
        f"Choose another `export.database_prefix` or `export.database_schema`.{take_over}"
    )


def _declared(
    connection: sa.Connection, destination: Destination, name: str, rows: pl.DataFrame, key_width: int
) -> sa.Table:
    names = rows.columns
    if connection.dialect.name == "postgresql":
        cut = (name if len(name.encode()) <= _NAME_BYTES else _cut(name, _NAME_BYTES - 5) for name in names)
        names = free_names(cut, _SYSTEM_COLUMNS)
        for column in rows:
            if column.dtype == pl.String and column.alias("").str.contains("\0", literal=True).any():
                raise UserError(
                    f"export.database: a value of {column.name!r} has a NUL character, which PostgreSQL cannot "
                    "store, so nothing was written. Remove it from your table."
                )
    columns = [
        sa.Column(
            sa.quoted_name(name, quote=True),
            sa.BigInteger if column.dtype.is_integer() else sa.Text,
            key=f"c{place}",
            primary_key=place < key_width,
            autoincrement=False,
        )
        for place, (name, column) in enumerate(zip(names, rows, strict=True))
    ]
    mark = sa.CheckConstraint("1 = 1", name=_MARK + destination.owner)
    name = sa.quoted_name(destination.prefix + name, quote=True)
    return sa.Table(name, sa.MetaData(), *columns, mark, schema=_schema(connection, destination))


def _cut(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore")


def _fit_columns(connection: sa.Connection, table: sa.Table) -> bool:
    """Add and drop columns to match, and say whether the table is still there: one with another key is dropped."""
    preparer = connection.dialect.identifier_preparer
    alter = f"alter table {preparer.format_table(table)}"
    if connection.dialect.name == "postgresql":  # this keeps other writers out, and no readers
        connection.exec_driver_sql(f"lock table {preparer.format_table(table)} in share row exclusive mode")
    inspector = sa.inspect(connection)
    key = inspector.get_pk_constraint(table.name, table.schema)["constrained_columns"]
    if set(key) != {column.name for column in table.primary_key}:
        table.drop(connection)
        return False
    there = {column["name"]: str(column["type"]) for column in inspector.get_columns(table.name, table.schema)}
    wanted = {column.name: str(column.type) for column in table.columns}
    for name in [name for name in there if there[name] != wanted.get(name)]:
        connection.exec_driver_sql(f"{alter} drop column {preparer.quote_identifier(name)}")
    for name in [name for name in wanted if wanted[name] != there.get(name)]:
        connection.exec_driver_sql(f"{alter} add column {preparer.quote_identifier(name)} {wanted[name]}")
    return True


def _bring_up_to_date(connection: sa.Connection, table: sa.Table, rows: pl.DataFrame) -> None:
    """Delete, update and insert only the rows that differ, by way of a temporary table."""
    if not table.primary_key:
        connection.execute(table.delete())
        _load(connection, table, rows)
        return
    indexed = connection.dialect.name == "sqlite"  # PostgreSQL joins by hashing
    columns = (sa.Column(c.key, c.type, primary_key=c.primary_key and indexed) for c in table.columns)
    new = sa.Table("er_staging", sa.MetaData(), *columns, prefixes=["temporary"])
    new.create(connection)
    _load(connection, new, rows)
    connection.exec_driver_sql(f"analyze {new.name}")
    old: Any = table.alias("kept")
    same_key = [old.c[column.key] == new.c[column.key] for column in table.primary_key]
    connection.execute(sa.delete(old).where(~sa.exists().where(*same_key)))
    values = [column.key for column in table.columns if not column.primary_key]
    differ = sa.tuple_(*old.c[*values, values[0]]).is_distinct_from(sa.tuple_(*new.c[*values, values[0]]))
    connection.execute(sa.update(old).values({key: new.c[key] for key in values}).where(*same_key, differ))
    connection.execute(
        table.insert().from_select(list(table.columns), new.select().where(~sa.exists().where(*same_key)))
    )
    new.drop(connection)


def _load(connection: sa.Connection, table: sa.Table, rows: pl.DataFrame) -> None:
    if connection.dialect.name == "sqlite":
        insert = str(table.insert().compile(connection))
        for batch in rows.iter_slices(_BATCH):
            connection.exec_driver_sql(insert, batch.rows())
        return
    from psycopg.sql import SQL, Identifier

    columns = SQL(", ").join(Identifier(column.name) for column in table.columns)
    target = Identifier(*filter(None, (table.schema, table.name)))
    driver: Any = connection.connection.driver_connection
    with driver.cursor().copy(SQL("copy {} ({}) from stdin (format csv)").format(target, columns)) as copy:
        for batch in rows.iter_slices(_BATCH):
            batch.write_csv(data := io.BytesIO(), include_header=False)
            copy.write(data.getbuffer())

"""Tables that are a pattern of files, or a query on SQLite or a real PostgreSQL."""

import sqlite3
from contextlib import closing

import polars as pl
import pytest

from er_core.errors import UserError
from er_core.read import ReadOptions, read_table

PASSWORD = "s3cret-of-the-night"


def test_a_pattern_is_one_table_whatever_the_order_of_columns(tmp_path):
    (folder := tmp_path / "exports [2026]").mkdir()
    (folder / "a.csv").write_text("id,name\n1,Ann\n")
    (folder / "b.csv").write_text("name;id\nBo;2\n")
    (folder / ".a.csv").write_text("half a fi")
    table = read_table(folder / "*.csv")
    assert (table.ids.to_list(), table.values.rows()) == (["1", "2"], [("Ann",), ("Bo",)])
    (folder / "c.csv").write_text("id,name\n2,Cy\n")
    with pytest.raises(UserError, match=r"rows 2 of b\.csv, 2 of c\.csv: the id '2'"):
        read_table(folder / "*.csv")
    (folder / "c.csv").write_text("id,surname\n3,Cy\n")
    with pytest.raises(UserError, match=r"c\.csv and .*a\.csv differ in the columns 'name', 'surname'"):
        read_table(folder / "*.csv")
    with pytest.raises(UserError, match="No file matches"):
        read_table(folder / "*.xlsx")


def test_a_query_on_sqlite_reads_mixed_types_and_can_write_nothing(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "crm ?#50%.db")) as database:
        database.executescript("create table t (id, x); insert into t values ('007', 2.0), (8, 'a:b'), (9, null);")
    table = read_table(file, ReadOptions(query="select * from t where id not like '%:x'"))
    assert (table.ids.to_list(), table.values["x"].to_list()) == (["007", "8", "9"], ["2", "a:b", None])
    for query, cause in {"drop table t": "readonly", "select * from t where 0": "no rows", None: "--query"}.items():
        with pytest.raises(UserError, match=cause):
            read_table(file, ReadOptions(query=query))
    with pytest.raises(UserError, match="unable to open"):
        read_table(tmp_path / "absent.db", ReadOptions(query="select 1"))
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("query", ["vacuum into 'copy.db'", "attach 'file:new.db?mode=rwc' as n", "select 1; vacuum"])
def test_a_query_on_sqlite_makes_no_file(tmp_path, monkeypatch, query):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect("crm.db")) as database:
        database.execute("create table t (x)")
    with pytest.raises(UserError, match="one SELECT"):
        read_table("crm.db", ReadOptions(query=query))
    assert [file.name for file in tmp_path.iterdir()] == ["crm.db"]


def test_each_run_queries_postgresql_afresh_and_keeps_no_credentials(
    postgres, register, er, tmp_path, monkeypatch, contents
):
    import psycopg

    from er_core.project.folder import Project
    from er_core.project.settings import open_settings
    from er_core.project.tracking.runs import track

    people, project = pl.read_csv(register.table, infer_schema=False), Project(tmp_path / "p")
    monkeypatch.setenv("CRM", postgres)
    with psycopg.connect(postgres, autocommit=True) as database:
        database.execute(f"create table people ({', '.join(f'{name} text' for name in people.columns)})")
        database.cursor().executemany(f"insert into people values ({', '.join(['%s'] * people.width)})", people.rows())
        printed = er("dedupe", "env:CRM", "--query", "select * from people", "-o", project.root)
        er("dedupe", register.table, "-o", tmp_path / "file")
        assert (project["publish"] / "clusters.csv").read_text() == (tmp_path / "file/results/clusters.csv").read_text()
        database.execute("delete from people where id = %s", [people["id"][0]])
    assert f"{len(people) - 1} records" in er("dedupe", "env:CRM", "-o", project.root).out
    track(project, open_settings(project).params)
    written = b"".join(contents(project.root).values()) + "".join(printed).encode()
    assert b"env:CRM" in written
    assert PASSWORD.encode() not in written
    assert b"keeper" not in written


def test_postgresql_types_are_read_as_a_file_would_have_them(postgres, monkeypatch):
    monkeypatch.setenv("CRM", postgres)
    query = "select 1.50 a, date '2020-02-03' b, array['x', 'y'] c, 12345678901234567890 d, '5%' e"
    assert read_table("env:CRM", ReadOptions(query=query)).values.row(0) == (
        ("1.50", "2020-02-03", "x, y", "12345678901234567890", "5%")
    )


def test_postgresql_values_that_python_lacks_are_kept(postgres, monkeypatch):
    monkeypatch.setenv("CRM", postgres)
    values = {
        """'{"a": 1.50, "b": [true, null]}'::jsonb""": '{"a": 1.50, "b": [true, null]}',
        """'["é", "y"]'::json""": "é, y",
        "'12345678901234567890.10'::jsonb": "12345678901234567890.10",
        "0::numeric(20, 10)": "0.0000000000",
        "0.0000001": "0.0000001",
        "date 'infinity'": "infinity",
        "array[timestamptz '-infinity']": "-infinity",
        "date '0044-03-15 BC'": "0044-03-15 BC",
        "timestamp '2020-02-03 04:05'": "2020-02-03 04:05:00",
        "time '24:00'": "24:00:00",
        "interval '1 year 2 months'": "1 year 2 mons",
    }
    assert read_table("env:CRM", ReadOptions(query=f"select {', '.join(values)};")).values.rows() == [
        (*values.values(),)
    ]


def test_a_database_with_no_encoding_is_read_as_utf8_or_as_stated(postgres, monkeypatch):
    import psycopg

    with psycopg.connect(postgres, autocommit=True) as database:
        database.execute("create database old encoding 'SQL_ASCII' locale 'C' template template0")
    monkeypatch.setenv("CRM", postgres.removesuffix("postgres") + "old")
    assert read_table("env:CRM", ReadOptions(query="select 'José' a")).values.item() == "José"
    query = r"select E'Jos\351' a"
    assert read_table("env:CRM", ReadOptions(query=query, encoding="cp1252")).values.item() == "José"
    with pytest.raises(UserError, match="--encoding"):
        read_table("env:CRM", ReadOptions(query=query))


def test_a_query_on_postgresql_can_write_nothing(postgres, monkeypatch):
    import psycopg

    monkeypatch.setenv("CRM", postgres)
    with psycopg.connect(postgres, autocommit=True) as database:
        database.execute("create table kept as select 1 a; create sequence counter")
        database.execute("create function wipe() returns int language sql as 'delete from kept returning a'")
        for query in (
            "select * from kept; commit; delete from kept",
            "select 1; commit; begin read write; delete from kept; commit",
            "delete from kept returning a",
            "with gone as (delete from kept returning a) select * from gone",
            "select wipe()",
            "select set_config('transaction_read_only', 'off', false), wipe()",
            "select nextval('counter')",
            "select * into other from kept",
        ):
            with pytest.raises(UserError, match="one SELECT"):
                read_table("env:CRM", ReadOptions(query=query))
        state = "select count(*), nextval('counter'), to_regclass('other') from kept"
        assert database.execute(state).fetchall() == [(1, 1, None)]


def test_no_message_gives_a_credential_away(postgres, er, tmp_path, monkeypatch):
    cases = [
        (postgres.replace(PASSWORD, PASSWORD + "!"), "select 1", "password authentication failed"),
        (postgres.replace("-of-", "@of-"), "select 1", "%40"),
        (postgres.replace("://", " "), "select 1", "holds no database URL"),
        (postgres, "select * from nowhere", "does not exist"),
        (postgres, "create table x (a text)", "read-only"),
    ]
    for url, query, cause in cases:
        monkeypatch.setenv("CRM", url)
        message = er("dedupe", "env:CRM", "--query", query, "-o", tmp_path / "p", status=2).err
        assert cause in message
        assert not any(secret in message for secret in ("s3cret", "the-night", "keeper"))
    message = er("dedupe", postgres, "--query", "select 1", "-o", tmp_path / "p", status=2).err
    assert "env:NAME" in message
    assert PASSWORD not in message
    assert not (tmp_path / "p").exists()

"""`export.database`, on SQLite and on a real PostgreSQL."""

import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import polars as pl
import psycopg
import pytest

import er_core
from er_core.project.folder import Project
from er_core.project.settings import open_settings
from er_core.publish.write_back import Destination, written_back

OWNER = "0123456789abcdef"


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """Its `name` for the settings, and `sql` to run a statement on a connection of its own."""
    file = tmp_path / "ware house?#%.db"
    url = request.getfixturevalue("warehouse") if request.param == "postgresql" else None

    def sql(statement):
        connection = psycopg.connect(url, autocommit=True) if url else sqlite3.connect(file, isolation_level=None)
        with closing(connection):
            cursor = connection.execute(statement)
            names = [column[0] for column in cursor.description or ()]
            return pl.DataFrame(cursor.fetchall(), names, orient="row", infer_schema_length=None) if names else None

    return SimpleNamespace(name="env:WAREHOUSE" if url else str(file), sql=sql, url=url)


only_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


def write(database, owner=OWNER, **tables):
    frames = {name: pl.DataFrame(table) for name, table in tables.items()}
    with written_back(Destination(database.name, owner), frames, dict.fromkeys(tables, 1)):
        pass


def assert_holds_the_results(database, project):
    for name, file in {"golden": "tables/golden.csv", "entities": "entities.csv", "changes": "changes.csv"}.items():
        found = database.sql(f"select * from er_{name}").drop("version", strict=False).cast(pl.String)
        expected = pl.read_csv(project / "results" / file, infer_schema=False).drop("confidence", strict=False)
        assert set(found.rows()) == set(expected.rows()) and len(found) == len(expected)


def test_every_publish_writes_the_results_and_views_stay(er, shops, database, tmp_path):
    left, project = shutil.copy(shops.left, tmp_path / "left.csv"), tmp_path / "p"
    assert "er_golden" in er("link", left, shops.right, "-o", project, "--database", database.name).out
    assert_holds_the_results(database, project)
    database.sql("create view mine as select g.records, e.id from er_golden g join er_entities e using (entity)")
    before = len(database.sql("select * from mine"))

    pl.read_csv(left, infer_schema=False).head(-20).write_csv(left)
    er("link", left, shops.right, "-o", project)
    assert_holds_the_results(database, project)
    assert len(database.sql("select * from mine")) == before - 20
    assert set(database.sql("select change, version from er_changes").rows()) >= {("gone", 2)}

    er("link", shops.left, shops.right, "-o", project, "--database", "none")
    assert len(database.sql("select * from mine")) == before - 20


def test_a_failed_write_leaves_the_database_the_results_and_the_ids(er, register, database, tmp_path, contents):
    table, project = pl.read_csv(register.table, infer_schema=False), Project(tmp_path / "p")

    def run(frame, status=0):
        frame.write_csv(tmp_path / "t.csv")
        return er("dedupe", tmp_path / "t.csv", "-o", project.root, "--database", database.name, status=status)

    def state():
        tables = [database.sql(f"select * from er_{name}").rows() for name in ("golden", "entities", "changes")]
        return tables, contents(project["publish"]), contents(project["history"]), project["issued"].read_text()

    run(table.head(200))
    database.sql("create unique index once on er_changes (version)")  # the last table to be written then fails
    before = state()
    assert "nothing was written" in run(table.with_columns(more=pl.lit("x")), status=2).err
    assert state() == before
    database.sql("drop index once")
    run(table)
    assert set(database.sql("select version from er_changes")["version"]) == {2}
    assert len(database.sql("select * from er_entities")) == len(table)


def test_only_a_projects_own_tables_are_replaced(er, register, database, tmp_path):
    def run(folder, status=0):
        return er("dedupe", register.table, "-o", tmp_path / folder, "--database", database.name, status=status).err

    for kind in ("table", "view"):
        database.sql(f"create {kind} er_changes as select 1 as kept")
        assert "'er_changes' that er did not make" in run("one", status=2)
        assert database.sql("select * from er_changes").rows() == [(1,)]
        database.sql(f"drop {kind} er_changes")
    run("one")
    owner = (tmp_path / "one/data/database-owner").read_text().strip()
    assert f"put {owner} in" in run("other", status=2)
    with pytest.raises(er_core.UserError, match="another project made"):
        er_core.dedupe(register.table).write_back(database.name)
    (tmp_path / "one").rename(tmp_path / "moved")
    run("moved")


def test_names_and_values_stay_text(database):
    names = ['a"; drop table mine; --', "50% %s %(x)s", ":name ?", "select", "^.*$", "é'\\", "c0", "a.b"]
    values = ["'); drop table mine; --", "007", "", None, "a\n\\.\nb", '"', "\\N", "1e5", "😀\r\n", "%s", "\\."]
    database.sql("create table mine (a text)")
    for shift in (0, 1):
        frame = pl.DataFrame({"entity": range(shift, len(values) + shift)} | dict.fromkeys(names[shift:], values))
        write(database, golden=frame)
        assert database.sql("select * from er_golden order by entity").equals(frame)
    frame = pl.DataFrame({"entity": [1]} | {name: ["x"] for name in names})
    write(database, golden=frame)
    assert set(database.sql("select * from er_golden").columns) == set(frame.columns)
    assert database.sql("select count(*) from mine").item() == 0


def test_a_column_that_a_view_needs_is_not_dropped(database):
    write(database, golden={"entity": [1], "a": ["x"], "b": ["y"]})
    database.sql("create view mine as select b from er_golden")
    with pytest.raises(er_core.UserError, match="nothing was written"):
        write(database, golden={"entity": [2], "a": ["x"]})
    write(database, golden={"entity": [3], "b": ["z"]})
    assert database.sql("select * from mine").item() == "z"


def test_a_table_whose_key_has_another_name_is_made_again(database):
    write(database, golden={"entity": [1], "a": ["x"]})
    write(database, golden={"entity_2": [1], "entity": ["x"]})
    assert database.sql("select * from er_golden").to_dicts() == [{"entity_2": 1, "entity": "x"}]


def test_readers_see_the_old_rows_until_the_commit_and_an_interrupt_keeps_them(database):
    write(database, golden={"entity": [1], "a": ["old"]})
    new = {"golden": pl.DataFrame({"entity": [1, 2], "a": ["new"] * 2})}
    with pytest.raises(KeyboardInterrupt), written_back(Destination(database.name, OWNER), new, {"golden": 1}):
        assert database.sql("select a from er_golden").item() == "old"
        raise KeyboardInterrupt
    assert database.sql("select a from er_golden").item() == "old"


def test_a_second_writer_waits_and_then_gives_up(database, monkeypatch):
    monkeypatch.setattr("er_core.publish.write_back._WAIT", 0.1)
    write(database, golden=(first := pl.DataFrame({"entity": [1], "a": ["x"]})))
    held = written_back(Destination(database.name, OWNER), {"golden": first}, {"golden": 1})
    with held, pytest.raises(er_core.UserError, match="lock"):
        write(database, golden={"entity": [2], "a": ["y"]})
    assert database.sql("select * from er_golden").equals(first)


@only_postgresql
def test_grants_and_foreign_keys_stay_and_unchanged_rows_are_not_touched(database):
    write(database, golden={"entity": [1, 2, 3], "a": ["x", None, "z"]})
    database.sql("grant select on er_golden to public")
    database.sql("create table notes (entity bigint references er_golden on delete cascade)")
    database.sql("insert into notes values (1), (2)")
    before = database.sql("select xmin::text from er_golden where entity = 2").item()
    write(database, golden={"entity": [1, 2, 4], "a": [None, None, "w"]})
    assert database.sql("select * from er_golden order by 1").rows() == [(1, None), (2, None), (4, "w")]
    assert database.sql("select xmin::text from er_golden where entity = 2").item() == before
    assert len(database.sql("select * from notes")) == 2
    assert database.sql("select has_table_privilege('public', 'er_golden', 'select')").item()


@only_postgresql
def test_what_postgresql_cannot_hold_is_renamed_or_refused(database):
    long = "é" * 40
    for _ in range(2):
        write(database, golden={"entity": [1], "xmin": ["a"], long + "1": ["b"], long + "2": ["c"]})
    expected = {"entity": 1, "xmin_2": "a", "é" * 29: "b", "é" * 29 + "_2": "c"}
    assert database.sql("select * from er_golden").to_dicts() == [expected]
    with pytest.raises(er_core.UserError, match="'a' has a NUL"):
        write(database, golden={"entity": [1], "a": ["x\0"]})


@only_postgresql
def test_python_writes_under_a_schema_and_a_prefix(register, database, tmp_path):
    database.sql('create schema "My 5% data"')
    export = {"database": database.name, "database_schema": "My 5% data", "database_prefix": 'a"%s '}
    result = er_core.dedupe(register.table, export=export)
    result.save(tmp_path / "saved")
    result.write_back()
    assert database.sql('select * from "My 5% data"."a""%s golden" order by 1').equals(result.tables["golden"])


@only_postgresql
def test_no_credential_reaches_the_project_a_message_or_mlflow(er, register, database, tmp_path, contents, monkeypatch):
    from er_core.project.tracking.runs import track

    project, dedupe = Project(tmp_path / "p"), ("dedupe", register.table, "-o", tmp_path / "p", "--database")
    said = [*er(*dedupe, "env:WAREHOUSE")]
    run = track(project, open_settings(project).params)
    for given in (database.url, f"env:{database.url}", database.url.partition("://")[2], "user=x password=s3cret"):
        said += er(*dedupe, given, status=2)
        assert "env:NAME" in said[-1]
    for url in (
        database.url.replace("night", "night!"),
        database.url.replace("/postgres?", "/x?"),
        database.url.replace("-of", "@of"),
        "",
    ):
        monkeypatch.setenv("WAREHOUSE", url)
        said += er(*dedupe, "env:WAREHOUSE", status=2)
    with pytest.raises(er_core.UserError) as error:
        er_core.dedupe(register.table, export={"database": {"url": database.url}})
    written = b"".join(contents(project.root).values()) + "".join([*said, str(error.value)]).encode()
    assert b"env:WAREHOUSE" in written
    assert not any(secret in written for secret in (b"s3cret", b"the-night", b"keeper"))

    er("rebuild", project.root, run, "-o", tmp_path / "then")
    assert open_settings(Project(tmp_path / "then")).params.export.database is None


def test_a_file_in_the_project_is_kept_out_of_git_and_of_the_results(er, register, tmp_path):
    dedupe = "dedupe", register.table, "-o", tmp_path / "p", "--format", "none", "--database"
    er(*dedupe, tmp_path / "p/out.db")
    assert "/out.db" in (tmp_path / "p/.gitignore").read_text().splitlines()
    assert (tmp_path / "p/out.db").stat().st_size
    assert "which er rewrites" in er(*dedupe, tmp_path / "p/results/out.db", status=2).err
    before = register.table.read_bytes()
    assert "not a database" in er(*dedupe, register.table, status=2).err
    assert register.table.read_bytes() == before

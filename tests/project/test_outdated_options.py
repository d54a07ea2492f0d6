"""A reading option stays in params.yaml for as long as it suits the table's file, and no longer."""

import sqlite3
from contextlib import closing

import polars as pl
import pytest
import xlsxwriter

from er_core.project.folder import Project
from er_core.project.settings import open_settings

ROWS = [("Анна Ли", "Leeds"), ("Bob Stone", "York"), ("Cy Dunn", "Hull"), ("Di Eng", "Bath"), ("Eve Moss", "Ely")]
CLEAN = "name,town\n" + "".join(f"{name},{town}\n" for name, town in ROWS)
SAVED = {
    "header": ("3", ("From,Ann\nTo,Bo\n" + CLEAN).encode()),
    "separator": (":", CLEAN.replace(",", ":").encode()),
    "encoding": ("cp1251", CLEAN.encode("cp1251")),
}


@pytest.fixture
def dedupe(er, tmp_path):
    """Check that every row came through, and return the stored reading options and the log."""

    def run(path, *options):
        printed = er("dedupe", path, *options, "-o", tmp_path / "p")
        assert pl.read_csv(tmp_path / "p/results/tables/table.csv")[:, 1:3].rows() == ROWS
        return open_settings(Project(tmp_path / "p")).params.tables["table"], printed.err

    return run


@pytest.mark.parametrize("option", SAVED)
def test_an_option_holds_for_a_like_file_and_is_dropped_for_another(dedupe, tmp_path, option):
    value, content = SAVED[option]
    for name in ("jan.csv", "feb.csv"):
        (tmp_path / name).write_bytes(content)
    dedupe(tmp_path / "jan.csv", f"--{option}", value)
    assert str(getattr(dedupe(tmp_path / "feb.csv")[0], option)) == value
    (tmp_path / "feb.csv").write_text(CLEAN, encoding="utf-8")
    stored, log = dedupe(tmp_path / "feb.csv")
    assert getattr(stored, option) is None and f"--{option} {value} was for an earlier file" in log


def test_only_the_option_that_no_longer_suits_is_dropped(dedupe, tmp_path):
    (tmp_path / "jan.csv").write_text("From,Ann\nTo,Bo\n" + CLEAN, encoding="cp1251")
    (tmp_path / "feb.csv").write_text(CLEAN, encoding="cp1251")
    (tmp_path / "mar.csv").write_text(CLEAN.replace("name,town", "person,city"), encoding="utf-8")
    dedupe(tmp_path / "jan.csv", "--header", 3, "--encoding", "cp1251")
    stored, _ = dedupe(tmp_path / "feb.csv")
    assert (stored.header, stored.encoding) == (None, "cp1251")
    assert dedupe(tmp_path / "mar.csv")[0].encoding is None


def test_a_query_and_a_sheet_do_not_outlive_their_files(dedupe, tmp_path):
    with closing(sqlite3.connect(tmp_path / "crm.db")) as database, database:
        database.execute("create table t (name, town)")
        database.executemany("insert into t values (?, ?)", ROWS)
    for title in ("January", "February"):
        with xlsxwriter.Workbook(tmp_path / f"{title}.xlsx") as book:
            pl.read_csv(CLEAN.encode()).write_excel(book, title)
    dedupe(tmp_path / "crm.db", "--query", "select * from t")
    assert dedupe(tmp_path / "January.xlsx", "--sheet", "January")[0].query is None
    assert dedupe(tmp_path / "February.xlsx")[0].sheet is None

from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from er_core.core.labels import checked_labels
from er_core.errors import UserError
from er_core.identity.ledger import advance
from er_core.identity.recogniser import Recogniser
from er_core.project.folder import Project
from er_core.project.label_store import add_labels, import_labels, remove_label, stored_labels
from er_core.read import read_table

TABLES = (read_table(pl.DataFrame({"id": ["007", "1e5", "c"], "name": ["Ann", "Bo", "Cy"]})),)


def labels(*rows):
    return pl.DataFrame(rows, {"left_id": pl.String, "right_id": pl.String, "label": pl.Int8}, orient="row")


def recogniser(project):
    return Recogniser(advance({}, {"table": TABLES[0]}), project["versions"])


def add(project, rows):
    return add_labels(project, recogniser(project), rows).tail(len(rows))


def give(project, *rows):
    import_labels(project, recogniser(project), checked_labels(labels(*rows), TABLES, "file"))
    return stored_labels(project)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_an_imported_label_is_stored_with_its_history(project):
    version = recogniser(project).ledgers["table"].version
    row = give(project, ("007", "1e5", 1)).drop("time", "left_mark", "right_mark").row(0)
    assert row == ("007", "1e5", 1, 1, "imported", version, version, "2")


def test_importing_again_adds_nothing_and_overrules_no_later_answer(project):
    give(project, ("007", "1e5", 1), ("007", "c", None))
    add(project, labels(("1e5", "007", 0)).with_columns(origin=pl.lit("asked")))
    assert give(project, ("007", "1e5", 1), ("c", "007", None))["label"].to_list() == [1, None, 0]
    assert give(project, ("c", "007", 1))["label"].to_list() == [1, None, 0, 1]


def test_a_record_paired_with_itself_is_refused(project):
    with pytest.raises(UserError, match="paired with itself"):
        give(project, ("c", "c", 1))


def test_a_file_that_a_spreadsheet_saved_keeps_its_notes(project):
    project["labels"].parent.mkdir()
    project["labels"].write_text("left_id;right_id;label;note\r\n007;c;Yes;rang her\r\n", encoding="utf-8-sig")
    assert give(project, ("1e5", "c", 0)).select("label", "note").rows() == [(1, "rang her"), (0, None)]


def test_writers_at_once_lose_nothing_and_undo_only_their_own(project):
    mine = add(project, labels(("me", "x", 1)))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: add(project, labels((str(number), "x", 1))), range(12)))
    remove_label(project, mine)
    assert sorted(map(int, stored_labels(project)["left_id"])) == list(range(12))


def test_labels_that_were_just_written_are_what_the_file_says(project):
    give(project, ("007", "1e5", 1))
    add(project, labels(("007", "c", None), ("1e5", "c", 0)).with_columns(round=2, origin=pl.lit("asked")))
    remembered = stored_labels(project)
    project["labels"].write_text(project["labels"].read_text() + "\n")
    assert stored_labels(project) is not remembered and stored_labels(project).equals(remembered)

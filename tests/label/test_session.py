import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import polars as pl
import pytest

from er_core.label.session import Session
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.label_store import add_labels, stored_labels
from er_core.project.settings import open_settings


@pytest.fixture
def project(er, shops, tmp_path):
    er("link", shops.left, shops.right, "-o", tmp_path / "p")
    return Project(tmp_path / "p")


def sit(project):
    session = Session(project, open_settings(project).params)
    session.prepare()
    return closing(session)


def measured(session):
    while (state := session.progress())[1]:
        time.sleep(0.01)
    return state[0]


def test_two_sittings_at_once_lose_nothing(project):
    def answer(label):
        with sit(project) as session:
            for _ in range(15):
                session.answer(session.question(), label)

    with ThreadPoolExecutor() as pool:
        list(pool.map(answer, (0, 1)))
    assert sorted(stored_labels(project)["label"]) == [0] * 15 + [1] * 15


def test_it_says_when_to_stop_in_this_sitting_and_the_next_and_offers_a_slip_first(project, shops):
    truth = set(pl.read_csv(shops.truth, infer_schema=False).rows())
    with sit(project) as session:
        while (question := session.question()) and not measured(session).settled:
            session.answer(question, int(question.ids in truth))
        assert 50 <= len(session) <= 200
    with sit(project) as session:
        assert "stopped helping" in measured(session).describe(linking=True)
        links = pl.read_csv(project["publish"] / "links.csv", infer_schema=False).sort("probability")
        add_labels(
            project,
            Driver(project, open_settings(project).params).recogniser,
            links[-1, :2].with_columns(label=0, round=1),
        )
        first = session.earlier(5)[0]
        assert (session.asked(str(first.key)).ids, first.doubt > 0.9) == (links.row(-1)[:2], True)


def test_a_pair_whose_name_was_edited_is_asked_first_and_only_once(er, tmp_path):
    names = ["Ann Lee", "Anne Lee", "Bob Stone", "Rob Stone", "Eve Moss", "Eva Moss"]
    table, file = pl.DataFrame({"id": list("abcdef"), "name": names}), tmp_path / "a.csv"
    table.write_csv(file)
    er("dedupe", file, "-o", (project := Project(tmp_path / "p")).root)
    with sit(project) as session:
        session.answer(question := session.question(), 1)
    table.with_columns(pl.when(id=question.ids[0]).then(pl.col("name") + " Jr").otherwise("name")).write_csv(file)
    er("dedupe", file, "-o", project.root)
    with sit(project) as session:
        asked = []
        while again := session.question():
            asked.append(set(again.ids))
            session.answer(again, 1)
    assert asked[0] == set(question.ids) not in asked[1:]

import json
from contextlib import closing
from http.client import HTTPConnection

import pytest

from er_core.errors import UserError
from er_core.label.page.page_server import Page


@pytest.fixture
def page(er, shops, tmp_path, host):
    er("link", shops.left, shops.right, "-o", tmp_path)
    return host(tmp_path)


def call(page, path, body=None, **headers):
    with closing(HTTPConnection(*page.server_address)) as connection:
        connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_the_page_is_on_loopback_behind_a_token_and_its_own_name(page, tmp_path, on_disk):
    home = f"/{page.token}/"
    key = json.loads(call(page, home + "question", {"person": "a"})[1])["question"]["key"]
    answer = {"person": "a", "key": key, "label": 1}
    assert page.server_address[0] == "127.0.0.1"
    assert call(page, home)[0] == call(page, home, Host="localhost:8000")[0] == 200
    assert call(page, "/")[0] == call(page, "/answer", answer)[0] == call(page, "/wrong/answer", answer)[0] == 403
    assert call(page, home + "answer", answer, Host="localhost.example.org")[0] == 403
    assert call(page, home + "views.py")[0] == call(page, home + "../views.py")[0] == 404
    for mistake in ({"label": 2}, {"key": "1"}, {"key": 1}, {"person": None}):
        assert call(page, home + "answer", answer | mistake)[0] == 400
    assert on_disk(tmp_path).is_empty()
    with pytest.raises(UserError, match="Choose another"):
        Page(page.session, page.server_port)


def test_an_answer_that_cannot_be_written_is_asked_again(page, tmp_path):
    home = f"/{page.token}/"
    before = call(page, home + "question", {"person": "a"})[1]
    key = json.loads(before)["question"]["key"]
    (tmp_path / "data/.labels.csv.new").mkdir()
    status, reply = call(page, home + "answer", {"person": "a", "key": key, "label": 1})
    assert (status, "not saved" in reply) == (500, True)
    assert key in call(page, home + "question", {"person": "a"})[1]


def test_an_answer_after_the_end_is_refused(page, tmp_path, on_disk):
    home = f"/{page.token}/"
    key = json.loads(call(page, home + "question", {"person": "a"})[1])["question"]["key"]
    call(page, home + "finish", {"person": "a"})
    page.wait()
    status, reply = call(page, home + "answer", {"person": "a", "key": key, "label": 1})
    assert (status, "has ended" in reply, on_disk(tmp_path).is_empty()) == (400, True, True)

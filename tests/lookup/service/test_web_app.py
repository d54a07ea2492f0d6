import json
import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import httpx
import polars as pl
import pytest
from fastapi.testclient import TestClient

import er_core
from er_core.lookup.service.web_app import MOST_BYTES, lookup_app

TOKEN = "a-token-of-some-length"
STRANGER = {"first_name": "Zebulon", "family_name": "Quackenbush", "mail": "zq@example.org"}


@pytest.fixture(scope="module")
def client(customers):
    return TestClient(lookup_app(customers.folder, TOKEN), headers={"Authorization": f"Bearer {TOKEN}"})


def test_it_answers_as_python_does(client, customers):
    records = customers.new[:10].to_dicts()
    found = er_core.open_project(customers.folder).lookup_many(records, limit=2, min_probability=0)
    wanted = json.loads(json.dumps([{"matches": list(map(asdict, matches))} for matches in found]))
    assert client.post("/lookups?limit=2&min_probability=0", json=records).json() == wanted
    [match] = client.post("/lookup", json=(row := customers.known.row(0, named=True))).json()["matches"]
    assert match["entity"] == customers.entity[row["id"]]


def test_only_the_health_check_and_the_description_need_no_token(client):
    for headers in ({"Authorization": ""}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
        assert client.post("/lookup", json=STRANGER, headers=headers).status_code == 401
        assert client.post("/lookups", json=[STRANGER], headers=headers).status_code == 401
        assert client.get("/health", headers=headers).json() == {"status": "ok"}
    for path in ("", "/properties", "/proposals"):
        assert client.get(f"/reconcile/wrong{path}").status_code == 401
    described = client.get("/openapi.json", headers={"Authorization": ""})
    assert "golden" in described.json()["components"]["schemas"]["Match"]["properties"]
    assert described.json()["paths"]["/lookup"]["post"]["security"] and TOKEN not in described.text


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/lookup", "{", 422, "JSON"),
        ("/lookup", "[NaN]", 422, "dictionary"),
        ("/lookup", '{"mail": {"a": 1}}', 422, "mail"),
        ("/lookup", '{"mail": "\\ud800"}', 422, "mail"),
        ("/lookup", '{"shoe size": 9}', 422, "none of the columns"),
        ("/lookup?limit=0", "{}", 422, "limit"),
        ("/lookups", json.dumps([{}] * 1001), 422, "at most 1000"),
        ("/lookup", " " * MOST_BYTES + "{}", 413, "Too Large"),
        ("/lookup", iter([b" " * MOST_BYTES, b"{}"]), 413, "Too Large"),
    ],
    ids=range(9),
)
def test_a_bad_request_is_told_why(client, path, body, status, message):
    response = client.post(path, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == status and message in response.text


def test_it_is_unavailable_until_there_is_a_result(tmp_path, customers):
    client = TestClient(lookup_app(tmp_path, TOKEN), headers={"Authorization": f"Bearer {TOKEN}"})
    assert client.get("/health").status_code == client.post("/lookup", json=STRANGER).status_code == 503
    (tmp_path / "results").symlink_to(customers.folder)
    assert client.get("/health").status_code == client.post("/lookup", json=STRANGER).status_code == 200


def test_sixteen_clients_are_answered_across_a_publish(er, shell, people, tmp_path):
    table, project, published = tmp_path / "people.csv", tmp_path / "project", threading.Event()
    people[:200].write_csv(table)
    er("dedupe", table, "-o", project)
    command = ["er", "lookup", project, "--port", "0"]
    with subprocess.Popen(command, env=shell.variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            [url] = re.findall(r"http://127\.0\.0\.1:\d+/lookup", said := server.stdout.readline())
            token = (project / "state/lookup-token").read_text()
            assert token not in said and not (project / "state/lookup-token").stat().st_mode & 0o077
            started = threading.Barrier(17, timeout=600)

            def ask_until_published(_):
                with httpx.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=600) as own:

                    def ask():
                        return len(own.post(url, json=STRANGER).raise_for_status().json()["matches"])

                    found = [ask()]
                    started.wait()
                    while not published.wait(0.05):
                        found.append(ask())
                    return [*found, ask()]

            with ThreadPoolExecutor(16) as clients:
                answers = clients.map(ask_until_published, range(16))
                try:
                    started.wait()
                    pl.concat([people[:200], pl.DataFrame([STRANGER | {"id": "z"}])], how="diagonal").write_csv(table)
                    er("dedupe", table, "-o", project)
                finally:
                    published.set()
                assert all(found == sorted(found) and (found[0], found[-1]) == (0, 1) for found in answers)
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0

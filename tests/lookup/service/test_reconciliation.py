import json

import polars as pl
import pytest
from fastapi.testclient import TestClient

from er_core.lookup.service import web_app
from er_core.runtime.servers import serving

TOKEN = "a-token-of-some-length"
ENDPOINT = f"/reconcile/{TOKEN}"


@pytest.fixture(scope="module")
def client(customers):
    return TestClient(web_app.lookup_app(customers.folder, TOKEN))


@pytest.fixture(scope="module")
def rows(customers):
    rows = customers.known.drop_nulls(["first_name", "family_name", "born", "mail"]).unique("family_name", keep="none")
    return rows.sort("id")[:20].with_columns(name=pl.format("{} {}", "first_name", "family_name"))


def test_a_client_from_pypi_reconciles_a_column(customers, rows, tmp_path, compiled, monkeypatch):
    from reconciler import reconcile

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    variables, frame = {web_app.TOKEN: TOKEN, web_app.FOLDER: str(customers.folder)}, rows.to_pandas()
    with serving(f"{web_app.__name__}:from_environment", tmp_path / "log", variables) as server:
        server.wait_until_up("/health")
        more = {"born": frame["born"], "mail": frame["mail"]}
        found = reconcile(frame["name"], "entity", 1, more, server.url + ENDPOINT)
    assert list(found["id"]) == [str(customers.entity[id]) for id in rows["id"]] and found["match"].all()


@pytest.mark.parametrize("column", ["name", "mail"])
def test_a_querys_text_may_be_that_of_any_column(client, customers, rows, column):
    queries = json.dumps({id: {"query": text, "limit": 2} for id, text in rows["id", column].rows()})
    found = client.post(ENDPOINT, data={"queries": queries}).json()
    assert found == client.get(ENDPOINT, params={"queries": queries}).json()
    assert sum(own["result"][0]["id"] == str(customers.entity[id]) for id, own in found.items()) >= 18
    assert max(len(own["result"]) for own in found.values()) == 2


def test_a_stranger_has_candidates_but_no_match(client):
    query = {"properties": [{"pid": "first_name", "v": ["Zebulon"]}, {"pid": "region", "v": {"id": "1", "name": "x"}}]}
    found = client.post(ENDPOINT, data={"queries": json.dumps({"q": query, "blank": {"query": ""}})}).json()
    assert not any(each["match"] for each in found["q"]["result"]) and found["blank"] == {"result": []}


def test_the_manifest_leads_to_the_columns_and_their_golden_values(client, customers, rows):
    response = client.get(ENDPOINT, headers={"Origin": "http://127.0.0.1:3333"})
    manifest, entity = response.json(), str(customers.entity[rows["id"][0]])
    assert manifest["versions"] == ["0.2"] and response.headers["Access-Control-Allow-Origin"] == "*"
    suggest, propose = (
        own["service_url"] + own["service_path"]
        for own in (manifest["suggest"]["property"], manifest["extend"]["propose_properties"])
    )
    assert client.get(suggest, params={"prefix": "FAM"}).json()["result"] == [
        {"id": "family_name", "name": "family_name"}
    ]
    properties = client.get(propose, params={"type": "entity"}).json()["properties"]
    found = client.post(ENDPOINT, data={"extend": json.dumps({"ids": [entity, "0", "x"], "properties": properties})})
    golden = pl.read_csv(customers.folder / "tables/golden.csv", infer_schema=False).filter(entity=entity)
    assert found.json()["rows"][entity]["mail"] == [{"str": golden["mail"].item()}]
    assert found.json()["rows"]["0"]["mail"] == found.json()["rows"]["x"]["mail"] == []


@pytest.mark.parametrize(
    ("form", "status"),
    [
        ({"queries": "{"}, 422),
        ({"queries": '{"q": {}}'}, 422),
        ({"queries": '{"q": {"query": "a", "limit": 0}}'}, 422),
        ({"queries": json.dumps({n: {"query": "a"} for n in range(1001)})}, 413),
        ({"extend": '{"ids": ["1"], "properties": [{"id": "shoe size"}]}'}, 422),
    ],
)
def test_a_bad_query_is_refused(client, form, status):
    assert client.post(ENDPOINT, data=form).status_code == status

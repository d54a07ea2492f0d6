import json

import pandas as pd
import pytest

from er_core.errors import UserError

RECORDS = [{"id": str(n), "name": name, "born": f"199{n}-02-03"} for n, name in enumerate(["Ann", "Bo", "Cy", "Di"], 1)]
GRID = [list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]
PAGES = [{"page": n, "next": None, "results": RECORDS[2 * n : 2 * n + 2]} for n in range(2)]
WRITTEN = {
    **{orient: pd.DataFrame(RECORDS).to_json(orient=orient) for orient in ("columns", "index", "split", "records")},
    "table": pd.DataFrame(RECORDS).to_json(orient="table", index=False),
    "lists": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "Salesforce": json.dumps({"totalSize": 4, "done": True, "records": RECORDS}),
    "OData": json.dumps({"d": {"results": RECORDS, "__next": "x"}}, indent=2),
    "HAL": json.dumps({"_embedded": {"people": RECORDS}, "links": [{"rel": "self"}, {"rel": "next"}], "errors": []}),
    "a report": json.dumps({"title": "People", "by": "Jo", "people": RECORDS}),
    "Google Sheets": json.dumps({"range": "A1:C5", "values": GRID}),
    "rows": json.dumps(GRID),
    "a query service": json.dumps({"meta": [{"name": name} for name in GRID[0]], "data": GRID[1:], "rows": 4}),
    "pages in an array": json.dumps(PAGES),
    "pages on lines": "\n".join(map(json.dumps, PAGES)),
    "arrays end to end": json.dumps(RECORDS[:2]) + json.dumps(RECORDS[2:]),
    "jq": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


@pytest.mark.parametrize("layout", WRITTEN)
@pytest.mark.parametrize("name", ["t.json", "export"])
def test_every_layout_gives_the_records(saved, layout, name):
    assert saved(WRITTEN[layout], name).to_dicts() == RECORDS


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
@pytest.mark.parametrize("labels", [["7", "3", "9", "1"], ["w", "x", "y", "z"]])
def test_an_index_that_says_something_is_a_column(saved, orient, labels):
    frame = saved(pd.DataFrame(RECORDS, labels).to_json(orient=orient), "t.json")
    assert (frame["index"].to_list(), frame.drop("index").to_dicts()) == (labels, RECORDS)


def test_bare_values_have_no_header(saved):
    text = pd.DataFrame(RECORDS).to_json(orient="values")
    with pytest.raises(UserError, match="--header 0"):
        saved(text, "t.json")
    assert saved(text, "t.json", header=0).rows() == list(map(tuple, GRID[1:]))


def test_one_of_several_arrays_must_be_chosen(saved):
    text = json.dumps({"people": RECORDS, "shops": [{"name": "Acme"}]})
    with pytest.raises(UserError, match="--sheet one of: people, shops"):
        saved(text, "t.json")
    assert saved(text, "t.json", sheet="shops").rows() == [("Acme",)]


def test_records_keep_their_own_arrays(saved):
    order = {"id": 1, "name": "Ann", "lines": [{"sku": "a"}, {"sku": "b"}]}
    assert saved(json.dumps(order), "t.json").rows() == [("1", "Ann", "a, b")]
    assert saved(json.dumps([order, order]), "t.json").rows() == [("1", "Ann", "a, b")] * 2


def test_a_repeated_key_loses_no_value(saved):
    assert saved('[{"a": 1, "a": 2, "b.c": 3, "b": {"c": 4}}]', "t.json").rows() == [("1", "2", "3", "4")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"totalSize": 0, "records": []}', "is empty"),
        ('{"a": {"x": "p", "y": "q"}, "b": {"x": "r", "y": "s"}}', "not clear which keys are the columns"),
        ('[{"a": 1},]', "comma"),
        ('// people\n[{"a": 1}]', "a comment"),
        (r'[{"a": "\ud83d"}]', "half of a character"),
    ],
)
def test_what_is_unclear_is_refused(saved, text, message):
    with pytest.raises(UserError, match=message):
        saved(text, "t.json")

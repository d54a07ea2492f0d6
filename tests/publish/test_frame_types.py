from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pytest

import er_core

TYPED = pl.DataFrame(
    {
        "id": [1, 2, 3, None],
        "name": ["Ann Lee", "Ann Lee", "Bob Stone", None],
        "born": [date(1980, 2, 3), None, date(1975, 1, 13), None],
        "seen": [None, *[datetime(2024, 3, 1, 9, 30, tzinfo=ZoneInfo("Europe/Paris"))] * 2, None],
        "number": [2**60 + 1, None, 4, None],
        "weight": pl.Series([0.1, 0.1, None, None], dtype=pl.Float32),
        "paid": [Decimal("1.50"), None, Decimal("2.25"), None],
        "active": [True, True, None, None],
        "tier": pl.Series(["gold", None, "tin", None], dtype=pl.Enum(["tin", "gold", "lead"])),
        "tags": [["a", "b"], None, ["c"], None],
    }
)
SAME = pl.DataFrame({"left_id": [1], "right_id": [2], "label": [1]})


@pytest.mark.parametrize(
    "convert",
    [
        pl.DataFrame.clone,
        pl.DataFrame.lazy,
        pl.DataFrame.to_arrow,
        lambda f: f.to_pandas(use_pyarrow_extension_array=True),
    ],
)
def test_the_golden_table_has_the_frames_types(convert):
    tables = er_core.dedupe(convert(TYPED), labels=SAME).tables
    golden = pl.DataFrame(tables["golden"]).sort("name").drop("entity", "records")
    expected = TYPED.with_columns(seen=pl.col("seen").backward_fill())[[0, 2]].drop("id")
    expected = expected if convert is pl.DataFrame.lazy else pl.DataFrame(convert(expected))
    assert golden.rows() == expected.rows()
    assert golden.schema == expected.schema
    assert pl.DataFrame(tables["table"])["id"].to_list() == [1, 2, 3]


def test_pandas_keeps_its_own_types_and_whole_numbers_beside_blanks():
    left = pd.DataFrame({"id": [1, 2], "name": ["Ann Lee", "Bob Stone"], "seen": pd.to_datetime(["2024-03-01", None])})
    left = left.assign(tier=pd.Categorical(["b", "a"], ["b", "a", "c"], ordered=True), age=pd.array([None, 7], "Int8"))
    right = pd.DataFrame({"id": [2**60 + 1], "name": ["Ann Lee"]})
    labels = pl.DataFrame({"left_id": [1, 2], "right_id": [2**60 + 1] * 2, "label": [1, 0]})
    tables = er_core.link(left, right, labels=labels).tables
    for name in ("golden", "lookup"):
        assert tables[name].dtypes[left.columns[1:]].equals(left.dtypes[1:])
    for name in ("lookup", "joined"):
        assert tables[name]["right_id"].dtype == "Int64"
        assert tables[name]["right_id"].tolist() == [2**60 + 1, pd.NA]


def test_values_from_a_file_take_the_frames_types_if_they_all_can(tmp_path):
    left = pl.DataFrame({"id": ["a"], "name": ["Ann Lee"], "born": [date(1980, 2, 3)], "paid": [1.5], "kids": [2]})
    lines = [f'{n},Bob {n},{n}/01/1975,"1.2{n},5",{"many" if n == 20 else 1}' for n in range(13, 29)]
    (tmp_path / "right.csv").write_text("\n".join(["id,name,born,paid,kids", *lines]))
    columns = {"align": ["born=born", "paid=paid", "kids=kids"]}
    golden = er_core.link(left, tmp_path / "right.csv", columns=columns).tables["golden"]
    assert golden.filter(name="Bob 13").select("born", "paid", "kids").rows() == [(date(1975, 1, 13), 1213.5, "1")]

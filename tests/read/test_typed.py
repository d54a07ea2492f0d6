"""The less usual types of Parquet, Arrow and pandas."""

from datetime import datetime, time
from decimal import Decimal
from uuid import UUID

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import er_core
from er_core.read import read_frame

KEY = UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")
INDIA = pa.timestamp("us", "+05:30")
ARROW = {
    "uuid": (pa.array([KEY.bytes], pa.uuid()), str(KEY)),
    "16 bytes": (pa.array([KEY.bytes], pa.binary(16)), str(KEY)),
    "map": (pa.array([[("a", 1), ("b", 2)]], pa.map_(pa.string(), pa.int32())), "a: 1, b: 2"),
    "json": (pa.array(['{"a": 1.50}'], pa.json_()), '{"a": 1.50}'),
    "offset": (pa.array([datetime(2020, 1, 1, 3)], INDIA), "2020-01-01 08:30:00"),
    "nested offset": (pa.array([{"at": datetime(2020, 1, 1, 3)}], pa.struct({"at": INDIA})), "2020-01-01 08:30:00"),
    "wide decimal": (pa.array([Decimal(0)], pa.decimal256(50, 10)), "0.0000000000"),
    "time": (pa.array([time(1, 2, 3, 4)]), "01:02:03.000004"),
    "lists of lists": (pa.array([[[1, 2], [3]]]), "1, 2, 3"),
    "list of structs": (pa.array([[{"kind": "home", "no": None}]]), "kind: home"),
    "infinite date": (pa.array([2**31 - 1], pa.date32()), "infinity"),
    "infinite time": (pa.array([1 - 2**63], pa.timestamp("us")), "-infinity"),
}


@pytest.mark.parametrize("kind", ARROW)
def test_a_type_reads_the_same_from_arrow_parquet_and_pandas(tmp_path, kind):
    array, text = ARROW[kind]
    table = pa.table({"x": pa.concat_arrays([array, array]), "name": ["Ann", None]})
    pq.write_table(table, tmp_path / "t.parquet")
    for source in (table, tmp_path / "t.parquet", table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert read_frame(source).rows() == [(text, "Ann"), (text, None)]


@pytest.mark.parametrize(
    ("times", "unit"),
    [(["1500-01-02", "9999-12-31 01:02:03.000004"], "us"), (["2020-01-01 01:02:03.000000004"], "ns")],
)
def test_sparks_timestamps_keep_their_years_and_digits(tmp_path, times, unit):
    table = pa.table({"at": pa.array(times).cast(pa.timestamp(unit))})
    pq.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_frame(tmp_path / "t.parquet")["at"].to_list() == times


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (pd.period_range("2020-01", periods=1, freq="M"), "2020-01"),
        (pd.cut([1], [0, 5]), "(0, 5]"),
        (pd.to_datetime(["2020-01-01 03:00+05:30"]), "2020-01-01 03:00:00"),
        (pd.arrays.SparseArray([1]), "1"),
        ([["x", "y"]], "x, y"),
        ([Decimal("0E-8")], "0.00000000"),
        ([KEY], str(KEY)),
    ],
)
def test_pandas_types_are_written_plainly(values, text):
    assert read_frame(pd.DataFrame({"x": values})).item() == text


def test_a_period_comes_back_from_parquet(tmp_path):
    pd.DataFrame({"x": pd.period_range("2020-01", periods=1, freq="M")}).to_parquet(tmp_path / "t.parquet")
    assert read_frame(tmp_path / "t.parquet").item() == "2020-01"


@pytest.mark.parametrize("make", [pd.Series, pl.Series, pa.array, lambda values: pa.chunked_array([values])])
def test_a_series_is_a_table_of_one_column(make):
    result = er_core.dedupe(make(["Ann Marie Lee", "Robert Stone", "Carla Diaz", "ANN MARIE LEE"]))
    table = pl.DataFrame(result.tables["table"])
    assert table.columns == ["value", "entity"] and table["entity"].n_unique() == 3


def test_a_series_keeps_its_name_and_a_named_index():
    series = pd.Series(["Ann"], pd.Index(["a"], name="id"), name="who")
    assert read_frame(series).to_dicts() == [{"id": "a", "who": "Ann"}]

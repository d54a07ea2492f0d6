"""Every kind of expectation holds on a table that meets it, and fails on one that does not, though cells are text."""

import json

import numpy as np
import polars as pl
import pytest

from er_core.errors import UserError
from er_core.project.expectations import check_expectations
from er_core.project.folder import Project
from er_core.read import read_table

TABLE = {
    "id": ["1", "2", "3", "4", "5"],
    "age": ["9", "10", "35", "100", None],
    "rest": ["91", "90", "65", "0", None],
    "price": ["2,50 €", "N/A", "10,00 €", "1.200,00 €", "3"],
    "ticket": ["9999998", "9999999", "10000000", "10000001", "10000002"],
    "born": ["31/12/1999", "01/02/2000", "15/03/2000", "02/01/2001", None],
    "seen": [f"2026-01-31 {time}" for time in ("9:00 am", "11:30 am", "12:05 pm", "1:00 pm", "23:00:01")],
    "grade": ["1", "2.0", "A", "1", "true"],
    "fee": ["5", "7", "free", "9", "free"],
    "plan": ["paid", "paid", "trial", "paid", "trial"],
}
OF_AGE = {"type": "comparison", "column": {"name": "age"}, "operator": ">", "parameter": 9}
# Each is a type, its arguments, and the arguments that replace those to make it fail.
CASES = [
    ("values_to_be_between", {"column": "age", "min_value": 9, "max_value": 100}, {"min_value": 9.5}),
    ("values_to_be_between", {"column": "price", "min_value": 2.5, "max_value": 1200}, {"max_value": 1199}),
    ("values_to_be_between", {"column": "born", "min_value": "1999-12-31"}, {"min_value": "2000-01-01"}),
    ("values_to_be_between", {"column": "seen", "max_value": "2026-01-31"}, {"max_value": "2026-01-31T23:00:00"}),
    ("values_to_be_between", {"column": "fee", "min_value": 5, "mostly": 0.6}, {"min_value": 6}),
    ("values_to_be_between", {"column": "fee", "min_value": 5, "mostly": 0.6}, {"mostly": 1}),
    ("values_to_be_between", {"column": "id", "min_value": 1, "max_value": 5}, {"max_value": 4}),
    (
        "values_to_be_between",
        {"column": "fee", "min_value": 5, "row_condition": "plan == 'paid'", "condition_parser": "pandas"},
        {"row_condition": "plan == 'trial'"},
    ),
    (
        "values_to_match_regex",
        {"column": "rest", "regex": "^(90|65|0)$", "row_condition": "age > 9", "condition_parser": "pandas"},
        {"row_condition": "age >= 9"},
    ),
    (
        "values_to_match_regex",
        {"column": "age", "regex": "^..", "row_condition": OF_AGE},
        {"row_condition": OF_AGE | {"parameter": 8}},
    ),
    ("values_to_be_between", {"column": "ticket", "max_value": 1e8}, {"max_value": 9999998, "mostly": 0.25}),
    ("min_to_be_between", {"column": "age", "min_value": 9, "max_value": 9}, {"min_value": 10, "max_value": 10}),
    ("max_to_be_between", {"column": "age", "min_value": 100}, {"min_value": 101}),
    ("max_to_be_between", {"column": "born", "min_value": "2001-01-02"}, {"min_value": "2001-01-03"}),
    ("mean_to_be_between", {"column": "fee", "min_value": 7, "max_value": 7}, {"column": "plan"}),
    ("median_to_be_between", {"column": "age", "min_value": 22.5}, {"min_value": 23}),
    ("sum_to_be_between", {"column": "price", "min_value": 1215.5}, {"min_value": 1216}),
    ("stdev_to_be_between", {"column": "age", "max_value": 43}, {"max_value": 42}),
    (
        "quantile_values_to_be_between",
        {"column": "age", "quantile_ranges": {"quantiles": [1], "value_ranges": [[100, 100]]}},
        {"column": "rest"},
    ),
    ("value_z_scores_to_be_less_than", {"column": "age", "threshold": 2, "double_sided": True}, {"threshold": 1}),
    (
        "kl_divergence_to_be_less_than",
        {"column": "age", "partition_object": {"bins": [0, 20, 200], "weights": [0.5, 0.5]}, "threshold": 0.01},
        {"column": "rest"},
    ),
    ("values_to_be_increasing", {"column": "age"}, {"column": "rest"}),
    ("values_to_be_increasing", {"column": "ticket"}, {"column": "plan"}),
    ("values_to_be_increasing", {"column": "seen", "strictly": True}, {"column": "price"}),
    ("values_to_be_decreasing", {"column": "rest"}, {"column": "born"}),
    ("pair_values_a_to_be_greater_than_b", {"column_A": "ticket", "column_B": "id"}, {"column_A": "id"}),
    ("values_to_be_in_set", {"column": "grade", "value_set": [1, 2, "A", True]}, {"value_set": [1, 2, True]}),
    ("values_to_be_in_set", {"column": "age", "value_set": ["9", "10", "35", "100"]}, {"value_set": ["9"]}),
    ("values_to_not_be_in_set", {"column": "fee", "value_set": [0]}, {"value_set": [7.0]}),
    ("distinct_values_to_be_in_set", {"column": "age", "value_set": [9, 10, 35, 100, 0]}, {"value_set": [9]}),
    ("distinct_values_to_contain_set", {"column": "grade", "value_set": [2]}, {"value_set": [3]}),
    ("distinct_values_to_equal_set", {"column": "plan", "value_set": ["paid", "trial"]}, {"value_set": ["paid"]}),
    ("most_common_value_to_be_in_set", {"column": "grade", "value_set": [1]}, {"value_set": [2]}),
    (
        "pair_values_to_be_in_set",
        {"column_A": "grade", "column_B": "plan", "value_pairs_set": [[1, "paid"], [2, "paid"]], "mostly": 0.6},
        {"mostly": 0.7},
    ),
    ("values_to_be_of_type", {"column": "age", "type_": "int64"}, {"column": "price"}),
    ("values_to_be_of_type", {"column": "price", "type_": "float"}, {"column": "fee"}),
    ("values_to_be_in_type_list", {"column": "born", "type_list": ["datetime64"]}, {"column": "plan"}),
    ("values_to_be_of_type", {"column": "born", "type_": "date"}, {"column": "age"}),
    ("values_to_be_of_type", {"column": "plan", "type_": "str"}, {"type_": "int"}),
    ("value_lengths_to_be_between", {"column": "age", "max_value": 3}, {"max_value": 2}),
    ("values_to_be_unique", {"column": "id"}, {"column": "grade"}),
    ("values_to_not_be_null", {"column": "fee"}, {"column": "age"}),
    ("mean_to_be_between", {"column": "age", "min_value": 0}, {"column": "absent"}),
]


def check(folder, entries, columns=TABLE, **options):
    Project(folder)["expectations"].write_text(json.dumps({"people": entries}))
    check_expectations(Project(folder), {"people": read_table(pl.DataFrame(columns), name="people.csv")}, **options)


@pytest.mark.parametrize(("kind", "arguments", "stricter"), CASES)
def test_an_expectation_is_met_or_missed_as_the_values_are(tmp_path, kind, arguments, stricter):
    entry = {"type": f"expect_column_{kind}", **arguments}
    check(tmp_path, [entry])
    with pytest.raises(UserError, match=f"people.csv: expect_column_{kind}") as error:
        check(tmp_path, [entry | stricter])
    assert ("cannot be checked" in str(error.value)) == (stricter.get("column") == "absent")


def test_a_sum_of_columns(tmp_path):
    entry = {"type": "expect_multicolumn_sum_to_equal", "column_list": ["age", "rest"]}
    check(tmp_path, [entry | {"sum_total": 100}])
    with pytest.raises(UserError, match="not so in 4 of 5 rows"):
        check(tmp_path, [entry | {"sum_total": 99}])


def test_a_value_that_is_no_number_is_counted_and_not_quoted(tmp_path):
    with pytest.raises(UserError, match="not so in 3 of 5 rows; 2 of 5 values cannot be read as numbers") as error:
        check(tmp_path, [{"type": "expect_column_values_to_be_between", "column": "fee", "min_value": 6}])
    assert "free" not in str(error.value)


def test_a_stated_type_settles_what_the_values_leave_open(tmp_path):
    entry = {"type": "expect_column_values_to_be_between", "column": "paid", "min_value": 1000}
    check(tmp_path, [entry], {"paid": ["1.200", "2.500"]}, types={"paid": "number:comma"})
    with pytest.raises(UserError):
        check(tmp_path, [entry], {"paid": ["1.200", "2.500"]})


@pytest.mark.parametrize("seed", range(5))
def test_the_rows_out_of_bounds_are_those_that_arithmetic_finds(tmp_path, seed):
    numbers = np.random.default_rng(seed).normal(0, 10**seed, 200).round(2)
    low, high = np.quantile(numbers, [0.1, 0.8]).tolist()
    entry = {"type": "expect_column_values_to_be_between", "column": "x", "min_value": low, "max_value": high}
    with pytest.raises(UserError, match=f"not so in {np.sum((numbers < low) | (numbers > high))} of 200 rows"):
        check(tmp_path, [entry], {"x": [f"{number:,.2f}" for number in numbers]})

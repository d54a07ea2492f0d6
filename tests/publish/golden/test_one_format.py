from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from er_core.publish.golden.date_formats import one_date_format
from er_core.publish.golden.number_marks import one_number_format

DAYS = [date(1931, 1, 1) + timedelta(int(days)) for days in np.random.default_rng(0).integers(0, 30_000, 200)]


def written(form, days=DAYS):
    return pl.Series(days).dt.to_string(form).to_list()


def rewritten(rewrite, *columns, style="", standard=False):
    found = rewrite([pl.Series(column, dtype=pl.String) for column in columns], style, standard)
    return pl.concat(column.alias("") for column in found).to_list()


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%y", "%-d %b %Y", "%d/%m/%Y %-I:%M %p"])
def test_dates_keep_the_format_that_they_all_have(form):
    column = pl.Series(DAYS).cast(pl.Datetime).dt.offset_by("9h").dt.to_string(form).to_list()
    assert rewritten(one_date_format, column) == column


@pytest.mark.parametrize("form", ["%m/%d/%Y", "%B %-d, %Y", "%Y%m%d", "%d/%m/%y"])
def test_dates_of_two_formats_become_iso(form):
    assert rewritten(one_date_format, written("%d/%m/%Y")[:150], written(form)[150:]) == written("%Y-%m-%d")


def test_a_few_dates_take_the_usual_format_and_what_is_no_date_stays():
    column = [*written("%d/%m/%Y"), "1999-12-31", "31/02/1990", "soon", None]
    assert rewritten(one_date_format, column) == [*written("%d/%m/%Y"), "31/12/1999", "31/02/1990", "soon", None]


def test_a_date_that_could_be_either_way_round_is_not_guessed():
    columns = ["2020-12-25"], ["03/04/2021"]
    assert rewritten(one_date_format, *columns) == ["2020-12-25", "03/04/2021"]
    assert rewritten(one_date_format, *columns, style="mdy") == ["2020-12-25", "2021-03-04"]


def test_what_only_looks_like_dates_is_left_alone():
    for column in (["1:02:15", "10:30:20"], ["3 1 15", "25 2 16"]):
        assert rewritten(one_date_format, column) == column


def test_times_of_day_and_their_zones_are_kept():
    columns = ["2020-12-25T09:30:00.25Z", "2020-12-26T23:00:00+0530"], ["12/27/2020 12:05 AM", "12/28/2020"]
    assert rewritten(one_date_format, *columns) == [
        *("2020-12-25 09:30:00.25+00:00", "2020-12-26 23:00:00+05:30", "2020-12-27 00:05:00", "2020-12-28")
    ]


@pytest.mark.parametrize(
    "column",
    [
        ["1,234.50", "7.00", None],
        ["1.234,5 €", "0,25 €"],
        ["$12", "-$1,200"],
        ["1.10", "007", "1e5"],
        ["15%", "2.5%"],
        ["+1", "+44"],
        ["1999", "(2001)", "2005-", "12."],
    ],
)
def test_numbers_keep_the_format_that_they_all_have(column):
    assert rewritten(one_number_format, column) == column


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (["$1,234.50", "($7.25)"], ["1.234,50", "0,5"], ["1234.50", "-7.25", "1234.50", "0.5"]),
        (["$1,000.5", "€3"], ["12"], ["1000.5 $", "3 €", "12"]),
        (["15 %"], ["0.15", "n/a"], ["15%", "0.15", "n/a"]),
        (["2005.0", "1999.0"], ["2005"], ["2005", "1999", "2005"]),
        (["123,456,789,012.125"], ["7,5"], ["123456789012.125", "7.5"]),
    ],
)
def test_numbers_of_two_formats_become_plain_with_no_digit_or_unit_lost(left, right, expected):
    assert rewritten(one_number_format, left, right) == expected


def test_a_few_numbers_take_the_usual_format():
    column = [f"{n},50 €" for n in range(30)]
    assert rewritten(one_number_format, column, ["12.75"]) == [*column, "12,75 €"]


def test_the_golden_table_has_one_format_in_columns_that_are_evidence_and_those_that_are_not(merge):
    left = {"is": [1, 2], "born": ["25/12/1980", "13/01/1975"], "paid": ["1.234,50", "7,25"]}
    right = {"is": [3, 4], "born": ["12/26/1990", "01/02/1985"], "paid": ["2,000.75", "8.5"]}
    names = [{"name": ["Ann Lee", "Bob Stone"]}, {"name": ["Cy Young", "Di Dunn"]}]
    for columns in ({"align": ["born=born", "paid=paid"]}, {"ignore": ["born", "paid"]}):
        made = merge(left | names[0], right | names[1], columns=columns).table
        assert made["born"].to_list() == ["1980-12-25", "1975-01-13", "1990-12-26", "1985-01-02"]
        assert made["paid"].to_list() == ["1234.50", "7.25", "2000.75", "8.5"]

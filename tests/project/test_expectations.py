import logging

import polars as pl
import pytest

from er_core.errors import UserError
from er_core.project.expectations import check_expectations, draft_expectations
from er_core.project.folder import Project
from er_core.project.status import health
from er_core.read import read_table

ODD = 'na"me: \x7f😀'


def tables(columns):
    return {"table": read_table(pl.DataFrame(columns), name="people.csv")}


GOOD = tables({ODD: list("abcd"), "town": list("wxyz")})


@pytest.fixture
def project(tmp_path):
    draft_expectations(Project(tmp_path), GOOD, redraft=False)
    return Project(tmp_path)


def test_the_draft_passes_its_own_table_and_names_all_that_a_worse_one_fails(project, capfd):
    check_expectations(project, GOOD)
    with pytest.raises(UserError) as error:
        check_expectations(project, tables({"other": list("abcd"), "town": ["w", None, None, None]}))
    assert "people.csv: expect_table_columns_to_match_set" in str(error.value)
    assert "column='town', mostly=0.5): not so in 3 of 4 rows" in str(error.value)
    assert capfd.readouterr() == ("", "")


def test_a_draft_follows_the_tables_until_it_is_edited(project):
    draft_expectations(project, tables({"city": ["a"]}), redraft=True)
    edited = project["expectations"].read_text() + "  - {type: expect_table_row_count_to_equal, value: 9}\n"
    project["expectations"].write_text(edited)
    draft_expectations(project, GOOD, redraft=True)
    assert project["expectations"].read_text() == edited
    with pytest.raises(
        UserError, match=r":\n  people.csv: expect_table_row_count_to_equal\(value=9\): found 1\nCorrect"
    ):
        check_expectations(project, tables({"city": ["a"]}))


@pytest.mark.parametrize(
    "text",
    [
        *("table: [{type: expect_wonders}]", "table: [{type: expect_column_to_exist}]", "table: [3]", "left: []"),
        "table: [{type: expect_column_to_exist, column: town, severity: mild}]",
        "table: [{type: expect_column_values_to_match_like_pattern, column: town, like_pattern: a%}]",
        "table: [{type: expect_column_mean_to_be_between, column: [town], min_value: 1}]",
    ],
)
def test_a_mistake_in_the_suite_is_the_users(project, text):
    project["expectations"].write_text(text)
    with pytest.raises(UserError, match=r"expectations\.yaml"):
        check_expectations(project, GOOD)


def test_a_failure_quotes_no_value_of_a_cell(project, capfd, caplog):
    entries = [
        "distinct_values_to_be_in_set, value_set: [a]",
        "distinct_values_to_equal_set, value_set: [a]",
        "most_common_value_to_be_in_set, value_set: [a]",
        "values_to_not_be_in_set, value_set: [secret]",
        "values_to_be_between, max_value: 3",
        "max_to_be_between, max_value: '2001-01-01'",
        "mean_to_be_between, max_value: 3",
        "values_to_match_strftime_format, strftime_format: '%Y'",
    ]
    suite = ", ".join(f"{{column: name, type: expect_column_{entry}}}" for entry in entries)
    project["expectations"].write_text(f"table: [{suite}]")
    with pytest.raises(UserError) as error:
        check_expectations(project, tables({"name": ["secret", "secret too"]}))
    assert str(error.value).count("column='name'") == len(entries)
    assert "secret" not in "".join([str(error.value), *capfd.readouterr(), caplog.text])


def test_only_a_critical_expectation_stops_a_run_and_status_repeats_the_warnings(project, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("er_core"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("er_core"), "propagate", False)
    caplog.set_level(logging.INFO, "er_core")
    entry = "{{type: expect_table_row_count_to_equal, value: {}, severity: {}}}".format
    project["expectations"].write_text(f"table: [{entry(1, 'warning')}, {entry(2, 'info')}, {entry(4, 'critical')}]")
    check_expectations(project, GOOD)
    warning = "Warning: people.csv: expect_table_row_count_to_equal(value=1): found 4"
    assert caplog.messages[-2:] == [warning.replace("Warning", "Note").replace("=1", "=2"), warning]
    assert health(project) == (True, ["There has been no `er run` yet.", warning])
    project["expectations"].write_text(f"table: [{entry(1, 'warning')}, {entry(3, 'critical')}]")
    with pytest.raises(UserError, match="value=3") as error:
        check_expectations(project, GOOD)
    assert "value=1" not in str(error.value)


def test_two_entries_that_are_the_same_are_no_mistake(project):
    project["expectations"].write_text("table: [&a {type: expect_column_to_exist, column: town}, *a]")
    check_expectations(project, GOOD)
    with pytest.raises(UserError, match="expect_column_to_exist"):
        check_expectations(project, tables({"city": ["a"]}))

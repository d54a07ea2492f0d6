import polars as pl
import pytest

from er_core.prepare import ColumnOptions, prepare
from er_core.prepare.as_written import as_written
from er_core.read import read_table


@pytest.mark.parametrize("blank", [None, " ", "N/A", "unknown", "NA"])
def test_a_placeholder_is_blank_in_a_whole_field_and_in_a_part_of_one(blank):
    left = {"name": ["Ann Lee", "Bo O'Neil", "Cy Diaz"], "town": ["St. Ives", blank, "Leeds"]}
    right = {"first": ["Ann", blank, "Cy"], "last": ["LEE", "O'Neil", blank], "town": ["St Ives", "York", "Leeds"]}
    tables = [read_table(pl.DataFrame(each).with_row_index("id")) for each in (left, right)]
    records = prepare(tables, ColumnOptions(align=["name=first+last", "town=town"]))
    assert {frozenset(row) for row in as_written(records, tables).rows()} == {
        frozenset(row)
        for row in [
            *(("Ann Lee", "St. Ives"), ("Bo O'Neil", None), ("Cy Diaz", "Leeds")),
            *(("Ann LEE", "St Ives"), ("O'Neil", "York"), ("Cy", "Leeds")),
        ]
    }

import numpy as np
import polars as pl
import pytest

from er_core.prepare import prepare
from er_core.prepare.normaliser import Normaliser
from er_core.prepare.originals import Originals
from er_core.read.tables import read_table
from er_core.synthetic import generate


def read_alone(normaliser, row, table=0):
    return normaliser.read({name: pl.Series([value], dtype=pl.String) for name, value in row.items()}, table, 1)


@pytest.mark.parametrize("domain", ["people", "products", "payments", "places"])
def test_a_row_alone_is_read_as_it_was_in_its_table(domain):
    tables = generate(domain, 400, shape="full").tables
    records = prepare(tables)
    originals, normaliser = Originals(records, tables), Normaliser.of(records.schema.fields, tables, ())
    for row in range(0, len(records.rows), 16):
        read, record = (
            read_alone(normaliser, originals.as_given(row), originals.table_of[row]),
            records.record_of_row[row],
        )
        assert tuple(field.text.item() for field in read) == records.text.row(record)
        np.testing.assert_array_equal([field.numbers.item() for field in read], records.numbers[record])


@pytest.mark.parametrize(
    ("column", "value", "text"),
    [
        (["25/03/2001", "14/07/1999"], "01/02/2003", "2003 02 01"),
        (["03/25/2001", "07/14/1999"], "01/02/2003", "2003 01 02"),
        (["2001-03-25", "1999-07-14"], "2003-02-01 09:30", "2003 02 01"),
        (["2001-03-25 10:15", "1999-07-14 08:05"], "2003-02-01 09:30", "2003 02 01 093000"),
        (["2001-03-25", "1900-01-01"], "1900-01-01", None),
        (["2001-03-25", "1999-07-14"], "1970-01-01", "1970 01 01"),
        (["1.250,50", "17,25"], "1.250", "1250"),
        (["1,250.50", "17.25"], "1.250", "1.25"),
        (["$12.50", "$17.25"], "€5.50", "5.5 eur"),
        (["$12.50", "$17.25"], "$5.50", "5.5"),
        (["Ann", "Bob"], "Nan", "nan"),
        (["Ann", "Bob"], "nan", None),
        (["Ann", "Bob"], " N/A ", None),
        (["Ann", "Bob"], "  ", None),
    ],
)
def test_the_column_settles_how_one_value_is_read(column, value, text):
    table = read_table(pl.DataFrame({"value": column * 3}))
    [read] = read_alone(Normaliser.of(prepare([table]).schema.fields, [table], ()), {"value": value})
    assert read.text.item() == text

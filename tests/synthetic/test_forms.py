from datetime import date

import polars as pl
import pytest

from er_core.synthetic.forms import written

FACTS = pl.DataFrame(
    {
        "first": "William",
        "middle": pl.Series([None], dtype=pl.String),
        "last": "Núñez",
        "born": date(1980, 2, 3),
        "phone": "2075550123",
        "price": 12.5,
        "authors": "Ada Byron, Alan Turing",
    }
)


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("{last:upper}, {first:initial}.", "NÚÑEZ, W."),
        ("{first:nickname}.{last:slug}", "Bill.nunez"),
        ("{born:%d/%m/%y} ({phone:###) ###-####}", "03/02/80 (207) 555-0123"),
        ("${price:2}", "$12.50"),
        ("{authors:initials}; {authors:inverted}", "A. Byron, A. Turing; Byron A, Turing A"),
        ("{first} ({middle}) {last}", "William Núñez"),
        ("{middle}, {last}", "Núñez"),
        ("{middle} min", ""),
    ],
)
def test_a_form_writes_facts_and_leaves_no_trace_of_blank_ones(form, text):
    assert FACTS.select(written(form)).item() == text

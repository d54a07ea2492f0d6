import numpy as np
import polars as pl
import pytest

import er_core
from er_core.prepare import prepare
from er_core.read import read_table

RANDOM = np.random.default_rng(0)
NAMES = ["".join(letters) for letters in RANDOM.choice(list("abcdefghijklmnopqrstuvwxyz"), (40, 8))]
PRICES = RANDOM.uniform(10, 99, 40).round(2)


def left_out(*frames):
    return prepare([read_table(pl.DataFrame(frame)) for frame in frames]).schema.keys


def test_a_key_that_both_tables_share_links_them():
    left = pl.DataFrame({"id": range(40), "sku": range(1000, 1040), "name": NAMES})
    right = pl.DataFrame({"id": range(40), "item": range(1039, 999, -1), "price": PRICES})
    links = er_core.link(left, right).links
    assert sorted((int(a), int(b)) for a, b, _ in links.rows()) == [(n, 39 - n) for n in range(40)]


@pytest.mark.parametrize("name", ["n", "sku"])
@pytest.mark.parametrize("start", [0, 1])
def test_row_numbers_are_no_evidence_even_where_both_files_are_in_one_order(name, start):
    numbered = {name: range(start, start + 40)}
    assert left_out(numbered | {"name": NAMES}, numbered | {"name": NAMES}) == ((name,), (name,))
    assert left_out(numbered | {"name": NAMES}, numbered | {"price": PRICES}) == ((name,), (name,))


def test_row_numbers_with_gaps_link_nothing_by_themselves():
    left, right = ({"serial": [n for n in range(1, 42) if n != gap]} for gap in (7, 20))
    assert left_out(left | {"name": NAMES}, right | {"price": PRICES}) == (("serial",), ("serial",))


def test_the_aligned_columns_say_whether_equal_keys_are_chance():
    left = {"no": range(1000, 1040), "name": sorted(NAMES)}
    assert left_out(left, left | {"name": [name[:-1] for name in sorted(NAMES)]}) == ((), ())
    assert left_out(left, left | {"name": NAMES}) == (("no",), ("no",))
    assert left_out(left, left | {"name": [*sorted(NAMES)[1:], "last"]}) == (("no",), ("no",))


def test_a_key_is_shared_with_a_column_that_refers_to_it():
    picked = [3, 3, 8, 11, 11, 20, 27, 31, 31, 39]
    orders = {"customer": [n + 1 for n in picked], "who": [NAMES[n] for n in picked]}
    assert left_out({"no": range(1, 41), "name": NAMES}, orders) == ((), ())
    quantities = {"quantity": orders["customer"], "who": NAMES[:10]}
    assert left_out({"no": range(1, 41), "name": NAMES}, quantities) == (("no",), ())


def test_a_running_number_may_start_with_what_looks_like_a_placeholder():
    assert left_out({"n": [f"{n:04}" for n in range(40)], "name": NAMES}) == (("n",),)


def test_names_under_the_heading_of_an_unnamed_index_are_no_row_key():
    assert left_out({"column 1": NAMES, "column 2": PRICES}) == ((),)
    assert left_out({"column 1": [n * n for n in range(40)], "name": NAMES}) == (("column 1",),)


def test_a_run_names_the_row_keys_and_the_columns_with_no_partner(er, tmp_path):
    pl.DataFrame({"n": range(40), "name": NAMES, "price": PRICES}).write_csv(tmp_path / "a.csv")
    pl.DataFrame({"line": range(40), "name": NAMES}).write_csv(tmp_path / "b.csv")
    printed = er("link", tmp_path / "a.csv", tmp_path / "b.csv", "-o", tmp_path / "p").out
    assert "No partner in the other table: price in a.csv." in printed
    assert "Left out as row keys: n in a.csv; line in b.csv." in printed

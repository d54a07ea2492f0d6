"""The names and order of columns, and the way in which blanks are written, change no result."""

import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import er_core
from er_core.prepare import prepare
from er_core.synthetic import Dedupe, generate

PLACEHOLDERS = ["N/A", "-", "NULL", "unknown", "#N/A", " ", "?", "(blank)"]


def tables_of(seed):
    """One table or two, with blanks, and with a few rows twice."""
    domain = ["people", "companies", "products"][seed % 3]
    task = generate(domain, 120, seed=seed, **{"regime": Dedupe(0.3)} if seed % 2 else {})
    draw, tables = np.random.default_rng(seed), []
    for table in task.tables:
        values = pl.DataFrame(column.set(pl.Series(draw.random(len(column)) < 0.1), None) for column in table.values)
        values = pl.concat([values, values.head(10)])
        tables.append(replace(table, values=values, ids=pl.Series("id", range(len(values))).cast(pl.String)))
    return tables


def disguised(table, seed, placeholders):
    draw = random.Random(seed)
    columns = draw.sample(table.values.get_columns(), table.values.width)
    filled = (
        pl.Series(f"c{n}", [cell or draw.choice(placeholders) for cell in c], pl.String) for n, c in enumerate(columns)
    )
    return replace(table, values=pl.DataFrame(filled))


def versions(seed, placeholders=PLACEHOLDERS):
    tables = tables_of(seed)
    return [
        [disguised(table, f"{seed} {side} {blanks}", blanks) for side, table in enumerate(tables)]
        for blanks in ([None], placeholders)
    ]


@pytest.mark.parametrize(("seed", "placeholders"), [*enumerate([PLACEHOLDERS] * 6 + [["nan"], ["NA"], ["Null"]] * 2)])
def test_the_records_are_the_same(seed, placeholders):
    one, other = map(prepare, versions(seed, placeholders))
    assert one.text.rows() == other.text.rows()
    assert one.content.equals(other.content)
    assert one.rows.drop("hash").equals(other.rows.drop("hash"))
    np.testing.assert_array_equal(one.numbers, other.numbers)


@pytest.mark.parametrize("seed", range(4))
def test_the_links_and_clusters_are_the_same(seed):
    def result(tables):
        frames = [table.values.with_columns(id=table.ids) for table in tables]
        return er_core.link(*frames).links if len(frames) == 2 else er_core.dedupe(*frames).clusters

    one, other = map(result, versions(seed))
    assert len(one) and one.equals(other)


def test_a_stock_date_is_a_blank_like_any_other():
    frame = pl.DataFrame({"name": ["Ann", "Ann", "Bo"], "born": [None, "9999-12-31", "1980-05-17"]})
    [table] = tables_of(1)
    assert len(prepare([replace(table, values=frame, ids=pl.Series(list("abc")))])) == 2


def test_columns_with_the_same_values_are_ordered_by_the_rows_that_have_them():
    [table], draw = tables_of(1), np.random.default_rng(0)
    answers = {name: draw.permutation(["yes", "no"] * len(table.ids))[: len(table.ids)] for name in "abcdef"}
    table = replace(table, values=table.values.with_columns(**answers))
    one, other = (prepare([disguised(table, seed, [None])]) for seed in range(2))
    assert one.text.rows() == other.text.rows()

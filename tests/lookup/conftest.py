from types import SimpleNamespace

import polars as pl
import pytest

import er_core
from er_core.synthetic import Dedupe, generate


@pytest.fixture(scope="session")
def people():
    """A table with duplicates, in an order that says nothing."""
    [table] = generate("people", 2000, regime=Dedupe(0.5), shape="full").tables
    return table.values.with_columns(id=table.ids).sample(fraction=1, shuffle=True, seed=0)


@pytest.fixture(scope="session")
def customers(people, tmp_path_factory):
    """The `folder` of a result of the `known` rows, with the `entity` of each by id, and the rows that are `new`."""
    new, known, folder = people[:100], people[100:], tmp_path_factory.mktemp("customers")
    er_core.dedupe(known).save(folder)
    entity = dict(pl.read_csv(folder / "clusters.csv", schema_overrides={"id": pl.String})["id", "cluster"].rows())
    return SimpleNamespace(folder=folder, known=known, new=new, entity=entity)


@pytest.fixture
def opened(tmp_path_factory):
    """Save a result, and open it."""

    def open_result(result):
        result.save(folder := tmp_path_factory.mktemp("result"))
        return er_core.open_project(folder)

    return open_result

from dataclasses import replace

import polars as pl
import pytest

from er_core.errors import UserError
from er_core.read.tasks import load_task, save_task
from er_core.synthetic import Dedupe, Link, generate, write_sample


@pytest.mark.parametrize("regime", [Link(), Link(overlap=0), Dedupe()], ids=str)
def test_a_saved_task_loads_as_it_was(regime, tmp_path):
    task = generate("products", 200, regime=regime)
    save_task(task, tmp_path / "shop")
    loaded = load_task(tmp_path / "shop")
    assert (loaded.name, loaded.family) == ("shop", "generated")
    assert loaded.truth.equals(task.truth)
    for before, after in zip(task.tables, loaded.tables, strict=True):
        assert after.ids.to_list() == before.ids.to_list()
        assert after.values.equals(before.values)


def test_a_task_may_have_splits_and_no_truth(tmp_path):
    labels = pl.DataFrame({"left_id": ["0", "1"], "right_id": ["1", "1"], "label": [1, 0]})
    save_task(replace(generate("films", 20), truth=None, splits={"test": labels}), tmp_path)
    loaded = load_task(tmp_path)
    assert loaded.truth is None
    assert list(loaded.splits) == ["test"]
    assert loaded.splits["test"].rows() == labels.rows()


@pytest.mark.parametrize(("name", "family"), [("dirty_dblp_acm", "dblp"), ("mine", "mine")])
def test_without_a_family_file_the_name_gives_the_family(name, family, tmp_path):
    save_task(generate("films", 20), tmp_path / name)
    (tmp_path / name / "family.txt").unlink()
    assert load_task(tmp_path / name).family == family


def test_a_folder_without_tables_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"tableA\.csv"):
        load_task(tmp_path)


def test_the_sample_is_two_unlike_tables_and_always_the_same(tmp_path):
    for folder in ("a", "b"):
        write_sample(tmp_path / folder)
    assert all(file.read_bytes() == (tmp_path / "b" / file.name).read_bytes() for file in (tmp_path / "a").iterdir())
    task = load_task(tmp_path / "a")
    crm, billing = task.tables
    assert (len(crm.ids), len(billing.ids), task.truth.height) == (1200, 1500, 900)
    assert not set(crm.values.columns) & set(billing.values.columns)

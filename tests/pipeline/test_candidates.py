import polars as pl
import pytest

from er_core.evaluate.metrics import quality
from er_core.read import read_frame
from er_core.read.tasks import save_task
from er_core.synthetic import Dedupe, Link, generate


@pytest.fixture(autouse=True)
def every_table_is_large(monkeypatch):
    monkeypatch.setattr("er_core.pipeline.stages.blocking.LARGE", 0)


@pytest.mark.parametrize("regime", [Dedupe(0.4), Link()], ids=str)
def test_a_saved_model_searches_only_for_what_changed_and_agrees_with_a_full_run(er, tmp_path, regime):
    save_task(task := generate("people", 6000, seed=9300, regime=regime), tmp_path)
    files = sorted(tmp_path.glob("table*.csv"))
    command, result = ("link", "links.csv") if task.linking else ("dedupe", "clusters.csv")
    whole = read_frame(files[-1])
    whole[60:].write_csv(files[-1])
    er(command, *files, "-o", tmp_path / "nightly")
    model = (tmp_path / "nightly" / "results" / "model").rename(tmp_path / "model")
    first = pl.nth(1)
    whole[:-10].with_columns(
        pl.when(pl.int_range(pl.len()).is_between(100, 109)).then(first + "x").otherwise(first)
    ).reverse().write_csv(files[-1])

    said = er(command, *files, "-o", tmp_path / "nightly", "--model", model).err
    assert 50 < int(said.partition(" new or edited")[0].split()[-1]) <= 70
    assert "new or edited" not in er(command, *files, "-o", tmp_path / "full", "--model", model).err
    quick, full = (read_frame(tmp_path / name / "results" / result) for name in ("nightly", "full"))
    assert quality(quick, full.rename({"cluster": "entity"}, strict=False))["f1"] > 0.995

    whole[len(whole) // 3 :].write_csv(files[-1])
    assert "new or edited" not in er(command, *files, "-o", tmp_path / "nightly", "--model", model).err

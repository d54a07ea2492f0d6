import polars as pl

from er_core.match.similarity import load_prior
from er_core.research.bench import labelling
from er_core.synthetic import generate


def test_each_promise_is_measured_against_the_truth(tmp_path, monkeypatch):
    for name, value in {"AUDITED_AT": (0,), "SAMPLES": 4, "HELD_AT": 30, "MOST_LABELS": 40}.items():
        monkeypatch.setattr(labelling, name, value)
    task = generate("people", 400, damage=0.4, shape="short")
    table = labelling.measure_labelling([task], lambda _: load_prior(), 1, tmp_path / "rows.csv")
    row = pl.read_csv(tmp_path / "rows.csv").row(0, named=True)
    assert (row["stopped_at"], row["f1_at_stop"]) == (40, row["f1_at_end"])
    assert row["precision_held"] > 0.5 > row["precision_width"] > 0
    assert f"| {100 * row['held_precision']:.1f} |" in table

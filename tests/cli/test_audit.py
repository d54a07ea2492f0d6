import io
import json
import re

import polars as pl


def text(file):
    return pl.read_csv(file, infer_schema=False)


def metrics(project):
    return json.loads((project / "results/metrics.json").read_text())


def answer(file, truth):
    true = set(text(truth).rows())
    text(file).with_columns(label=pl.Series([ids in true for ids in text(file)[:, :2].rows()])).write_csv(file)


def test_an_audit_gives_intervals_from_its_own_sample_alone(er, shops, tmp_path, monkeypatch):
    er("link", shops.left, shops.right, "-o", project := tmp_path / "p", "--truth", shops.truth)
    true = metrics(project)
    er("audit", project, "--export", sample := tmp_path / "sample.csv")
    assert len(text(sample)) == 100
    assert "probability" not in text(sample).columns

    er("label", project, "--export", chosen := tmp_path / "chosen.csv")
    answer(chosen, shops.truth)
    assert "did not ask" in er("audit", project, "--import", chosen, status=2).err
    er("label", project, "--import", chosen)
    assert "audit_precision" not in metrics(project)

    answer(sample, shops.truth)
    held_back = text(sample).join(text(chosen), on=["left_id", "right_id"], how="anti")[:1]
    text(sample).join(held_back, on=["left_id", "right_id"], how="anti").write_csv(sample)
    out = er("audit", project, "--import", sample).out
    assert "99 answers" in out
    assert re.search(r"About \d+ in 100 links are right \(very likely \d+ to \d+\)", out)
    assert "Lost by blocking" in out
    found = metrics(project)
    for name in ("precision", "recall"):
        assert 0.5 < found[f"audit_{name}_low"] < found[f"audit_{name}"] <= found[f"audit_{name}_high"]
        assert abs(found[f"audit_{name}"] - true[name]) < 0.1

    monkeypatch.setattr("sys.stdin", io.StringIO("u\n"))
    assert "Question 1 of 1" in er("audit", project, "--terminal").out
    assert (text(project / "data/labels.csv")["origin"] == "audit").sum() == 100
    assert "100 answers (1 unsure)" in (report := (project / "results/report.html").read_text())
    assert "lost by blocking" in report

    er("link", shops.left, shops.right, "-o", project, "--precision", 1)
    assert "Audit, out of date" in (project / "results/report.html").read_text()


def test_a_resumed_audit_asks_nothing_that_was_answered_or_called_unsure(er, register, tmp_path, monkeypatch):
    er("dedupe", register.table, "-o", project := tmp_path / "p")
    er("audit", project, "--export", sample := tmp_path / "sample.csv", "--count", 40)
    elsewhere = text(sample)[-6:].select(left_id="right_id", right_id="left_id", label=pl.Series(["no", "unsure"] * 3))
    elsewhere.write_csv(file := tmp_path / "elsewhere.csv")
    er("label", project, "--import", file)

    monkeypatch.setattr("sys.stdin", io.StringIO("n\n" * 28 + "u\n"))
    out = er("audit", project, "--terminal").out
    assert ("Question 1 of 34" in out, "figures need 30 answers" in out, "5 questions left" in out) == (True,) * 3

    monkeypatch.setattr("sys.stdin", io.StringIO("e\n" + "k\n" * 35 + "n\n" * 5))
    out = er("audit", project, "--terminal").out
    assert (out.count("You answered"), "Question 1 of 5" in out) == (35, True)
    assert "40 answers, 4 of them unsure" in out
    assert len(text(project / "data/labels.csv")) == 40


def test_a_table_with_nothing_to_ask_is_audited_politely(er, tmp_path):
    (tmp_path / "t.csv").write_text("name\nAnn Lee\n")
    er("dedupe", tmp_path / "t.csv", "-o", tmp_path / "p")
    out = er("audit", tmp_path / "p", "--terminal").out
    assert ("nothing left to ask" in out, "no matched pairs" in out, "Precision" in out) == (True, True, False)
    assert "--count" in er("audit", tmp_path / "p", "--count", 0, status=2).err

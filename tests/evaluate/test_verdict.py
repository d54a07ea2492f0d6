import json
import os
import pty
import subprocess
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

import er_core
from er_core.read.tasks import save_task
from er_core.synthetic import Link, generate


@pytest.fixture(scope="module")
def murky(tmp_path_factory):
    """Two tables so damaged that many pairs are in doubt."""
    folder = tmp_path_factory.mktemp("murky")
    save_task(generate("stock", 900, seed=9300, damage=0.5, relatives=0.5, shape="text", regime=Link(0.4)), folder)
    return folder / "tableA.csv", folder / "tableB.csv"


def test_a_clear_result_is_trusted_and_a_murky_one_is_not(er, shops, murky, tmp_path):
    for tables, confidence in (((shops.left, shops.right), "high"), (murky, "low")):
        printed = er("link", *tables, "-o", project := tmp_path / confidence).out
        assert json.loads((project / "results/metrics.json").read_text())["confidence"] == confidence
        assert f"Confidence is {confidence}:" in printed
        assert f"Confidence is {confidence}:" in (project / "results/report.html").read_text()


def test_finding_nothing_is_in_doubt_until_answers_bear_it_out():
    random = np.random.default_rng(0)
    table = pl.DataFrame({"word": ["".join(letters) for letters in random.choice(list("abcdefghiklmnop"), (200, 12))]})
    result = er_core.dedupe(table)
    assert (result.metrics["duplicates"], result.metrics["confidence"]) == (0, "low")
    assert result.label(lambda left, right: False, 10).metrics["confidence"] == "high"


def test_no_precision_is_promised_without_labels(shops):
    tables = shops.left, shops.right
    assert "expected_precision" not in er_core.link(*tables, precision=0.9).metrics
    assert er_core.link(*tables, precision=0.9, truth=shops.truth, budget=100).metrics["expected_precision"] >= 0.9


def test_ten_questions_are_offered_at_a_terminal_and_nowhere_else(shell, murky, tmp_path):
    assert "questions now" not in shell("er", "link", *murky, "-o", tmp_path / "piped").stdout
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        ["er", "link", *murky, "-o", tmp_path / "p"], env=shell.variables, preexec_fn=lambda: os.login_tty(theirs)
    )
    os.close(theirs)
    os.write(ours, b"y\n" + b"y\nn\n" * 5)
    shown = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0 and b"Question 10 of 10" in shown
    assert json.loads((tmp_path / "p/results/metrics.json").read_text())["labels"] == 10

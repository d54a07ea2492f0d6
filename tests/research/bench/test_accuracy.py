from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from mlflow import MlflowClient

from er_core.core.labels import named
from er_core.match.similarity import load_prior
from er_core.project.folder import Project
from er_core.project.registry import local_uri
from er_core.read.tasks import save_task
from er_core.research.bench.accuracy import measure
from er_core.research.bench.protocols import Trial, calibration_error, split
from er_core.synthetic import generate


def with_splits(task):
    """The task with its candidates dealt into a train and a test split."""
    trial = Trial.of(task, load_prior())
    pairs = named(trial.records, trial.records.rows_of(trial.candidates.pairs)).select("left_id", "right_id")
    pairs = pairs.join(task.truth.with_columns(label=1), ["left_id", "right_id"], "left").fill_null(0)
    return replace(task, splits={"train": pairs[::2], "test": pairs[1::2]})


def test_the_benchmark_leaves_each_family_out_and_the_prior_command_none(er, tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    save_task(replace(with_splits(generate("people", 300)), family="ours"), data / "staff")
    save_task(replace(generate("films", 300), family="theirs"), data / "films")
    printed = er(
        "bench", "--data", data, "-o", out, "--generated", 14, "--only", "staff", "--labels", 0, 20, "--seeds", 1
    )
    assert "blocking recall" in printed.out and "| staff |" in printed.out and "| films |" not in printed.out
    assert load_prior(out / "priors" / "ours").families == ("generated", "theirs")
    rows = pl.read_csv(out / "accuracy.csv")
    assert rows.filter(measured="whole table", labels=20)["f1"].item() > 0.8
    assert rows.filter(measured="split")["labels"].to_list() == [0, 20]
    assert rows.filter(measured="cost")["megabytes"].item() > 50
    assert len(MlflowClient(local_uri(Project(out))).search_runs(["1"])) == 3

    (data / "films/about.txt").touch()
    printed = er("bench", "wide", "--data", data, "-o", out, "--generated", 14, "--labels", 0, 10, "--seeds", 1)
    assert "| films |" in printed.out and "| staff |" not in printed.out and "perfect scores" in printed.out
    assert load_prior(out / "priors" / "theirs").families == ("generated", "ours")

    printed = er("prior", "--data", data, "-o", tmp_path / "prior", "--cache", out, "--generated", 14)
    assert "Comparing" not in printed.err
    assert load_prior(tmp_path / "prior").families == ("generated", "ours", "theirs")


def test_a_prior_that_saw_the_family_is_refused(tmp_path):
    with pytest.raises(ValueError, match="has seen"):
        next(measure(generate("people", 50), tmp_path, load_prior(), [0], 1))


def test_the_split_protocol_learns_nothing_from_the_truth():
    task = with_splits(generate("products", 500, damage=0.4))
    rows, blind = (list(split(Trial.of(t, load_prior()), [30], 0)) for t in (task, replace(task, truth=None)))
    assert rows == blind and 0.5 < rows[0]["f1"] <= 1


def test_calibration_error_is_not_hidden_by_easy_pairs():
    probability = np.array([0.9] * 10 + [0.0001] * 1000)
    assert calibration_error(probability, np.arange(1010) < 6) == pytest.approx(0.3)


def test_a_folder_without_sets_is_a_users_mistake(er, tmp_path):
    assert "holds no sets" in er("bench", "--data", tmp_path, status=2).err

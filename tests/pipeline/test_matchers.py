"""One suite that both matchers pass, and what stands around them: sources, the ranking feature and the baselines."""

import io
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import er_core
from er_core.errors import UserError
from er_core.match.interface import MATCHERS
from er_core.pipeline.inputs import load_sources
from er_core.project.folder import Project
from er_core.project.settings import change_settings
from er_core.read.tasks import save_task
from er_core.synthetic import Dedupe, generate

QUICK = {"block": {"neighbours": 3}, "dtal": {"batch_size": 16, "seen_of_sources": 800, "seen_in_a_round": 200}}


def made_up(folder, seed, **options):
    save_task(generate("publications", 200, seed, shape="short", **options), folder)
    return folder


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return made_up(tmp_path_factory.mktemp("source"), 1)


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """The two tables, and the truth."""
    folder = made_up(tmp_path_factory.mktemp("target"), 2, damage=0.3, relatives=0.1)
    return [folder / name for name in ("tableA.csv", "tableB.csv", "matches.csv")]


@pytest.fixture(scope="module", params=MATCHERS)
def options(request, source):
    return {"matcher": request.param, "sources": [source], **QUICK}


@pytest.fixture(scope="module")
def learned(target, options):
    return er_core.link(*target[:2], truth=target[2], budget=30, rank={"feature": "logistic"}, **options)


def test_it_links_and_every_label_is_a_true_answer(learned, target):
    assert learned.metrics["f1"] > 0.75
    assert learned.labels.select("left_id", "right_id").n_unique() == len(learned.labels) == 30
    matches = set(pl.read_csv(target[2], infer_schema=False).rows())
    links = set(learned.links.select("left_id", "right_id").rows())
    for left, right, label in learned.labels.select("left_id", "right_id", "label").rows():
        assert ((left, right) in matches) == bool(label) == ((left, right) in links)


def test_its_labels_give_the_same_links_in_any_order_of_rows_columns_and_labels(learned, target, options):
    left, right = (pl.read_csv(path, infer_schema=False).reverse() for path in target[:2])
    tables = left.select(reversed(left.columns)), right
    again = er_core.link(*tables, labels=learned.labels.reverse(), rank={"feature": "logistic"}, **options)
    assert_frame_equal(again.links, learned.links)


def test_a_saved_model_scores_as_it_did_and_names_its_own_matcher(learned, target, options, tmp_path):
    learned.save_model(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".npy", ".parquet", ".safetensors"}
    assert any(tmp_path.glob("ranking.*"))
    for model in (tmp_path, learned.model):
        assert_frame_equal(er_core.link(*target[:2], model=model, labels=learned.labels, **QUICK).links, learned.links)
    with pytest.raises(UserError, match=f"holds a model of {options['matcher']}"):
        er_core.link(*target[:2], model=tmp_path, matcher=(MATCHERS.keys() - {options["matcher"]}).pop())


def test_it_deduplicates(options, tmp_path):
    made_up(tmp_path, 3, regime=Dedupe(0.4))
    result = er_core.dedupe(tmp_path / "table.csv", truth=tmp_path / "entities.csv", budget=60, **options)
    assert result.metrics["f1"] > 0.75


def test_a_tiny_table_runs_out_of_questions(options):
    left, right = pl.DataFrame({"id": ["a"], "name": ["Ann Lee"]}), pl.DataFrame({"id": ["b"], "name": ["Anne Lee"]})
    truth = pl.DataFrame({"left_id": ["a"], "right_id": ["b"]})
    result = er_core.link(left, right, truth=truth, budget=5, **options | {"dtal": {"transfer": "none"}})
    assert (len(result.labels), len(result.links)) == (1, 1)


def test_answers_at_the_prompt_reach_the_results_and_nothing_else_does(er, target, options, tmp_path, monkeypatch):
    tables = {f"tables.{side}.path": str(path) for side, path in zip(("left", "right"), target, strict=False)}
    (tmp_path / "params.yaml").write_text(change_settings(Project(tmp_path), tables | QUICK).text)
    er("link", *target[:2], "-o", tmp_path, "--matcher", options["matcher"], "--source", *options["sources"])
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n" * 6 + "z\nq\n"))
    assert "Adapting" not in er("label", tmp_path, "--terminal").err
    for part in ("data", "results"):
        assert pl.read_csv(tmp_path / part / "labels.csv")["origin"].to_list() == ["asked"] * 11
    assert any((tmp_path / "cache").rglob("*.safetensors")) == (options["matcher"] == "dtal")

    [earlier] = load_sources([tmp_path])
    assert len(earlier.splits["train"]) == 11
    assert len(earlier.tables) == 2


def test_a_network_that_has_learned_nothing_links_nothing(target, tmp_path):
    result = er_core.link(*target[:2], matcher="dtal", dtal={"transfer": "none"})
    result.save_model(tmp_path / "model")
    assert er_core.link(*target[:2], model=tmp_path / "model").links.equals(result.links)
    assert result.links["probability"].to_list() == [1] * len(result.links)  # identical rows


def test_the_truth_never_reaches_pretraining(target):
    """With no source, generated tasks stand in."""
    brief = {"matcher": "dtal", "dtal": {"transfer": "adaptation", "source_pairs": 40, "seen_of_sources": 1}}
    one, other = (er_core.link(*target[:2], truth=truth, **brief).model.weights for truth in (None, target[2]))
    assert all((one[name] == other[name]).all() for name in one)


def test_a_source_with_no_labels_is_refused(tmp_path):
    save_task(replace(generate("people", 20), truth=None), tmp_path)
    with pytest.raises(UserError, match="has no labels"):
        load_sources([tmp_path])
    with pytest.raises(UserError, match="is not a task"):
        load_sources([tmp_path / "missing"])


@pytest.mark.parametrize("feature", ["none", "lambdamart"])
def test_the_baselines_get_random_labels_at_each_budget_and_all_labels(target, feature):
    settings = {"baselines": ["classical", "similarity"], "rank": {"feature": feature}, **QUICK}
    result = er_core.link(*target[:2], truth=target[2], budget=20, **settings)
    forest = result.baselines.filter(method="random forest")
    assert forest["chosen", "labels"].rows() == [("random", 10), ("random", 20), ("all", result.metrics["candidates"])]
    assert forest["f1"][-1] > 0.8
    assert result.baselines["method"].n_unique() == 7
    assert result.baselines.filter(method="similarity")["f1"].item() == result.metrics["f1"]


def test_with_no_truth_the_baselines_learn_from_the_projects_labels(er, target, tmp_path):
    labels = er_core.link(*target[:2], truth=target[2], budget=20).labels
    labels.write_csv(tmp_path / "labels.csv")
    er("link", *target[:2], "-o", tmp_path / "out", "--labels", tmp_path / "labels.csv", "--baseline", "classical")
    found = pl.read_csv(tmp_path / "out/results/baselines.csv")
    assert found["chosen", "labels", "f1"].unique().rows() == [("asked", 20, None)]
    assert "naive Bayes<td>20 (asked)" in (tmp_path / "out/results/report.html").read_text()

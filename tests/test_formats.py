"""What a release stores, every later one opens. What a later one stored, or what is damaged, is refused clearly."""

import json
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import er_core
from er_core.pipeline.inputs import load_model
from er_core.project.folder import Project
from er_core.project.history import versions
from er_core.runtime import store

FIXTURES = Path(__file__).with_name("fixtures")
FIRST, SECOND = FIXTURES / "format-1", FIXTURES / "format-2"
scores = runpy.run_path(str(FIXTURES / "make_project.py"))["scores"]


def text(path):
    return pl.read_csv(path, infer_schema=False)


def edit_json(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content))


@pytest.fixture
def release():
    return FIRST


@pytest.fixture
def old(release, tmp_path):
    return shutil.copytree(release, tmp_path / "old")


@pytest.fixture
def link(er, old):
    return lambda *options, **status: er("link", old / "left.csv", old / "right.csv", "-o", old, *options, **status)


@pytest.fixture
def model(old):
    """The model without its checksum, as someone who meant to edit it would leave it."""
    edit_json(old / "results/model/index.json", lambda index: index.pop("checksum"))
    return old / "results/model"


def refusal(model):
    with pytest.raises(er_core.UserError) as error:
        er_core.link(FIRST / "left.csv", FIRST / "right.csv", model=model)
    assert str(model) in str(error.value)
    return str(error.value)


@pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda folder: folder.name)
def test_stored_settings_and_labels_are_in_force_though_the_rows_are_renumbered(release, old, link):
    text(old / "left.csv").with_columns(id="new " + pl.col("id")).write_csv(old / "left.csv")
    link()
    links = text(old / "results/links.csv").drop("probability").rows()
    labels = text(release / "data/labels.csv").select("left_id", "right_id", "label").rows()
    assert len(labels) == len(text(old / "results/labels.csv")) == 10
    assert all(((f"new {left}", right) in links) == (label == "1") for left, right, label in labels)
    assert "resolved as one-to-one" in (old / "results/report.html").read_text()


@pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda folder: folder.name)
def test_a_stored_model_decides_as_it_did_and_the_entities_keep_their_ids(release, old, link):
    def entities(project):
        return text(project / "results/entities.csv").select("table", "id", "entity")

    text(old / "right.csv").reverse().write_csv(old / "right.csv")
    link("--model", release)
    then = text(release / "scores.csv").cast({"logit": pl.Float32})
    both = then.join(scores(Project(old)), on=["left_id", "right_id"])
    assert len(both) >= 0.9 * len(then) > 0
    if release != FIRST:  # whose scores had adjustments that its migration can only come near
        drift = (both["logit"] - both["logit_right"]).abs().mean()
        assert drift < 0.05, "the features have changed: see CONTRIBUTING.md"
    assert entities(old).equals(entities(release))  # so every link is as it was
    assert [folder.name for folder in versions(Project(old))] == ["1", "2"]


def test_the_ids_of_the_first_format_are_not_those_of_a_new_project(old, link):
    shutil.rmtree(old / "state")
    link("--model", FIRST)
    assert not text(old / "results/entities.csv").drop("confidence").equals(text(FIRST / "results/entities.csv"))


@pytest.mark.parametrize(
    ("file", "ours", "later"),
    [
        ("params.yaml", "format: 1", "format: 99\nnovelty: true"),
        ("data/labels.csv", ",1\n", ",99\n"),
        ("state/entities/2/entities/index.json", '"format": 1', '"format": 99'),
        ("results/model/index.json", '"format": 1', '"format": 99'),
    ],
)
def test_what_a_later_release_stored_is_refused_and_left_alone(old, link, contents, file, ours, later):
    (old / file).write_text(changed := (old / file).read_text().replace(ours, later, 1))
    message = link("--model", old, status=2).err.splitlines()[-1]
    assert str(old / file.removesuffix("/index.json").removesuffix("/results/model")) in message
    assert "is in format 99, from a later release" in message and message.endswith("Upgrade er.")
    assert (old / file).read_text() == changed
    assert contents(old / "results").keys() == contents(FIRST / "results").keys()


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda data: data[:-8], bytes.upper]
)
def test_a_model_that_was_damaged_on_its_way_is_refused(old, damage):
    file = max((old / "results/model").glob("*.npy"), key=lambda file: file.stat().st_size)
    file.write_bytes(damage(file.read_bytes()))
    assert "changed since it was saved" in refusal(old / "results/model")


@pytest.mark.parametrize(
    "change",
    [
        lambda array: array[:-1],
        lambda array: array[None],
        lambda array: array.astype("f8"),
        lambda array: array + np.nan,
    ],
)
def test_no_array_of_the_wrong_shape_or_type_reaches_a_kernel(model, change):
    files = sorted(model.glob("*.npy"))
    assert len(files) > 10
    for file in files:
        was = file.read_bytes()
        np.save(file, change(np.load(file)))
        with pytest.raises(er_core.UserError, match="cannot be used"):
            load_model(model, "similarity")
        file.write_bytes(was)
    assert load_model(model, "similarity").updates


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model.update(prior=None), "cannot be used"),
        (lambda model: model["schema"]["fields"]["fields"].pop(), "of shape"),
        (lambda model: model["schema"]["fields"]["fields"][0]["fields"].update(kind="sound"), "columns is damaged"),
        (lambda model: model["schema"].update({"class": "Popen", "fields": {"args": "true"}}), "does not hold a saved"),
    ],
)
def test_a_model_that_was_edited_is_refused(model, change, message):
    edit_json(model / "index.json", lambda index: change(index["value"]["fields"]))
    assert message in refusal(model)


def test_a_model_is_scored_by_the_features_that_it_lists_in_whatever_order(tmp_path):
    def links(network):
        prior = replace(model.prior, networks=(network, *model.prior.networks[1:]))
        store.save(replace(model, prior=prior), tmp_path)
        return er_core.link(FIRST / "left.csv", FIRST / "right.csv", model=tmp_path).links.drop("probability")

    model = load_model(FIRST, "similarity")
    first, rest = (network := model.prior.networks[0]).weights[0], network.weights[1:]
    backwards = replace(network, features=network.features[::-1], weights=(first[::-1], *rest))
    assert len(links(network)) and links(backwards).equals(links(network))
    with pytest.raises(er_core.UserError, match="does not compute: telepathy"):
        links(replace(network, features=("telepathy", *network.features[1:])))


def test_loading_a_model_runs_no_code_of_its_makers(model, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    np.save(next(model.glob("*.npy")), np.array([Trap()]), allow_pickle=True)
    assert "does not hold a saved model" in refusal(model)
    assert not (tmp_path / "sprung").exists()

import json
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

from er_core.core.pairs import Answers, Pairs
from er_core.errors import UserError
from er_core.runtime import store


@dataclass(frozen=True)
class Everything:
    answers: tuple[Answers, ...]
    maybe: Pairs | None
    frame: pl.DataFrame
    series: pl.Series
    weights: dict[str, np.ndarray]
    rate: np.float32
    notes: list[str]


def everything(frame=None):
    pairs = Pairs.of(np.array([3, 1]), np.array([2, 5]))
    frame = pl.DataFrame({"a/b": ["é", None], "^n.*$": [1, 2]}) if frame is None else frame
    answers = (Answers(), Answers().with_round(pairs, np.array([1, 0])))
    return Everything(answers, pairs, frame, pl.Series([1.5]), {"../w": np.eye(2, dtype="f4")}, np.float32(0.1), ["x"])


def test_a_value_comes_back_with_its_types(tmp_path):
    value = everything()
    store.save(value, tmp_path / "a [1]*")
    assert repr(store.load(Everything, tmp_path / "a [1]*")) == repr(value)


def test_equal_values_give_equal_bytes(tmp_path):
    whole = pl.DataFrame({"n": range(1000)})
    for name, frame in {"whole": whole, "pieces": pl.concat([whole[:10], whole[10:]], rechunk=False)}.items():
        store.save(everything(frame), tmp_path / name)
    files = [{file.name: file.read_bytes() for file in (tmp_path / name).iterdir()} for name in ("whole", "pieces")]
    assert files[0] == files[1]


def test_a_pickle_is_refused(tmp_path):
    store.save(Pairs(), tmp_path)
    np.save(tmp_path / "left.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(UserError, match="does not hold a saved pairs"):
        store.load(Pairs, tmp_path)


@pytest.mark.parametrize(
    ("index", "message"),
    [({"format": 99}, "format 99"), ({"format": 1, "value": {"class": "Path", "fields": {}}}, "does not hold")],
)
def test_another_format_or_class_is_refused(tmp_path, index, message):
    (tmp_path / "index.json").write_text(json.dumps(index))
    with pytest.raises(UserError, match=message):
        store.load(Pairs, tmp_path)

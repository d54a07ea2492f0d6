import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import OSA

from er_core.block import block
from er_core.compare import compare
from er_core.compare.features import DIRECTED, FIELD, JOINT
from er_core.compare.token_differences import differences
from er_core.core.pairs import Pairs
from er_core.prepare import prepare
from er_core.prepare.corpus import corpus_of
from er_core.prepare.spelling import edit_distance
from er_core.read import read_table
from er_core.synthetic import Dedupe, generate


def compared(one, other):
    """The features of two rows that stand among others."""
    others = [tuple(f"filler{n} {column}" for column in range(len(one))) for n in range(30)]
    records = prepare([read_table(pl.DataFrame([one, other, *others], orient="row").with_row_index("id"))])
    a, b = (records.rows.filter(id=name)["record"].to_numpy() for name in "01")
    return compare(records, Pairs.of(a, b))


def test_edit_distance_agrees_with_rapidfuzz():
    random, positions = np.random.default_rng(0), np.zeros(256, np.int64)
    for _ in range(500):
        a, b = (bytes(random.choice(list(b"abc"), random.integers(1, 64)).tolist()) for _ in range(2))
        chars = np.frombuffer(a + b, np.uint8)
        assert edit_distance(chars, 0, len(a), len(a), len(b), positions) == OSA.distance(a, b)


def test_a_blank_field_has_no_measures():
    of_fields = compared(("ada byron", None), ("ada byron", "london")).of_fields[0]
    assert sorted(of_fields[:, FIELD.edit]) == [0, 255] and not of_fields[of_fields[:, FIELD.edit] == 0].any()


@pytest.mark.parametrize(
    ("one", "other", "unlike"),
    [
        ("sony ps-lx350h", "sony pslx350h", "sony kdv770q"),
        ("william thackeray", "w thackeray", "q thackeray"),
        ("margaret fenwick", "peggy fenwick", "ruth fenwick"),
        ("sunset boulevard", "sunset blvd", "sunset mews"),
        ("margaret fenwick", "magraret fenwick", "hortense fenwick"),
        ("flour 0.5 kg", "flour 500g", "flour 2kg"),
        ("Иван Петров", "Иван Петрова", "Иван Сидоров"),
    ],
)
def test_another_spelling_is_found(one, other, unlike):
    found, missed = (compared((one,), (text,)).general[0, 2 * DIRECTED.found] / 255 for text in (other, unlike))
    assert found > max(0.6, missed + 0.2)


def test_another_number_in_the_same_place_is_noticed():
    assert compared(("home designer 8 pro",), ("home designer 9 pro",)).general[0, JOINT.other_number] > 100
    assert compared(("home designer 8 pro",), ("home designer pro",)).general[0, JOINT.other_number] == 0


@pytest.mark.parametrize(("other", "noticed"), [("ruth", True), ("bob", False), ("robret", False), ("r", False)])
def test_another_given_name_is_noticed_and_a_nickname_is_not(other, noticed):
    assert (compared(("robert", "fenwick"), (other, "fenwick")).general[0, JOINT.other_name] > 100) == noticed


@pytest.mark.parametrize(
    ("one", "other", "noticed"),
    [
        ("kettle in black", "white kettle", True),
        ("kettle in black", "blk kettle", False),
        ("kettle in black", "large kettle", False),
        ("kettle mk i steel", "kettle mk ii steel", True),
        ("rocky ii returns", "rocky 2 returns", False),
        ("2 kettles boxed", "boxed kettles by m 3", False),
    ],
)
def test_another_colour_size_or_number_is_noticed(one, other, noticed):
    assert (compared((one,), (other,)).general[0, JOINT.other_choice] > 100) == noticed


def test_features_depend_on_neither_the_side_nor_the_batch():
    records = prepare(generate("products", 400, regime=Dedupe(0.4), damage=0.3).tables)
    pairs = block(records)
    forwards, order = compare(records, pairs), np.random.default_rng(0).permutation(len(pairs))
    backwards = compare(records, Pairs(pairs.right, pairs.left)[order])
    same = np.abs(forwards.general[order].astype(int) - backwards.general) <= 1
    assert same.all()
    assert np.array_equal(compare(records, pairs[order]).general, forwards.general[order])


def test_differences_are_the_common_tokens_that_one_record_lacks():
    titles = [f"{thing} {colour}" for thing in ("mug", "lamp", "rug") for colour in ("red", "navy", "sage")]
    records = prepare([read_table(pl.DataFrame({"title": titles}))])
    pairs = block(records)
    tokens = [set(text.split()) for text in records.text.to_series()]
    start, _ = differences(corpus_of(records), pairs)
    assert np.diff(start).tolist() == [len(tokens[a] ^ tokens[b]) for a, b in zip(pairs.left, pairs.right, strict=True)]

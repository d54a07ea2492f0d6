import numpy as np
import polars as pl
import pytest

from er_core.errors import UserError
from er_core.synthetic import DOMAINS, Dedupe, Link, generate, generate_people, random_task
from er_core.synthetic.assemble import parts_of


def likeness(task):
    """The cosine between the trigram sets of each left row and each right row, and whether they match."""
    (left, left_entity), (right, right_entity) = parts_of(task)
    vectors = np.zeros((left.height + right.height, 4096), dtype=np.float32)
    numbers = {}
    for vector, row in zip(vectors, left.rows() + right.rows(), strict=True):
        text = " ".join(filter(None, row)).lower()
        vector[[numbers.setdefault(text[at : at + 3], len(numbers)) % 4096 for at in range(len(text))]] = 1
    vectors *= np.log(len(vectors) / (1 + vectors.sum(axis=0)))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors[: left.height] @ vectors[left.height :].T, left_entity[:, None] == right_entity


DENSE = ("premises", "stock")


@pytest.mark.parametrize("domain", DENSE)
def test_in_a_dense_domain_even_strangers_are_alike(domain):
    def nearest_stranger(name):
        cosine, match = likeness(generate(name, 400, shape="short", relatives=0))
        return np.where(match, 0, cosine).max(axis=1).mean()

    assert nearest_stranger(domain) > nearest_stranger("people") + 0.2


@pytest.mark.parametrize("domain", sorted(DOMAINS.keys() - DENSE))
def test_the_truth_can_be_told_from_the_values(domain):
    relatives = 0 if domain == "receipts" else 0.2  # a refund differs by a sign, which has no trigram
    cosine, match = likeness(generate(domain, 400, regime=Link(overlap=1), shape="full", relatives=relatives))
    assert match[np.arange(len(match)), cosine.argmax(axis=1)].mean() > 0.85


@pytest.mark.parametrize("domain", sorted(DOMAINS.keys() - DENSE))
def test_relatives_are_hard_negatives(domain):
    def nearest_stranger(relatives):
        cosine, match = likeness(generate(domain, 400, shape="full", relatives=relatives))
        return np.where(match, 0, cosine).max(axis=1).mean()

    assert nearest_stranger(0.6) > nearest_stranger(0) + 0.03


@pytest.mark.parametrize("seed", range(60))
def test_any_random_task_is_sound(seed):
    rows = (10, 300)[seed % 2]
    task = random_task(seed, rows)
    assert task.family == "generated"
    assert 0.8 * rows <= sum(len(table.ids) for table in task.tables) <= rows
    for table, (values, entity) in zip(task.tables, parts_of(task), strict=True):
        assert table.ids.is_unique().all()
        assert set(values.dtypes) == {pl.String}
        assert all(any(row) and "" not in row for row in values.rows())
        if not task.linking:
            assert values.with_columns(entity=entity).n_unique() == values.n_unique()


def test_the_seed_decides_the_task():
    first, again, other = (random_task(seed, 200) for seed in (5, 5, 6))
    assert first.truth.equals(again.truth)
    assert all(a.values.equals(b.values) for a, b in zip(first.tables, again.tables, strict=True))
    assert not first.tables[0].values.equals(other.tables[0].values)


def test_ids_and_order_say_nothing():
    links = generate("people", 2000, regime=Link(overlap=1)).truth.cast(pl.Int64)
    assert abs(links.select(pl.corr("left_id", "right_id")).item()) < 0.1
    entities = generate("people", 2000, regime=Dedupe(0.5, "pairs")).truth["entity"]
    assert (entities == entities.shift()).sum() < 10


@pytest.mark.parametrize(
    ("shape", "clutter", "width"), [("text", 0, 1), ("short", 0, 3), ("short", 4, 7), ("wide", 0, 30)]
)
def test_the_shape_decides_the_columns(shape, clutter, width):
    assert [table.values.width for table in generate("people", 50, shape=shape, clutter=clutter).tables] == [width] * 2


def test_tables_that_are_not_aligned_have_their_own_columns():
    left, right = generate("companies", 50, shape="full", aligned=False).tables
    assert set(left.values.columns) != set(right.values.columns)


def test_people_for_timing_have_fixed_columns_and_a_long_tail_of_surnames():
    [table] = generate_people(20_000).tables
    assert table.values.columns == ["first_name", "surname", "dob", "birth_place", "postcode_fake", "occupation"]
    shares = table.values["surname"].drop_nulls().value_counts(sort=True, normalize=True)["proportion"]
    assert 0.003 < shares[0] < 0.015
    assert 0.1 < shares[:100].sum() < 0.25


def test_an_unknown_domain_is_refused_with_the_choices():
    with pytest.raises(UserError, match="people, contacts, companies"):
        generate("planets")

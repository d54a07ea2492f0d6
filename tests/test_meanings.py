"""With no labels: differences that decide a match, and differences that mean nothing. All the rows are generated."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import Levenshtein

import er_core
from er_core.synthetic.words import english, names

WOMEN, SURNAMES = names("en_US", "first_names_female")[:80], names("en_GB", "last_names")


@pytest.fixture
def pick():
    random = np.random.default_rng(5)
    return lambda pool, count, again=False: random.choice(list(pool), count, replace=again).tolist()


def frame(rows):
    """Each row starts with its entity, which becomes part of its id."""
    ids = [f"{entity}/{number}" for number, (entity, *_) in enumerate(rows)]
    return pl.DataFrame([row[1:] for row in rows], orient="row", infer_schema_length=None).with_columns(
        id=pl.Series(ids)
    )


def mistakes(*tables):
    """The pairs that are wrongly matched, or wrongly not."""
    ids = [frame(rows)["id"] for rows in tables]
    if len(tables) == 2:
        found = set(er_core.link(*map(frame, tables)).links.select("left_id", "right_id").rows())
        every = [(one, other) for one in ids[0] for other in ids[1]]
    else:
        cluster = dict(er_core.dedupe(frame(tables[0])).clusters.select("id", "cluster").rows())
        every = list(combinations(ids[0], 2))
        found = {(one, other) for one, other in every if cluster[one] == cluster[other]}
    return found ^ {(one, other) for one, other in every if one.split("/")[0] == other.split("/")[0]}


def test_twins_in_two_tables_are_two_people(pick):
    homes = [
        (last, f"20{10 + n % 6}-0{1 + n % 9}-{10 + n % 17}", f"LS{n} {n % 9}QT")
        for n, last in enumerate(pick(SURNAMES, 120))
    ]
    both = [(n, first, *home) for n, (first, home) in enumerate(zip(pick(WOMEN, 110, True), homes, strict=False))]
    twins = [
        [(f"{n} {side}", first, *homes[110 + n]) for n, first in enumerate(half)]
        for side, half in enumerate((WOMEN[:10], WOMEN[30:40]))
    ]
    assert not mistakes(both + twins[0], both + twins[1])


def test_another_capacity_is_another_product(pick):
    goods = [
        (maker, kind, size)
        for maker in ("Orlan", "Vextra", "Bitmoor")
        for kind in ("Desk Drive", "Memory Card", "Pocket Disk", "Key Stick")
        for size in (16, 32, 64, 128, 256, 512)
    ]
    goods = [goods[at] for at in pick(range(len(goods)), len(goods))]
    shop = [
        (n, f"{maker} {kind} {size}GB {maker[0]}{kind[0]}{len(kind)}7-{size}")
        for n, (maker, kind, size) in enumerate(goods)
    ]
    supplier = [
        (n, f"{maker.upper()} {size} GB {kind}, boxed ({maker[0]}{kind[0]}{len(kind)}7{size})")
        for n, (maker, kind, size) in enumerate(goods)
    ]
    assert not mistakes(shop[:60], supplier[12:])


def test_next_door_is_another_address(pick):
    roads = pick(SURNAMES, 12)
    houses = [(str(1 + at % 24), roads[at // 24], "Ashford" if at < 144 else "Kelby") for at in pick(range(288), 200)]
    rows = [
        [(n, number, f"{road} {way}", town) for n, (number, road, town) in enumerate(houses)] for way in ("Rd", "Road")
    ]
    assert not mistakes(rows[0][:100], rows[1][30:])


@pytest.mark.parametrize(
    "rows",
    [
        [(1, "Owen", "Pryce", "owen.pryce@post.example", "(0113) 496 0177", "8 Larch Close", "Leeds", "1971-03-02"),
         (2, "Helen", "Pryce", "owen.pryce@post.example", "(0113) 496 0842", "8 Larch Cl", "Leeds", "1973-10-21")],
        [(1, "Owen Pryce", "owen.pryce@post.example", "(0113) 496 0177", "8 Larch Close", "Leeds", "LS8 2QT"),
         (1, "Owen Pryce", "owen.pryce@post.example", "(0113) 496 0177", "41 Quay Street", "Bath", "BA1 5HG")],
        [(1, "Owen Pryce Sr.", "8 Larch Close", "Leeds", "1948-03-02"),
         (2, "Owen Pryce Jr.", "8 Larch Close", "Leeds", "1979-11-17")],
        [(1, "Harlow Textiles Ltd", "8 Larch Close", "Leeds", "LS8 2QT", "GB402817365"),
         (2, "Harlow Textiles Finance Ltd", "8 Larch Close", "Leeds", "LS8 2QT", "GB957120448")],
        [(1, "Harlow Textiles Ltd", "8 Larch Close", "Leeds", "LS8 2QT", "GB402817365"),
         (1, "Harlow Textiles Ltd", "41 Quay Street", "Bath", "BA1 5HG", "GB402817365")],
    ],
    ids=["spouses", "mover", "generations", "subsidiary", "branch"],
)  # fmt: skip
def test_one_value_decides_a_pair_that_stands_alone(rows):
    assert not mistakes(rows)


def test_a_column_that_varies_within_an_entity_does_not_split_it(pick):
    people = list(zip(pick(WOMEN, 70), pick(SURNAMES, 70), strict=True))
    rows = [
        (n, f"{first} {last}", str(2012 + n % 3 + year))
        for n, (first, last) in enumerate(people)
        for year in range(1 + n % 5)
    ]
    assert not mistakes(rows)


def test_legal_forms_articles_and_ampersands_are_no_difference(pick):
    drawn = pick(SURNAMES, 40)  # of which Bates might be a slip for Coates, so such names are left out
    unlike = [name for name in drawn if sum(Levenshtein.distance(name, other) < 3 for other in drawn) == 1]
    trades = pick(["Books", "Press", "Ltd"], len(unlike), True)
    others = [(name, f"{name} {trade}") for name, trade in zip(unlike, trades, strict=True)]
    same = [
        ("Quarrell & Finch", "Quarrell and Finch"),
        ("The Ostley Press", "Ostley Press, The"),
        ("Zentor", "Zentor Corporation"),
        ("Brauwerk AG", "Brauwerk Aktiengesellschaft"),
        ("Lumiva S.A.R.L.", "Lumiva"),
    ]
    assert not mistakes(others + [(n, name) for n, group in enumerate(same) for name in group])


def test_an_acronym_is_its_name(pick):
    towns, words = pick(SURNAMES, 60), [word.title() for word in pick(english("noun"), 180)]
    firms = [" ".join(words[3 * n : 3 * n + 3]) for n in range(60)]
    short = ["".join(filter(str.isupper, firm)) if n % 8 == 0 else firm for n, firm in enumerate(firms)]
    left, right = ([(n, firm, f"{towns[n]}ford") for n, firm in enumerate(side)] for side in (firms, short))
    assert not mistakes(left[:52], right[6:])


def test_a_name_in_another_script_is_the_same_name(pick):
    letters = dict(zip("абвгдеиклмнопрстуфз", "abvgdeiklmnoprstufz", strict=True))
    words = [
        "".join(c + v for c, v in zip(pick("бвгдклмнпрстфз", 4), pick("аеиоу", 4, True), strict=True))
        for _ in range(140)
    ]
    rows = [(n, f"{words[n]} {words[70 + n]}".title()) for n in range(70)]
    assert not mistakes(rows[:60], [(n, name.lower().translate(str.maketrans(letters))) for n, name in rows[10:]])


@pytest.mark.parametrize("one_cell", [False, True])
def test_coordinates_are_a_distance(pick, one_cell):
    random = np.random.default_rng(0)
    towns = [f"{name}ton" for name in pick(SURNAMES, 70)] + ["Newton", "Milton", "Sutton"] * 10
    places = random.uniform((35, -110), (47, -80), (100, 2))
    left = [(n, town, f"{y:.4f}", f"{x:.4f}") for n, (town, (y, x)) in enumerate(zip(towns, places, strict=True))]
    moved = zip(towns, places + random.normal(0, 0.005, places.shape), strict=True)
    right = [
        (n, town, *([f"{y:.2f}, {x:.2f}"] if one_cell else [f"{y:.2f}", f"{x:.2f}"]))
        for n, (town, (y, x)) in enumerate(moved)
    ]
    assert not mistakes(left[:94], right[8:88] + right[94:])


def test_another_time_sign_or_currency_is_another_payment(pick):
    payers = [f"{first} {last}" for first, last in zip(pick(WOMEN, 44), pick(SURNAMES, 44), strict=True)]
    rows = [
        (n, payer, f"2025-04-{1 + n % 28:02} {7 + n % 12:02}:{n:02}:00", f"{3 + 7.31 * n:.2f}")
        for n, payer in enumerate(payers)
    ]
    (_, *late), (_, *refund), (_, *foreign) = rows[:3]
    rows[2] = (2, *foreign[:2], f"${foreign[2]}")
    rows += [
        ("late", late[0], late[1].replace(" 07", " 16"), late[2]),
        ("refund", *refund[:2], f"({refund[2]})"),
        ("yen", *foreign[:2], f"¥{foreign[2]}"),
    ]
    assert not mistakes(rows)


def test_a_name_that_is_missing_from_a_reference_list_gets_no_link(pick):
    trades = ["Energy", "Foods", "Capital", "Marine"]
    firms = [f"{name} {trade}" for name in pick(SURNAMES, 150) for trade in pick(trades, 2)]
    reference = [(n, f"{firm} Inc".upper()) for n, firm in enumerate(firms) if n % 20]
    assert not mistakes([(n, firm) for n, firm in enumerate(firms)][:120:2], reference)

"""What goes wrong for users of other tools, each with its right behaviour, through the Python API."""

import numpy as np
import polars as pl
import pytest

import er_core
from er_core.synthetic import Dedupe, Link, generate
from er_core.synthetic.words import names


def frames(task):
    return [table.values.select(table.ids.alias("id"), pl.all()) for table in task.tables]


def groups(result):
    return {frozenset(ids) for ids in result.clusters.group_by("cluster").agg("id")["id"].to_list()}


def together(result, *ids):
    return result.clusters.filter(pl.col("id").is_in(ids))["cluster"].n_unique() == 1


def labels(*rows):
    return pl.DataFrame(rows, ["left_id", "right_id", "label"], orient="row")


def contacts(*more, copies=40):
    """Two hundred people, some of them twice with a slip, and then the given rows, whose ids are 'a', 'b' and so on."""
    random = np.random.default_rng(0)
    [people] = frames(generate("people", 200, regime=Dedupe(0), damage=0, relatives=0, shape="text"))
    words = people["text"].str.extract_all(r"[A-Za-z]{4,}").explode(empty_as_null=False).unique().sort().to_numpy()
    rows = [
        (f"{first} {last}", f"{first}.{last}@{firm}.com".lower(), f"020 7{random.integers(10**6, 10**7)}",
         f"{random.integers(1, 200)} {street} Road")
        for first, last, firm, street in random.choice(words, (200, 4))
    ]  # fmt: skip
    rows += [(name[:-1], *rest) for name, *rest in rows[:copies]]
    ids = [*map(str, range(len(rows))), *"abcdefghijkl"[: len(more)]]
    table = pl.DataFrame([*rows, *more], ["name", "email", "phone", "address"], orient="row")
    return table.with_columns(id=pl.Series(ids))


@pytest.fixture(scope="module")
def hard():
    task = generate("products", 1200, seed=9001, damage=0.3, relatives=0.3)
    return frames(task), task.truth


@pytest.mark.parametrize("domain", ["people", "places", "films", "publications", "companies"])
def test_a_table_without_duplicates_gets_next_to_no_merges(domain):
    [table] = frames(generate(domain, 2000, seed=9002, regime=Dedupe(0)))
    assert table.height - len(groups(er_core.dedupe(table))) < 0.005 * table.height


@pytest.mark.parametrize("domains", [("people", "people"), ("companies", "films"), ("products", "products")])
def test_unrelated_tables_get_next_to_no_links(domains):
    left, right = (frames(generate(name, 1000, seed=9003 + i, regime=Dedupe(0)))[0] for i, name in enumerate(domains))
    assert er_core.link(left, right).links.height < 0.005 * (left.height + right.height)


def test_one_percent_of_duplicates_are_found_precisely():
    task = generate("people", 4000, seed=9005, regime=Dedupe(0.01))
    metrics = er_core.dedupe(frames(task)[0], truth=task.truth).metrics
    assert metrics["precision"] > 0.9 and metrics["recall"] > 0.7


def test_colleagues_and_relatives_are_kept_apart():
    result = er_core.dedupe(
        contacts(
            ("Imogen Thackeray", "imogen.thackeray@halcyon.com", "020 79460123", "4 Wharf Road"),
            ("Rashid Okonkwo", "rashid.okonkwo@halcyon.com", "020 79460123", "4 Wharf Road"),
            ("Beatrix Fenwick", "beatrix.fenwick@post.com", "020 79460777", "18 Larch Road"),
            ("Oswald Fenwick", "oswald.fenwick@post.com", "020 79460777", "18 Larch Road"),
        )
    )
    assert not together(result, "a", "b") and not together(result, "c", "d")
    assert together(result, "0", "200")


def shared_addresses(group_of):
    """Groups of three at one address and phone, a third of them entered twice with gaps. `who` is the truth."""
    random, rows = np.random.default_rng(3), []
    streets, towns = ["Wharf", "Larch", "Mill", "Quay", "Orchard"], ["Leeds", "York", "Bath", "Hull"]
    for group in range(150):
        house, district, phone = random.integers([1, 10, 10**6], [999, 99, 10**7])
        place = [
            f"{house} {random.choice(streets)} Road",
            random.choice(towns),
            f"LS{district} {house}AB",
            f"0113 {phone}",
        ]
        entries = [name for name in group_of(random) for _ in range(1 + (random.random() < 0.33))]
        rows += [(f"{group} {name}", name, *(None if random.random() < 0.15 else c for c in place)) for name in entries]
    table = pl.DataFrame(rows, ["who", "name", "street", "town", "postcode", "phone"], orient="row")
    return table.with_columns(id=pl.int_range(pl.len()).cast(pl.String))


def family(random):
    surname = random.choice(names("en_GB", "last_names"))
    return [
        f"{first} {surname}" for first in random.choice(names("en_US", "first_names_female")[:60], 3, replace=False)
    ]


def sister_firms(random):
    stem = random.choice(names("en_GB", "last_names"))
    trades = ["Logistics", "Foods", "Engineering", "Insurance", "Properties", "Consulting", "Textiles", "Software"]
    return [f"{stem} {trade}" for trade in random.choice(trades, 3, replace=False)]


@pytest.mark.parametrize("group", [family, sister_firms])
def test_a_table_full_of_shared_addresses_is_clustered_by_name(group):
    table = shared_addresses(group)
    metrics = er_core.dedupe(table.drop("who"), truth=table.select("id", entity="who")).metrics
    assert metrics["precision"] > 0.9 and metrics["recall"] > 0.9


def test_a_phone_and_an_email_written_another_way_are_equal():
    result = er_core.dedupe(
        contacts(
            ("I. Thackeray", "imogen.thackeray@halcyon.com", "020 7946 0123", None),
            ("Imogen T", "Imogen.Thackeray@HALCYON.com", "+44 20 7946 0123", None),
        )
    )
    assert together(result, "a", "b")


def test_products_that_differ_in_size_or_colour_are_kept_apart():
    lines = [f"{brand} {kind}" for brand in ("Norvik", "Alturo", "Pemberly", "Quince", "Halden") for kind in
             ("trail jacket", "steel kettle", "linen shirt", "travel mug", "desk lamp", "wool blanket")]  # fmt: skip
    goods = [(line, colour, size) for line in lines for colour in ("red", "navy") for size in ("small", "large")]
    ids = [str(number) for number in range(len(goods))]
    shop = pl.DataFrame({"id": ids, "title": [f"{line} {colour} {size}" for line, colour, size in goods]})
    supplier = pl.DataFrame({"id": ids, "item": [f"{line.upper()} ({size}, {colour})" for line, colour, size in goods]})
    links = er_core.link(shop, supplier).links
    assert links.height == len(goods) and (links["left_id"] == links["right_id"]).all()
    assert len(groups(er_core.dedupe(shop))) == len(goods)


def test_a_value_that_most_rows_share_does_not_multiply_the_candidates():
    [table] = frames(generate("people", 5000, seed=9006, regime=Dedupe(0.1), shape="short"))
    assert (
        er_core.dedupe(table.with_columns(country=pl.lit("United Kingdom"))).metrics["candidates"] < 15 * table.height
    )


def test_fifty_thousand_identical_rows_are_one_record():
    table = pl.DataFrame({"name": ["Ada Byron"] * 50_000 + ["Kit Marlowe"], "town": "London"})
    assert sorted(map(len, groups(er_core.dedupe(table)))) == [1, 50_000]
    assert er_core.link(table, table).links.height == 50_001


def test_an_entity_with_hundreds_of_records_is_one_cluster():
    random = np.random.default_rng(1)

    def slip(text):
        at = random.integers(len(text))
        return text[:at] + random.choice(list("aeiourstn")) + text[at + 1 :] if random.random() < 0.5 else text

    person = ("Imogen Thackeray", "imogen.thackeray@halcyon.com", "020 79460123", "4 Wharf Road")
    many = [(slip(person[0]), slip(person[1]), person[2], slip(person[3]), f"x{n}") for n in range(400)]
    table = pl.concat([others := contacts(), pl.DataFrame(many, others.columns, orient="row")])
    largest = max(groups(er_core.dedupe(table)), key=len)
    assert largest == {row[-1] for row in many}


def test_a_chain_of_overlapping_records_is_no_giant_cluster():
    words = ["".join(letters) for letters in np.random.default_rng(2).choice(list("abcdefghiklmnoprstu"), (306, 7))]
    table = pl.DataFrame({"text": [" ".join(words[start : start + 6]) for start in range(300)]})
    assert max(map(len, groups(er_core.dedupe(table)))) <= 12


def test_blank_records_never_match():
    blank = (None, "N/A", "-", None)
    assert not together(er_core.dedupe(contacts(blank, blank)), "a", "b")
    assert "a" not in er_core.link(contacts(blank), contacts(blank)).links["left_id"]


@pytest.mark.parametrize("row", [("Jo", None, None, None), ("removed",) * 4, ("[deleted]", None, None, None)])
def test_identical_rows_that_say_almost_nothing_are_not_one_entity(row):
    assert len({group for group in groups(er_core.dedupe(contacts(row, row, row))) if group & {*"abc"}}) == 3


def test_a_yes_joins_the_two_entities_unless_a_no_stands_between_them():
    table = contacts()
    assert together(er_core.dedupe(table, labels=labels(("0", "1", 1))), "0", "200", "1", "201")
    result = er_core.dedupe(table, labels=labels(("0", "1", 1), ("200", "201", 0)))
    assert together(result, "0", "1") and not together(result, "200", "201") and not result.metrics["contradictions"]


def test_labels_outrank_identical_rows_which_outrank_the_score():
    table = contacts(*[("Jo Quill", None, None, None)] * 4)
    result = er_core.dedupe(table, labels=labels(("a", "b", 0), ("0", "200", 0), ("50", "60", 1)))
    assert not together(result, "a", "b") and not together(result, "0", "200")
    assert together(result, "50", "60") and together(result, "a", "c", "d")
    assert together(er_core.dedupe(table), *"abcd")


def test_labels_that_contradict_one_another_are_counted():
    result = er_core.dedupe(contacts(), labels=labels(("50", "60", 1), ("60", "70", 1), ("50", "70", 0)))
    assert not together(result, "50", "70")
    assert result.metrics["contradictions"] == 1


@pytest.mark.parametrize("label", [0, 1])
def test_first_labels_that_are_all_alike_do_no_harm(hard, label):
    tables, truth = hard
    asked = er_core.link(*tables, truth=truth, budget=20).labels.filter(label=label)
    assert asked.height > 3
    before, after = (er_core.link(*tables, truth=truth, labels=given).metrics["f1"] for given in (None, asked))
    assert after > before - 0.01


def test_one_wrong_label_in_twenty_still_beats_none(hard):
    tables, truth = hard
    asked = er_core.link(*tables, truth=truth, budget=100).labels
    slipped = asked.with_columns(label=pl.col("label") ^ (pl.int_range(pl.len()) % 20 == 7).cast(pl.Int8))
    before, after = (er_core.link(*tables, truth=truth, labels=given).metrics["f1"] for given in (None, slipped))
    assert after > before


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_columns_and_tables_changes_no_link(seed):
    task = generate("companies", 400, seed=9010 + seed, regime=Link(), damage=0.3, aligned=seed > 0)
    left, right = frames(task)
    links = er_core.link(left, right).links
    mixed = [table.sample(fraction=1, shuffle=True, seed=seed).select(table.columns[::-1]) for table in (right, left)]
    swapped = er_core.link(*mixed).links.select(left_id="right_id", right_id="left_id", probability="probability")
    assert links.height > 50 and swapped.sort("left_id", "right_id").equals(links)


@pytest.mark.parametrize("rows", [1, 2, 5])
def test_a_handful_of_rows_gives_the_plain_answer(rows):
    left = ["Imogen Thackeray, 4 Wharf Road", "Rashid Okonkwo, 91 Mill Lane", "Beatrix Fenwick, 18 Larch Close",
            "Tomas Lindqvist, 7 Quay Street", "Mei Nakamura, 230 Orchard Way"][:rows]  # fmt: skip
    right = [text.replace("a", "e", 1).upper() for text in left]
    ids = [str(number) for number in range(rows)]
    links = er_core.link(pl.DataFrame({"id": ids, "who": left}), pl.DataFrame({"id": ids, "who": right})).links
    assert links["left_id"].to_list() == links["right_id"].to_list() == ids
    assert len(groups(er_core.dedupe(pl.DataFrame({"who": left + right})))) == rows

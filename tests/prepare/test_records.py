import random

import numpy as np
import polars as pl
import pytest

from er_core.errors import UserError
from er_core.prepare import ColumnOptions, prepare
from er_core.read import read_table, row_hashes

FIRST = ["Ann", "Bo", "Cy", "Dee", "Eva", "Finn", "Gus", "Hana", "Ivo", "José"]
LAST = ["Smith", "Jones", "Müller", "Okafor", "Tanaka", "Rossi", "Novak", "Silva", "Khan", "Berg"]


def people(count, seed):
    draw = random.Random(seed)
    return pl.DataFrame(
        {
            "id": f"p{number}",
            "first": draw.choice(FIRST),
            "last": draw.choice(LAST),
            "city": draw.choice(["Leeds", "York", "Hull", "New York", None]),
            "born": f"19{draw.randint(40, 99)}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
            "phone": f"020 7946 {draw.randint(0, 9999):04}",
        }
        for number in range(count)
    )


def records_of(*frames, schema=None, **options):
    tables = [read_table(pl.DataFrame(frame), name=name) for frame, name in zip(frames, "AB", strict=False)]
    return prepare(tables, ColumnOptions(**options), schema)


def groups(records):
    return {field.columns for field in records.schema.fields}


def assert_same(one, other):
    assert one.text.equals(other.text)
    assert one.content.equals(other.content)
    assert one.rows.drop("table").equals(other.rows.drop("table"))
    assert one.split == other.split
    np.testing.assert_array_equal(one.numbers, other.numbers)


@pytest.fixture
def supplier():
    """Other people, with their columns named, split and written in another way."""
    return people(80, 1).select(
        "id",
        a=pl.col("born").str.to_date().dt.to_string("%d %b %Y"),
        b=pl.format("{}, {}", "last", "first"),
        c=pl.col("phone").str.replace("0", "+44 "),
        d=pl.col("city").str.to_uppercase(),
        e=pl.Series(["baker", "nurse", "pilot", "tailor"] * 20),
    )


def test_identical_rows_are_one_record():
    table = read_table(pl.DataFrame({"id": list("cbad"), "name": ["Ann", "Bo", " Ann ", "ANN"]}))
    records = prepare([table])
    by_id = records.rows.sort("id")
    assert (len(records), records.split, records.linking) == (3, 3, False)
    assert records.rows.equals(records.rows.sort("record", "id"))
    assert by_id["record"][0] == by_id["record"][2] != by_id["record"][3]
    assert by_id["hash"].equals(row_hashes(table).gather(table.ids.arg_sort()))


def test_content_is_equal_across_tables_for_identical_rows_and_null_for_blank_ones():
    records = records_of({"name": ["Ann Lee", "Bo Li", "N/A"]}, {"who": ["Ann Lee", "BO LI", "-", "Cy"]})
    left, right = records.content[: records.split], records.content[records.split :]
    assert (left.null_count(), right.null_count()) == (1, 1)
    assert records.text["name"][: records.split].filter(left.is_in(right.implode())).to_list() == ["ann lee"]


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_rows_columns_and_tables_changes_nothing(supplier, seed):
    frames = [people(80 - 20 * (seed % 2), seed), supplier]
    shuffled = [
        frame.sample(fraction=1, shuffle=True, seed=seed).select(random.Random(seed).sample(frame.columns, frame.width))
        for frame in frames
    ]
    one, other = records_of(*frames), records_of(*shuffled[::-1])
    assert_same(one, other)
    assert one.schema.swapped != other.schema.swapped
    assert one.split == frames[0].height
    assert_same(records_of(frames[0]), records_of(shuffled[0]))


def test_columns_are_aligned_by_their_values(supplier):
    assert groups(records_of(people(60, 0), supplier)) == {
        (("born",), ("a",)),
        (("last", "first"), ("b",)),
        (("phone",), ("c",)),
        (("city",), ("d",)),
        ((), ("e",)),
    }


def test_equal_names_are_partners_unless_the_values_clearly_say_otherwise():
    assert groups(records_of({"name": ["Ann"]}, {"Name": ["Bo"]})) == {(("name",), ("Name",))}
    mixed_up = people(50, 1).rename({"first": "last", "last": "first"})
    assert (("first",), ("last",)) in groups(records_of(people(50, 0), mixed_up))


def test_columns_can_be_ignored_typed_and_aligned_by_hand(supplier):
    options = {"ignore": ["phone", "c"], "types": {"born": "text"}, "align": ["first + last = b", "city=", "born=a"]}
    records = records_of(people(90, 0), supplier, **options)
    assert groups(records) == {
        (("first", "last"), ("b",)),
        (("city",), ()),
        (("born",), ("a",)),
        ((), ("d",)),
        ((), ("e",)),
    }
    assert {field.kind for field in records.schema.fields} == {"text"}


def test_odd_names_work_and_unpaired_namesakes_stay_apart():
    frame = {name: [f"word {'x' * n}"] for n, name in enumerate(["a+b=c", "*", "^a.*$", "名前", "index", "text"], 1)}
    records = records_of(frame, frame, align=["a+b=c=a+b=c", "text="], types={"index": "text"})
    assert set(records.text.columns) == {"a+b=c", "*'", "^a.*$'", "名前", "index", "text", "text'"}


def test_all_mistakes_in_the_options_are_reported_at_once(supplier):
    with pytest.raises(UserError) as error:
        records_of(people(5, 0), supplier, ignore=["x"], types={"y": "text", "a": "time"}, align=["z=b", "city=b", "d"])
    for part in ("column 'x'", "column 'y'", "'time' is not a type", "A has no column 'z'", "twice", "LEFT=RIGHT"):
        assert part in str(error.value)


def test_options_that_leave_nothing_or_disagree_are_refused():
    with pytest.raises(UserError, match="no column of A is left"):
        records_of({"name": ["Ann"]}, ignore=["name"])
    with pytest.raises(UserError, match="Give them one type"):
        records_of({"a": ["1"]}, {"b": ["1"]}, types={"a": "text", "b": "number"})


def test_a_saved_schema_is_used_as_it_is(supplier):
    first = records_of(people(90, 0), supplier)
    assert_same(first, records_of(people(90, 0), supplier.with_columns(new=None), schema=first.schema))
    later = records_of(people(1, 5), supplier, schema=first.schema)
    assert (later.schema, later.split) == (first.schema, 80)
    with pytest.raises(UserError, match="B has no column 'c', which the model reads"):
        records_of(people(5, 0), supplier.drop("c"), schema=first.schema)
    with pytest.raises(UserError, match="made to link two tables"):
        records_of(supplier, schema=first.schema)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", range(30)),
        ("n", range(5030, 5000, -1)),
        ("n", [f"R-{n:03}" for n in range(30)]),
        ("unique_id", [f"k{n * n}x" for n in range(30)]),
    ],
)
def test_a_column_that_numbers_the_rows_is_no_evidence_unless_asked_for(name, values):
    frame = {name: list(values), "name": FIRST * 3}
    records = records_of(frame)
    assert (len(records), records.text.columns, records.schema.keys) == (10, ["name"], ((name,),))
    assert len(records_of(frame, types={name: "text"})) == 30


def test_distinct_values_are_not_taken_for_row_numbers():
    frame = {"age": [30, 31, 32], "tax_id": ["A17", "A52", "A99"]}
    assert sorted(records_of(frame).text.columns) == ["age", "tax_id"]


def test_tables_of_extreme_shapes():
    assert len(records_of({"text": ["only one row"]}, {"other": ["and another"]})) == 2
    assert len(records_of({"name": ["same"] * 50_000})) == 1
    assert records_of({"id": ["a", "b"], "name": [None, None]}, {"name": ["Ann"]}).content.null_count() == 1
    wide = {f"c{n}": [f"a{n}", f"b{n}"] for n in range(200)}
    assert groups(records_of(wide, {f"d{name}": v for name, v in wide.items()})) == {((c,), (f"d{c}",)) for c in wide}


def test_a_name_inside_another_settles_what_few_rows_cannot():
    records = records_of({"city": ["Leeds"], "job": ["baker"]}, {"Home City": ["York"], "pet": ["cat"]})
    assert groups(records) == {(("city",), ("Home City",)), (("job",), ()), ((), ("pet",))}

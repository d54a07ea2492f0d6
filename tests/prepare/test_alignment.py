import tracemalloc

import numpy as np
import polars as pl
import pytest

import er_core
from er_core.prepare import ColumnOptions, prepare
from er_core.read import read_table
from er_core.synthetic.demo import write_sample

CYRILLIC = ["Осипов Сервис", "Тетерин Проект", "Громова Строй", "Зуев Торг", "Белова Снаб", "Крюков Транс"]
LATIN = ["Osipov Servis", "Teterin Proekt", "Gromova Stroy", "Zuev Torg", "Belova Snab", "Kryukov Trans"]
CHINESE = ["中国银行", "北京大学", "上海汽车", "华为技术", "南方航空", "青岛啤酒"]
ENGLISH = ["Bank of China", "Peking University", "SAIC Motor", "Huawei", "Southern Airlines", "Tsingtao Brewery"]
STREETS = [f"{number} {name} Road" for number, name in enumerate(["Mill", "Park", "Kings", "Manor", "West", "Green"])]


def paired(left, right, **options):
    tables = [read_table(pl.DataFrame(left)), read_table(pl.DataFrame(right))]
    return {field.columns for field in prepare(tables, ColumnOptions(**options)).schema.fields if all(field.columns)}


def pairs(*names):
    return {((left,), (right,)) for left, right in names}


def words(random, count):
    return ["".join(letters) for letters in random.choice(list("abcdefghijklmnopqrstuvwxyz"), (count, 7))]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    write_sample(folder := tmp_path_factory.mktemp("alignment") / "sample")
    return [read_table(folder / name).values.head(250) for name in ("tableA.csv", "tableB.csv")]


@pytest.mark.parametrize("right", [["Hammer Lake", "Long Lake"], ["1", "2"], ["2020-01-31", "2021-05-17"]])
def test_two_tables_of_one_column_each_are_aligned(right):
    assert paired({"lake": ["Sabin", "Otter"]}, {"water": right}) == pairs(("lake", "water"))


@pytest.mark.parametrize(("left", "right"), [(CYRILLIC, LATIN), (CHINESE, ENGLISH)])
def test_names_in_different_scripts_are_aligned(left, right):
    found = paired({"a": left, "b": STREETS, "c": ["gold", "basic"] * 3}, {"x": right, "y": STREETS, "z": [3, 9] * 3})
    assert found == pairs(("a", "x"), ("b", "y"))


def test_names_in_different_styles_are_aligned_unless_other_names_are():
    left, right = {"a": ENGLISH, "b": ["CN", "HK"] * 3}, {"x": "BOC PKU SM HW CSA TB".split(), "y": ["CN", "HK"] * 3}
    assert paired(left, right) == pairs(("a", "x"), ("b", "y"))
    assert paired(left | {"c": LATIN}, right | {"z": LATIN}) == pairs(("b", "y"), ("c", "z"))


def test_numbers_that_share_no_value_are_aligned_by_their_size():
    random = np.random.default_rng(0)
    left, right = ({"x": random.uniform(430, 470, 60), "y": random.uniform(710, 790, 60)} for _ in range(2))
    assert paired(left, {"a": right["y"], "b": right["x"]}) == pairs(("x", "b"), ("y", "a"))


def test_two_coordinates_are_one_field_in_either_order():
    random = np.random.default_rng(0)
    left, right = ({"lat": random.uniform(43, 47, 60), "lon": random.uniform(71, 79, 60)} for _ in range(2))
    assert paired(left, {"a": right["lon"], "b": right["lat"]}) == {(("lat", "lon"), ("b", "a"))}


@pytest.mark.parametrize("column", ["email", "last_name", "street", "telephone", "account_holder", "invoice_email"])
def test_ignoring_a_column_leaves_the_others_as_they_were(sample, column):
    whole = paired(*sample)
    assert (("last_name", "first_name"), ("account_holder",)) in whole
    without = {tuple(tuple(name for name in names if name != column) for names in group) for group in whole}
    assert paired(*sample, ignore=[column]) == set(filter(all, without))


def test_an_email_with_no_partner_takes_no_name(sample):
    assert paired(sample[0].drop("email"), sample[1]) == paired(*sample) - pairs(("email", "invoice_email"))


def test_the_partner_of_an_ignored_column_takes_one_that_is_nearly_as_good():
    left = {"old": LATIN, "new": [*LATIN[:-1], "Nova"], "street": STREETS}
    assert paired(left, {"firm": LATIN, "y": STREETS}, ignore=["old"]) == pairs(("new", "firm"), ("street", "y"))


def test_generic_names_settle_ties_only_while_the_values_agree_with_them():
    random = np.random.default_rng(0)
    left, right = ({f"q{n}": random.integers(1, 6, 200) for n in range(8)} for _ in range(2))
    assert paired(left, right) == pairs(*((name, name) for name in left))
    assert paired({"c1": LATIN, "c2": ["yes", "no"] * 3}, {"c1": LATIN, "c2": ["red", "tan"] * 3}) == pairs(
        ("c1", "c1")
    )


def test_memory_grows_in_line_with_the_columns():
    def peak(width):
        frame = pl.DataFrame({f"c{n}": words(np.random.default_rng(n), 100) for n in range(width)})
        tracemalloc.start()
        assert len(paired(frame, frame.reverse())) == width
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert peak(120) < 5 * peak(30)


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        (["email"], {(("email",), ("invoice_email",))}),
        (
            ["account_holder", "born"],
            {(("last_name", "first_name"), ("account_holder",)), (("date_of_birth",), ("born",))},
        ),
        (["last_name", "plan"], {(("last_name",), ("account_holder",)), ((), ("plan",))}),
        (["town", "plan"], {(("town",), ("billing_address",)), ((), ("plan",))}),
    ],
)
def test_only_keeps_the_named_columns_and_their_partners(sample, only, expected):
    schema = prepare([read_table(frame) for frame in sample], ColumnOptions(only=only)).schema
    assert {field.columns for field in schema.fields} == expected


def test_only_gives_the_result_of_a_table_with_just_those_columns(er, sample, tmp_path):
    table = pl.concat([sample[0], sample[0].with_columns(pl.col("email", "phone").reverse())]).with_row_index("id")
    table.write_csv(tmp_path / "table.csv")
    er("dedupe", tmp_path / "table.csv", "-o", tmp_path / "p", "--only", "last_name", "--only", "street")
    expected = er_core.dedupe(table.select("id", "last_name", "street")).clusters
    assert pl.read_csv(tmp_path / "p/results/clusters.csv", schema=expected.schema).equals(expected)
    assert er_core.dedupe(table, only=["street", "last_name"]).clusters.equals(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": ["plan"]}, "no column of the other table goes with 'plan'"),
        ({"only": ["mail"]}, "there is no column 'mail'"),
        ({"only": ["email"], "ignore": ["email"]}, "'email' is also ignored"),
    ],
)
def test_a_mistake_in_only_is_refused(sample, options, message):
    with pytest.raises(er_core.UserError, match=message):
        paired(*sample, **options)


def test_dates_of_different_periods_are_not_partners():
    random = np.random.default_rng(0)

    def dates(first, days):
        return (np.datetime64(first) + random.integers(days, size=80)).astype(str)

    names = [f"{ENGLISH[n % 6]} {n}" for n in range(80)]
    left = {"name": names, "dob": dates("1950-01-01", 19_000)}
    assert paired(left, {"who": names, "signup": dates("2020-01-01", 1500)}) == pairs(("name", "who"))
    assert paired(left, {"who": names, "born": dates("1970-01-01", 4000)}) == pairs(("name", "who"), ("dob", "born"))


def test_codes_that_are_spaced_otherwise_are_partners():
    numbers, names = range(7_450_100_000, 7_450_900_000, 10_007), [f"{ENGLISH[n % 6]} {n}" for n in range(80)]
    left = {"name": names, "phone": [f"0{n}" for n in numbers], "postcode": [f"BA{n} {n % 9}EN" for n in range(80)]}
    right = {
        "who": names,
        "tel": [f"+44 {n // 10**6} {n % 10**6}" for n in numbers],
        "zip": [code.replace(" ", "").lower() for code in left["postcode"]],
    }
    assert paired(left, right) == pairs(("name", "who"), ("phone", "tel"), ("postcode", "zip"))

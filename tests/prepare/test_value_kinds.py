import numpy as np
import polars as pl
import pytest

from er_core.prepare import prepare
from er_core.prepare.positions import STEPS, unpacked
from er_core.prepare.text import tokenise
from er_core.read import read_table


def records(*tables):
    return prepare([read_table(pl.DataFrame(table).with_row_index("id")) for table in tables])


def texts(*columns):
    """The normalised values of one column in each table, in the order of the rows."""
    made = records(*({"value": column} for column in columns))
    rows = made.rows.with_columns(pl.col("id").cast(int)).sort("table", "id")
    return made.text.to_series().gather(rows["record"]).to_list()


@pytest.mark.parametrize(
    ("values", "tokens"),
    [
        (
            ["Nordwerk G.m.b.H.", "Lumiva S.A.", "Pryce, A.S.", "J.R. Pryce"],
            ["nordwerk gmbh", "lumiva sa", "pryce a s", "j r pryce"],
        ),
        (["Артемьева", "Αθήνα"], ["artemeva", "athina"]),
    ],
)
def test_dotted_legal_forms_and_other_alphabets(values, tokens):
    assert tokenise(pl.Series(values)).to_list() == tokens


def test_other_scripts_are_transliterated_only_beside_latin_letters():
    assert texts(["北京", "上海"]) == ["北 京", "上 海"]
    assert texts(["北京", "上海"], ["Bei Jing", "Xian"])[:3] == ["bei jing", "shang hai", "bei jing"]


def test_emails_and_codes_are_spelled_one_way():
    assert len(set(texts(["Ann+shop@post.example", "mailto:ann@post.example", "ANN@POST.EXAMPLE"]))) == 1
    assert texts(["GB 402.817-365", "GB402817365", "GB 957 1204 48"]) == ["gb402817365"] * 2 + ["gb957120448"]


def test_a_time_of_day_counts_only_as_finely_as_both_tables_give_it():
    times = ["2025-04-01 09:30:15", "2025-04-01 21:30:45"]
    assert len(set(texts(times))) == 2
    assert texts(times, ["1 Apr 2025 9:30 am", "1 Apr 2025 9:30 pm"]) == ["2025 04 01 093000", "2025 04 01 213000"] * 2
    assert set(texts(times, ["2025-04-01", "1 Apr 2025"])) == {"2025 04 01"}
    assert len(set(texts(["2025-04-01T23:30:00Z", "2025-04-02T01:30:00+02:00"]))) == 1


def test_a_bare_amount_is_in_the_commonest_currency():
    assert texts(["$5.00", "5 USD", "5", "€5", "(5)"]) == ["5", "5", "5", "5 eur", "-5"]


@pytest.mark.parametrize("seed", range(3))
def test_positions_are_read_from_two_columns_or_one_cell_in_either_order(seed):
    random = np.random.default_rng(seed)
    places = (random.uniform((-60, -170), (60, 170)) + random.normal(0, 2, (30, 2))).round(4)
    names = [f"place {letter}{other}" for letter in "abcde" for other in "uvwxyz"]
    made = records(
        {"name": names, "y": places[:, 0], "x": places[:, 1]},
        {"name": names, "where": [f"POINT ({x:.4f} {y:.4f})" for y, x in places]},
    )
    [at] = [at for at, field in enumerate(made.schema.fields) if field.kind == "position"]
    one, other = (np.sort(side) for side in np.split(made.numbers[:, at], 2))
    assert np.array_equal(one, other)
    assert np.sort(unpacked(one).ravel() / STEPS - 180) == pytest.approx(np.sort(places.ravel()))


def test_prices_and_shares_are_no_position():
    random = np.random.default_rng(0)
    for decimals, most in ((2, 80), (4, 1)):
        table = {name: [f"{value:.{decimals}f}" for value in random.uniform(0, most, 30)] for name in "ab"}
        assert {field.kind for field in records(table).schema.fields} == {"number"}

from datetime import date

import numpy as np
import polars as pl
import pytest

from er_core.core.records import Table
from er_core.prepare import ColumnOptions, prepare


def prepared(*columns, stated=None):
    """The field that these columns make, one a table, and its text and numbers in the order given."""
    tables = [
        Table("t", pl.Series(map(str, range(len(c)))), pl.DataFrame({"x": pl.Series(c, dtype=pl.String)}))
        for c in columns
    ]
    records = prepare(tables, ColumnOptions(types={"x": stated} if stated else {}))
    order = records.rows.sort("table", pl.col("id").cast(int))["record"]
    numbers = [None if np.isnan(number) else number for number in records.numbers[order, 0]]
    return records.schema.fields[0], records.text["x"].gather(order).to_list(), numbers


def days(*day):
    return (date(*day) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("value", "tokens"),
    [
        ("José", "jose"),
        ("Jose\u0301", "jose"),
        ("Straße STRASSE", "strasse strasse"),
        ("Søren Łukasz Æsa İpek", "soren lukasz aesa ipek"),
        ("ΟΔΟΣ οδός", "odos odos"),
        ("Иван", "ivan"),
        ("北京大学a1", "北 京 大 学 a1"),
        ("ｶﾞｽ", "ガ ス"),
        ("กรุง", "ก รุ ง"),
        ("हिन्दी किताब", "हिन्दी किताब"),
        ("서울 시청", "서울 시청"),
        ("مُحَمَّد ٣", "محمد 3"),
        ("AT&amp;T &#40;Caf&eacute;&#41; R&reg", "at t cafe r reg"),
        ("<b>Bold</b><br/>type", "bold type"),
        ("O'Brien d’Arc 'quoted'", "obrien darc quoted"),
        ("v2.5, 1996.0 2.0GHz 10.0.1 end.", "v2.5 1996 2ghz 10.0.1 end"),
        ("C++ C# a+b apt#4", "c++ c# a b apt 4"),
        ("Acme™ 1½ ＡＢ", "acme 1 1 2 ab"),
        ("Ann.Lee@Example.COM", "ann lee example com"),
        ("a_b\t c\nd\u00a0e\u00adf", "a b c d ef"),
        ("!!!", None),
    ],
)
def test_text_is_spelled_one_way_and_no_script_is_lost(value, tokens):
    assert prepared([value], stated="text")[1] == [tokens]


@pytest.mark.parametrize(
    "blank", [None, " ", "N/A", "#N/A", "-", "NULL", "NA", "Unknown", "0000000000", "(999) 999-9999"]
)
def test_a_placeholder_is_blank(blank):
    assert prepared(["Leeds", "York", blank])[1] == ["leeds", "york", None]


def test_real_values_that_look_like_placeholders_stay():
    assert prepared(["Null", "Nan", "Smith"])[1] == ["null", "nan", "smith"]
    assert prepared(["NA", "ZA", "GB"])[1] == ["na", "za", "gb"]
    assert prepared(["0", "0.00", "5"])[2] == [0, 0, 5]


def test_a_doubtful_word_in_many_rows_is_a_placeholder():
    frame = pl.DataFrame({"name": list("abcd"), "x": ["Null", "Null", "Null", "Smith"]})
    assert prepare([Table("t", frame["name"], frame)]).text["x"].drop_nulls().to_list() == ["smith"]


def test_a_stock_date_is_blank_only_in_many_rows():
    assert prepared(["1900-01-01", "1950-03-04", "9999-12-31"])[1] == ["1900 01 01", "1950 03 04", None]
    assert prepared(["1900-01-01", "1950-03-04", "01/01/1900"])[1:] == (
        [None, "1950 03 04", None],
        [None, days(1950, 3, 4), None],
    )


def test_dates_in_any_format_are_equal():
    written = [
        *("2020-02-03", "2020/2/3", "20200203", "3 Feb 2020", "February 3rd, 2020", "03-Feb-20", "03FEB2020"),
        *("Mon, 3 Feb 2020", "2020-02-03T10:30:00Z", "2020-02-03 10:30:00.5+01:00", "3 février 2020", "2020年2月3日"),
    ]
    field, text, numbers = prepared(written)
    assert (field.kind, set(text), set(numbers)) == ("date", {"2020 02 03"}, {days(2020, 2, 3)})


def test_a_damaged_date_keeps_its_tokens():
    _, text, numbers = prepared(["1861-71-05", "18617105", "1861-11-05", "1861-11-06", "1861-11-07", "1861-11-08"])
    assert (text[:2], numbers[:3]) == (["1861 71 05"] * 2, [None, None, days(1861, 11, 5)])


@pytest.mark.parametrize(
    ("columns", "stated", "text"),
    [
        ([["01/02/2020", "25/12/2020"]], None, "2020 02 01"),
        ([["01/02/2020", "12/25/2020"]], None, "2020 01 02"),
        ([["01.02.2020"], ["2020-02-01", "2021-05-06"]], None, "2020 02 01"),
        ([["01/02/2020"], ["02/01/2020", "25/12/2020"]], None, "2020 01 02"),
        ([["01/02/2020"]], "date:mdy", "2020 01 02"),
        ([["25/12/31"], ["1931-12-25"]], None, "1931 12 25"),
        ([["43864"], ["2020-02-03"]], None, "2020 02 03"),
    ],
)
def test_a_doubtful_date_is_settled_by_its_column_the_other_table_or_the_user(columns, stated, text):
    assert prepared(*columns, stated=stated)[1][0] == text


@pytest.mark.parametrize("others", [["03/04/2020"], ["25/12/2020", "12/26/2020"]])
def test_a_date_that_nothing_settles_is_not_guessed(others):
    _, text, numbers = prepared(["01/02/2020", *others])
    assert (text[0], numbers[0]) == ("01 02 2020", None)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *[
            (v, "1234.5")
            for v in ("1234.5", "1.234,50", "1,234.50", "1 234,5 €", "CHF 1'234.50", "１２３４.５０", "1.2345e3")
        ],
        *[("$1,299.00", "1299"), ("7.5 %", "7.5"), ("(12.50)", "-12.5"), ("−3", "-3"), ("1,23,456.5", "123456.5")],
    ],
)
def test_numbers_in_any_format_are_equal(value, text):
    field, texts, numbers = prepared([value])
    assert (field.kind, texts, numbers) == ("number", [text], [float(text)])


def test_a_doubtful_mark_is_settled_by_its_column_the_other_table_or_the_user():
    assert prepared(["1.234", "2,5"])[2][0] == 1234
    assert prepared(["1.234", "2.5"])[2][0] == 1.234
    assert prepared(["1.234"], ["1234", "7"])[2][0] == 1234
    assert prepared(["1,234"], stated="number:comma")[2][0] == 1.234


@pytest.mark.parametrize("codes", [["00123", "45678"], ["12345678901234567890", "12345678901234567891"], ["6416070"]])
def test_codes_stay_text(codes):
    field, text, numbers = prepared(codes)
    assert (field.kind, text, set(numbers)) == ("text", codes, {None})


def test_telephones_are_their_national_digits():
    field, text, _ = prepared(["+44 20 7946 0001", "+44 (0)20 7946 0001", "0044 20 7946 0001"], ["02079460001"])
    assert (field.style, set(text)) == ("phone", {"2079460001"})
    assert set(prepared(["(415) 555-0101", "+1 415.555.0101", "1-415-555-0101 x12"])[1]) == {"4155550101"}

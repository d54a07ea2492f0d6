import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from er_core.errors import UserError
from er_core.read import ReadOptions, delimited, read_frame

CLEAN = 'id,name,price\n007,José Müller,1.5\n2,"Smith, Ann",\n3,"5"" nail",7\n'
ROWS = [("007", "José Müller", "1.5"), ("2", "Smith, Ann", None), ("3", '5" nail', "7")]
SEMICOLONS = 'id;name;price\n007;José Müller;1.5\n2;Smith, Ann;\n3;"5"" nail";7\n'
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Customers\n" + CLEAN,
    "padded title": "Customers,,\n,,\n" + CLEAN,
    "title with a comma": "Customers, by region\n\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n2", "\n\n,,\n \n2") + "\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "separator after each row": CLEAN.replace("\n", ",\n").replace("price,", "price"),
    "separator after the header": CLEAN.replace("price", "price,"),
    "space after separators": 'id, name, price\n007, José Müller, 1.5\n2, "Smith, Ann", \n3, "5"" nail", 7\n',
    "bare quotation mark": CLEAN.replace('"5"" nail"', '5" nail'),
    "header repeated": CLEAN.replace("\n2", "\nid,name,price\n2"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table [1].csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_frame(path, ReadOptions(**options))

    return read


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    frame = read(SAVED[way])
    assert (frame.columns, frame.rows()) == (["id", "name", "price"], ROWS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n1,x,y\n2,y\n3,x,y\n", "line 3: the row has 2 cells, where 3"),
        ("a,b,c\n1,x,y\n2,Smith, Ann,y\n", "line 3: the row has 4 cells"),
        ("a,b,c\n1,x,\n2,Smith, Ann,\n", "line 3: the row has 4 cells"),
        ("a,b\nr1,x,y\nr2,x,y\n", "line 2: the row has 3 cells"),
        ('Title\na,b,c\n1,"x\ny",z\n2,y\n', "line 5"),
        ('a,b\n1,"open\n2,y\n', "line 2: a quotation mark"),
        ('a,b\n1,"open\n2,"y"\n3,z\n', "line 2: a quotation mark"),
        ('a,b\n1,"Big" "Al"\n', "line 2: a quotation mark"),
        ("a,b,,d\nw,x,y,z\n", "column 3 has values but no name"),
        ("1,Ann,Leeds\n2,Bo,York\n", "row 1: '1' looks like a value"),
        ("name,city\nИван Петров,Москва\n".encode("cp1251"), "give its --encoding"),
        (CLEAN.encode("utf-16-le"), "give its --encoding"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged gzip"),
        ("", "is empty"),
        ("\n ,\n", "is empty"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_place(read, content, message):
    with pytest.raises(UserError, match=rf"table \[1\]\.csv.*{message}"):
        read(content)


def test_options_settle_what_a_file_leaves_open(read):
    assert read("name\nИван\n".encode("cp1251"), encoding="cp1251").rows() == [("Иван",)]
    assert read("a:b\nx:y\n", separator=":").rows() == [("x", "y")]
    assert read("a,1\tb\nx,2\ty\n", separator="tab").columns == ["a,1", "b"]
    assert read("From,Ann\nname,2020\nBo,1234\n", header=2).to_dicts() == [{"name": "Bo", "2020": "1234"}]


@pytest.mark.parametrize("options", [{"encoding": "ascii"}, {"encoding": "nope"}, {"separator": ";;"}, {"header": 9}])
def test_a_wrong_option_is_named(read, options):
    with pytest.raises(UserError, match=f"--{next(iter(options))}"):
        read(CLEAN, **options)


def test_short_utf8_is_never_taken_for_another_encoding(read):
    assert read("id,name\n0,café €9\n1,John naïve\n")["name"].to_list() == ["café €9", "John naïve"]


def test_one_column_of_prose_is_not_cut_at_its_commas(read):
    lines = ["Acme, Inc., Leeds", "Bolt, Ltd", "Crux; York"]
    assert read("\n".join(["company", *lines]))["company"].to_list() == lines


def test_decimal_commas_do_not_pass_for_separators(read):
    assert read("name;price\nnail;1,5\nbolt;2,25\n").rows() == [("nail", "1,5"), ("bolt", "2,25")]


def test_the_unnamed_index_of_pandas_is_a_column(read):
    assert read(",name\n0,Ann\n1,Bo\n").to_dict(as_series=False) == {"column 1": ["0", "1"], "name": ["Ann", "Bo"]}


@pytest.mark.parametrize("width", [3, 200])
def test_a_clean_file_is_not_read_row_by_row(read, monkeypatch, width):
    monkeypatch.delattr(delimited, "_parse_untidy")
    row = ",".join(['"a ""b"",\nc"', *["é"] * (width - 2), ""])
    assert read("\r\n".join([",".join(f"c{n}" for n in range(width)), row, row, ""])).shape == (2, width)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    rows=st.lists(st.tuples(*[st.text("aé中0 ,;\t|\"'\n\r\\", max_size=5)] * 2), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    title=st.sampled_from(["", "Title\r\n"]),
)
@example(rows=[(";", "\r;0"), (";\r", ";,")], separator=",", title="")
def test_any_table_survives_a_write_and_a_read(rows, separator, title):
    # Under a title, separators that are all followed by a space could as well be one column of prose.
    rows = [(str(number), x.lstrip(" ") if title else x, y) for number, (x, y) in enumerate(rows)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "x", "y"), *rows])
    cells = delimited.read_delimited("t", title + file.getvalue(), ReadOptions()).cells
    assert cells.select(pl.all().fill_null("")).rows() == rows

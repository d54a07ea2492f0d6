import polars as pl
import pytest

from er_core.errors import UserError
from er_core.read import read_labels, read_truth


@pytest.fixture
def file(tmp_path):
    def file(text, encoding="utf-8"):
        (tmp_path / "f.csv").write_text(text, encoding=encoding)
        return tmp_path / "f.csv"

    return file


def test_labels_may_be_typed_in_many_ways(file):
    typed = {"yes": 1, "Y": 1, "TRUE": 1, "1": 1, "1.0": 1, " No ": 0, "false": 0, "0": 0, "": None, "?": None}
    labels = read_labels(file("left_id,right_id,label\n" + "".join(f"a,b,{word}\n" for word in typed)))
    assert (labels["label"].to_list(), labels["label"].dtype) == (list(typed.values()), pl.Int8)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_sheet_saved_by_a_spreadsheet_keeps_its_ids_and_further_columns(file, encoding):
    labels = read_labels(file("To check;;;\n\nnote;Left ID;Right ID;Label\ncafé;007;1e5;y\n;;;\n", encoding))
    assert labels.to_dicts() == [{"left_id": "007", "right_id": "1e5", "label": 1, "note": "café"}]


def test_labels_from_a_frame_and_from_an_empty_file_have_one_schema(file):
    labels = read_labels(pl.DataFrame({"ltable_id": [1], "rtable_id": [2], "label": [True]}))
    assert labels.rows() == [("1", "2", 1)]
    assert read_labels(file("left_id,right_id,label\n")).schema == labels.schema


def test_truth_is_pairs_or_entities(file):
    assert read_truth(file("ltable_id\trtable_id\n01\t2\n01\t2\n")).to_dicts() == [{"left_id": "01", "right_id": "2"}]
    assert read_truth(file("entity,id\nx,01\n", "utf-16")).to_dicts() == [{"id": "01", "entity": "x"}]


def test_pairs_labelled_different_are_not_truth(file):
    assert read_truth(file("left_id,right_id,label\na,b,1\na,c,0\na,d,\n")).rows() == [("a", "b")]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_labels, "left_id,right_id,label\na,b,1\na,c,maybe\n", "row 3: 'maybe' is not a label"),
        (read_labels, "left_id,right_id,label\na,,1\n", "row 2: 'right_id' is blank"),
        (read_labels, "left_id,right_id\na,b\n", "needs the columns left_id, right_id and label"),
        (read_truth, "a,b\nx,y\n", "needs the columns left_id and right_id, or id and entity"),
        (read_truth, "id,entity\na,x\na,y\n", "rows 2, 3: the id 'a' is in more than one entity"),
    ],
)
def test_a_mistake_names_the_file_and_the_place(file, read, text, message):
    with pytest.raises(UserError, match=rf"f\.csv.*{message}"):
        read(file(text))


def test_a_number_is_a_label_however_a_program_or_a_keyboard_wrote_it():
    typed = ["1.00", "0,0", "1E+00", "０", "ＹＥＳ"]
    labels = read_labels(pl.DataFrame({"left_id": list("abcde"), "right_id": list("fghij"), "label": typed}))
    assert labels["label"].to_list() == [1, 0, 1, 0, 1]


def test_a_sheet_that_pandas_gave_decimal_ids_keeps_the_exact_ones():
    sheet = {"left_id": ["15.0"], "right_id": ["7.0"], "label": ["1.0"], "exact_ids": ['["15", "7", "a b", "c d"]']}
    assert read_labels(pl.DataFrame(sheet)).row(0)[:3] == ("15", "7", 1)


def test_two_columns_of_labels_are_refused(tmp_path):
    (tmp_path / "t.csv").write_text("left_id,right_id,label,label\n1,2,,yes\n")
    with pytest.raises(UserError, match="more than one column named 'label'"):
        read_labels(tmp_path / "t.csv")

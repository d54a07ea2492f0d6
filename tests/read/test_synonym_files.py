import pytest

from er_core.errors import UserError
from er_core.read.synonym_files import MAX_BYTES, read_synonyms

GROUPS = (("Acme, Inc", "Acmé"), ("Britain", "UK", "United Kingdom"))


@pytest.mark.parametrize(
    "data",
    [
        'UK,United Kingdom,Britain\n"Acme, Inc",Acmé\n'.encode(),
        'Acmé, "Acme, Inc",\r\n,,\r\n\r\nBritain , UK, United Kingdom'.encode("utf-8-sig"),
        "UK;United Kingdom;Britain\r\nAcme, Inc;Acmé;\r\n".encode("cp1252"),
        "UK\tUnited Kingdom\tBritain\r\nAcme, Inc\tAcmé\r\n".encode("utf-16"),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, data):
    (tmp_path / "words.csv").write_bytes(data)
    assert read_synonyms(tmp_path / "words.csv") == GROUPS == read_synonyms([list(group) for group in GROUPS[::-1]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"UK,Britain\n\nNYC = New York\n", "row 3: 'NYC = New York' has no synonym"),
        (b'UK,"Britain\nNYC,New York\n', "row 1: a quotation mark is not closed"),
        (b"PK\x03\x04", "is a workbook"),
        (b"a,b\n" * (MAX_BYTES // 4 + 1), "over the limit of 10 MB"),
    ],
    ids=["alone", "quote", "workbook", "large"],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, data, message):
    (tmp_path / "words.csv").write_bytes(data)
    with pytest.raises(UserError, match=message):
        read_synonyms(tmp_path / "words.csv")


@pytest.mark.parametrize("groups", [{"UK": "Britain"}, ["UK", "Britain"], [["UK", 44]]])
def test_synonyms_in_another_shape_are_refused(groups):
    with pytest.raises(UserError, match=r'such as .*"UK", "Britain"'):
        read_synonyms(groups)

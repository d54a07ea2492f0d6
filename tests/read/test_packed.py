"""Compressed files, archives, encodings, and the formats that are refused by name."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import polars as pl
import pytest

from er_core.errors import UserError
from er_core.read import limits

TABLE = pl.DataFrame({"id": ["1", "2"], "name": ["Ann", "Bo"]})
CSV = TABLE.write_csv().encode()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def tarred(file):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("t.csv"))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: zipped({"t": data})])
@pytest.mark.parametrize("write", [TABLE.write_csv, TABLE.write_json, TABLE.write_parquet, TABLE.write_excel])
def test_a_packed_table_is_read(saved, pack, write):
    assert saved(pack(written(write))).equals(TABLE)


def test_an_archive_is_read_if_it_has_one_table_or_one_is_chosen(saved):
    members = {"out/": "", "out/t.csv.gz": gzip.compress(CSV), "__MACOSX/._t.csv": "x", "README.txt": "Hello"}
    assert saved(zipped(members)).equals(TABLE)
    with pytest.raises(UserError, match=r"--sheet one of: out/t\.csv\.gz, u\.csv"):
        saved(both := zipped(members | {"u.csv": "name\nCy\n"}))
    assert saved(both, sheet="u.csv").rows() == [("Cy",)]


def test_packing_twice_does_not_get_round_the_limit(saved, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 1000)
    with pytest.raises(UserError, match="more than 100 times its size"):
        saved(zipped({"t.gz": gzip.compress(b"name\n" + b"a\n" * 500_000)}))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('<?xml version="1.0"?>\n<rows><row id="1"/></rows>', "XML"),
        ("<rows>\n<row><id>1</id></row></rows>", "XML"),
        ('<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">', "an XML spreadsheet"),
        ("\n<meta charset=utf-8><TABLE><tr><td>id</td></tr></TABLE>".encode("utf-16"), "HTML"),
        ("MIME-Version: 1.0\n", "a web archive"),
        ("-- people\nINSERT INTO t VALUES (1, 'Ann');\n", "an SQL script"),
        (str(TABLE), "a table drawn with lines"),
        (b"%PDF-1.7\n", "a PDF"),
        (written(TABLE.write_ipc), "an Arrow"),
        (written(TABLE.write_avro), "an Avro"),
        (written(tarred), "a tar archive"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_another_format_is_refused_by_name(saved, content, kind):
    with pytest.raises(UserError, match=f"t.xls is {kind}"):
        saved(content, "t.xls")


@pytest.mark.parametrize(
    "content", ["id,name\n1,Jiří\n".encode("cp1250"), "id,name\n1,Zoë\n".encode() + b"2,Jos\xe9\n"]
)
def test_a_guessed_encoding_is_named(saved, notes, content):
    saved(content)
    assert "read as Windows-1252" in notes() and "--encoding" in notes()


def test_an_option_that_the_file_contradicts_is_refused(saved):
    with pytest.raises(UserError, match="cp1251 would garble it"):
        saved("name\nАнна\n", encoding="cp1251")
    with pytest.raises(UserError, match="separated by ','"):
        saved(CSV, separator=";")
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "shift_jis", "iso2022_jp"):
        assert saved("name\n山田\n".encode(encoding), encoding=encoding).item() == "山田"

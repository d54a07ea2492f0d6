import zipfile

import polars as pl
import pytest

from er_core.publish.exports import write_table
from er_core.read import read_frame

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "{=1}"]
PLAIN = ["007", "1e5", "12345678901234567890", "-5", "+1.5", "Zoë", "http://example.org"]
FRAME = pl.DataFrame({"=name": FORMULAS, "^.*$": PLAIN, "n": range(7)})


def test_no_cell_of_a_csv_is_a_formula(tmp_path):
    write_table(FRAME, file := tmp_path / "t.csv")
    back = read_frame(file)
    assert back.columns == ["'=name", "^.*$", "n"]
    assert back["'=name"].to_list() == ["'" + cell for cell in FORMULAS[:-1]] + ["{=1}"]
    assert back["^.*$"].to_list() == PLAIN
    assert file.read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_typed_files_hold_every_value_exactly(tmp_path, name):
    write_table(FRAME, file := tmp_path / name)
    assert read_frame(file).to_dicts() == read_frame(FRAME).to_dicts()
    if name == "t.xlsx":
        assert b"<f" not in zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")


def test_a_columns_name_in_the_lineage_is_no_formula(tmp_path):
    write_table(
        pl.DataFrame({"column": pl.Series(["=é", "b"], dtype=pl.Enum(["=é", "b"]))}), file := tmp_path / "t.csv"
    )
    assert file.read_text(encoding="utf-8") == "\ufeffcolumn\n'=é\nb\n"

"""A workbook's values are those that the sheet shows, with no digit lost."""

import random
import zipfile

import pytest
import xlsxwriter
import xlwt

from er_core.read import read_frame

SHOWN = [
    (501, "00000", "00501"),
    (1234567, "00000", "1234567"),
    (12345678, "000\\-00\\-0000", "012-34-5678"),
    (2125550100, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(212) 555-0100"),
    (5550100, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "555-0100"),
    (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
    (42, '"INV-"0000', "INV-0042"),
    (1.5, "00000", "1.5"),
    (0.15, "0%", "15%"),
    (0.07125, "0.0%", "7.125%"),
    (1.2e-10, "General", "1.2e-10"),
    (51.50735091234, "0.00", "51.50735091234"),
    (0.1 + 0.2, "General", "0.3"),
    (1234.56 - 1234, "General", "0.56"),
    (1234.5, '"$"#,##0.00', "1234.5"),
    (1234567, "#\\ ###\\ ##0", "1234567"),
    (5, '0 "days"', "5"),
    (9.5 / 24, "hh:mm", "09:30"),
    (0, "hh:mm", "00:00"),
    (0.75 + 5 / 86400, "h:mm:ss AM/PM", "18:00:05"),
    (1.5, "[h]:mm", "36:00"),
    (43831.5, "hh:mm", "2020-01-01 12:00:00"),
    (43831, "dd/mm/yyyy", "2020-01-01"),
    ("7", "00000", "7"),
    ("shift 00:00:00", "General", "shift 00:00:00"),
    (True, "0%", "true"),
]


def write_xlsx(path, cells):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        sheet.write(1, 27, "value")
        for row, (value, code, _) in enumerate(cells, 2):
            sheet.write(row, 27, value, book.add_format({"num_format": code}))


def write_xls(path, cells):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    sheet.write(1, 27, "value")
    for row, (value, code, _) in enumerate(cells, 2):
        sheet.write(row, 27, value, xlwt.easyxf(num_format_str=code))
    book.save(path)


@pytest.mark.parametrize("write", [write_xlsx, write_xls])
def test_values_are_as_shown(tmp_path, write):
    write(tmp_path / "book", SHOWN)
    assert read_frame(tmp_path / "book")["value"].to_list() == [shown for _, _, shown in SHOWN]


def test_no_digit_of_a_number_is_lost(tmp_path):
    draw = random.Random(0)
    numbers = [float(f"{draw.uniform(-10, 10):.{draw.randrange(14)}f}e{draw.randrange(-20, 12)}") for _ in range(500)]
    write_xlsx(tmp_path / "book", [(number, "General", None) for number in numbers])
    assert list(map(float, read_frame(tmp_path / "book")["value"])) == numbers


def test_opendocument_values_are_as_shown(tmp_path):
    cells = [
        ('"string"', "value"),
        ('"float" office:value="501"', "00501"),
        ('"float" office:value="1234.5"', "1,234.50"),
        ('"percentage" office:value="0.15"', "15%"),
        ('"time" office:time-value="PT09H30M00S"', "09:30"),
    ]
    row = "<table:table-row><table:table-cell table:number-columns-repeated='2'/>{}</table:table-row>"
    cell = "<table:table-cell office:value-type={}><text:p>{}</text:p></table:table-cell>"
    spaces = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {" ".join(spaces)}><table:table table:name="Data">'
            + "".join(row.format(each) for each in ["", *(cell.format(*each) for each in cells)])
            + "</table:table></office:document-content>",
        )
    assert read_frame(tmp_path / "t.ods")["value"].to_list() == ["00501", "1234.5", "15%", "09:30"]


def test_a_sheet_of_notes_and_a_formula_with_no_result_are_named(tmp_path, notes):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Notes").write_column("A1", ["Read me", "Exported on Monday"])
        sheet = book.add_worksheet("Data")
        sheet.write_row("A1", ["name", "size"])
        sheet.write("A2", "Ann")
        sheet.write_formula("B2", "=1+1", None, "")
    assert read_frame(tmp_path / "t.xlsx").rows() == [("Ann", None)]
    assert "and not Notes" in notes() and "in B2 have no result" in notes()


def test_values_are_read_with_a_warning_where_formats_cannot_be(tmp_path, notes):
    write_xlsx(tmp_path / "whole.xlsx", SHOWN[:1])
    with zipfile.ZipFile(tmp_path / "whole.xlsx") as whole, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as damaged:
        for part in whole.namelist():
            damaged.writestr(part, whole.read(part).replace(b"<fonts", b"&nbsp;<fonts"))
    assert read_frame(tmp_path / "t.xlsx").item() == "501"
    assert "leading zeros may be lost" in notes()

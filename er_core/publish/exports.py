"""Files that a spreadsheet will open. Nothing in them runs as a formula."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl

from er_core.core.arrays import Floats
from er_core.core.labels import for_files
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.core.record_names import OF_PAIRS
from er_core.errors import UserError
from er_core.prepare.originals import Originals, free_name
from er_core.read.label_files import exact_ids
from er_core.runtime.files import replacing

_FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])"
_NUMBER = r"^[+-]?[0-9]+(?:[.,][0-9]+)*$"
_SHEET_ROWS, _CELL_LENGTH = 1_048_575, 32_767  # Excel's limits, less the header


def questions_sheet(originals: Originals, pairs: Pairs, logit: Floats | None = None) -> pl.DataFrame:
    """Pairs with an empty `label`, and then their values side by side.

    A spreadsheet turns the id 007 into 7, so a last column has the ids in a form that it leaves alone.
    """
    ends = originals.records.ends(pairs)
    left, right = map(originals.ids, ends)
    columns = {"left_id": left, "right_id": right, "label": pl.Series([None] * len(pairs), dtype=pl.Int8)}
    if logit is not None:
        columns["probability"] = pl.Series(sigmoid(logit), dtype=pl.Float64).round(4)
    ours = OF_PAIRS.values() if originals.records.schema.names else ()
    for heading in originals.headings:
        for side, table, rows in zip(("left", "right"), (0, len(originals.tables) - 1), ends, strict=True):
            if heading.columns[table] or not originals.records.linking:
                columns[free_name(f"{side}_{heading.name}", [*columns, *ours])] = originals.under(heading, rows)
    return for_files(originals.records, pl.DataFrame(columns).with_columns(exact_ids(left, right)))


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """Write Excel, Parquet or CSV, by the file's extension. After a failure, the file is as it was."""
    write = {".xlsx": _write_workbook, ".parquet": _write_parquet}.get(path.suffix.lower(), _write_csv)
    with replacing(path) as file:
        write(frame, file)


def _write_parquet(frame: pl.DataFrame, file: BinaryIO) -> None:
    frame.write_parquet(data := io.BytesIO())
    file.write(data.getbuffer())  # polars would report a full disk as a damaged file


def _write_csv(frame: pl.DataFrame, file: BinaryIO) -> None:
    """A cell that would be a formula gets an apostrophe. Excel takes text for UTF-8 only after a byte-order mark."""
    names = _as_text(pl.Series(frame.columns))
    columns = [_guarded(column.alias("")) for column in frame]
    texts = [text for text in (names, *columns) if text.dtype == pl.String]
    texts += [column.dtype.categories for column in columns if isinstance(column.dtype, pl.Enum)]
    marked = any(text.str.len_bytes().sum() != text.str.len_chars().sum() for text in texts)
    names.to_frame().transpose().write_csv(file, include_header=False, include_bom=marked)
    pl.DataFrame({str(place): column for place, column in enumerate(columns)}).write_csv(file, include_header=False)


def _guarded(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Enum) and column.dtype.categories.str.contains(_FORMULA).any():
        column = column.cast(pl.String)
    return _as_text(column) if column.dtype == pl.String else column


def _as_text(cells: pl.Series) -> pl.Series:
    if not (runs := cells.str.contains(_FORMULA)).any():
        return cells
    return pl.select(pl.when(runs & ~cells.str.contains(_NUMBER)).then("'" + cells).otherwise(cells)).to_series()


def _write_workbook(frame: pl.DataFrame, file: BinaryIO) -> None:
    """Text is written as text, so ids keep their zeros. Rows past one sheet's limit go on in the next."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    for column in frame:
        if column.dtype == pl.String and (column.alias("").str.len_chars() > _CELL_LENGTH).any():
            raise UserError(f"{column.name!r} has a value too long for a cell of Excel's. Choose CSV or Parquet.")
    # XlsxWriter keeps the rows in temporary files, and leaves those behind when it fails.
    with TemporaryDirectory() as scratch:
        book = Workbook(data := io.BytesIO(), {"constant_memory": True, "use_zip64": True, "tmpdir": scratch})
        _fill_workbook(book, frame)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(data.getbuffer())


def _fill_workbook(book: Any, frame: pl.DataFrame) -> None:
    bold, text = book.add_format({"bold": True, "num_format": "@"}), book.add_format({"num_format": "@"})
    for start in range(0, max(len(frame), 1), _SHEET_ROWS):
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, frame.width - 1, 20)
        for place, name in enumerate(frame.columns):
            sheet.write_string(0, place, name, bold)
        for number, row in enumerate(frame.slice(start, _SHEET_ROWS).iter_rows(), 1):
            for place, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(number, place, value, text)
                elif value is not None:
                    sheet.write_number(number, place, value)

"""Labels and truth."""

import json
from collections.abc import Mapping

import polars as pl

from er_core.core.record_names import MARK, OF_PAIRS, OF_RECORDS, qualified
from er_core.errors import UserError, check_format
from er_core.read.frames import Source, name_of, read_sheet
from er_core.read.grid import Sheet
from er_core.read.options import ReadOptions
from er_core.read.tables import check_filled

# The second spellings are DeepMatcher's, and those of our own clusters.csv.
_PAIR = {"left_id": ("left_id", "ltable_id"), "right_id": ("right_id", "rtable_id")}
_ENTITY = {"id": ("id",), "entity": ("entity", "cluster")}
_ANSWERS = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "match", "same"), 1),
    **dict.fromkeys(("0", "no", "n", "false", "f", "no match", "different"), 0),
    **dict.fromkeys(("", "?", "u", "unsure"), None),
}
FORMAT, FORMAT_COLUMN = 2, "format_version"
"""The format of stored labels, and the column that states it. A row with none, such as a typed one, is in format 1."""
EXACT_IDS = "exact_ids"
"""The column of an exported sheet that holds each pair's two ids and two marks, as a JSON list."""


def read_labels(source: Source, options: ReadOptions = ReadOptions(), unanswered: bool = True) -> pl.DataFrame:
    """`left_id`, `right_id` and `label` (1, 0, or null for unsure), then any further columns as text.

    A blank label is unsure, unless `unanswered` is False or the sheet is one that we exported: then it is left out.
    An id that has a `left_table` or `right_table` beside it becomes `NAME:ID`.
    """
    sheet = read_sheet(source, options, name_of(source, "the labels"))
    if FORMAT_COLUMN in sheet.cells.columns:
        check_format(sheet.name, sheet.cells[FORMAT_COLUMN].cast(pl.Int64, strict=False).max(), FORMAT)
    ids, label = _find_ids(sheet, _PAIR), sheet.find("label")
    if ids is None or label is None:
        raise _lacks(sheet, "left_id, right_id and label")
    first = {name: sheet.cells[column] for name, column in ids.items()} | {"label": _answers(sheet, label)}
    further = {column.name: column for column in sheet.cells if column.name not in (*ids.values(), label)}
    tables = _tables_beside(sheet, OF_PAIRS)
    further = {name: column for name, column in further.items() if name.casefold() not in tables} | tables
    if exported := EXACT_IDS in further:
        labels = pl.DataFrame(first | _exact_ids(sheet, first, tables))
    else:
        labels = qualified(pl.DataFrame(first | further))
    return labels if unanswered and not exported else labels.filter(sheet.cells[label].str.contains(r"\S"))


def exact_ids(left: pl.Series, right: pl.Series, *marks: pl.Series) -> pl.Series:
    """The column `EXACT_IDS` for these ids. Only a project has the two columns of `marks` to give."""
    cells = zip(left, right, *marks or [[""] * len(left)] * 2, strict=True)
    return pl.Series(EXACT_IDS, [json.dumps(each) for each in cells], dtype=pl.String)


def read_truth(source: Source, options: ReadOptions = ReadOptions()) -> pl.DataFrame:
    """The true pairs as `left_id` and `right_id`, or the true entities as `id` and `entity`.

    Where pairs have a `label`, only those labelled a match are true. Ids with tables beside them become `NAME:ID`.
    """
    sheet = read_sheet(source, options, name_of(source, "the truth"))
    columns = _find_ids(sheet, _PAIR) or _find_ids(sheet, _ENTITY)
    if columns is None:
        raise _lacks(sheet, "left_id and right_id, or id and entity")
    beside = OF_PAIRS if "left_id" in columns else OF_RECORDS
    cells = {name: sheet.cells[column] for name, column in columns.items()} | _tables_beside(sheet, beside)
    truth = every_row = qualified(pl.DataFrame(cells), beside)
    if "left_id" in columns and (label := sheet.find("label")):
        truth = truth.filter(_answers(sheet, label) == 1)
    truth = truth.unique(maintain_order=True)
    if "id" in columns and len(torn := truth["id"].filter(truth["id"].is_duplicated())):
        place = sheet.place(every_row["id"] == torn[0])
        raise UserError(f"{place}: the id {torn[0]!r} is in more than one entity. Keep one of these rows.")
    return truth


def _find_ids(sheet: Sheet, spellings: Mapping[str, tuple[str, ...]]) -> dict[str, str] | None:
    """The sheet's name for each of these columns, or None unless it has them all."""
    found = {name: column for name, names in spellings.items() if (column := sheet.find(*names))}
    if len(found) < len(spellings):
        return None
    if repeated := sheet.repeated & {*found.values(), sheet.find("label")}:
        raise UserError(f"{sheet.name} has more than one column named {min(repeated)!r}. Keep one of them.")
    for column in found.values():
        check_filled(sheet, column, "Fill it in, or remove the row.")
    return found


def _tables_beside(sheet: Sheet, columns: Mapping[str, str]) -> dict[str, pl.Series]:
    """The columns that name the ids' tables, if the sheet has them all."""
    found = {name: sheet.cells[column] for name in columns.values() if (column := sheet.find(name))}
    return {
        name: cells.str.strip_chars().replace("", None) for name, cells in found.items() if len(found) == len(columns)
    }


def _exact_ids(sheet: Sheet, visible: Mapping[str, pl.Series], tables: Mapping[str, pl.Series]) -> dict[str, pl.Series]:
    """The ids as they were exported, and their marks. A row that a person added has only the ids that they typed."""
    remedy = f"Put it back, or clear its {EXACT_IDS} to label another pair."
    cells = sheet.cells[EXACT_IDS]
    if (damaged := ~cells.str.contains(r'^\[("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*"(, |\]$)){4}$')).any():
        raise UserError(f"{sheet.place(damaged.fill_null(False))}: {EXACT_IDS} was changed. {remedy}")
    parts = cells.str.json_decode(pl.List(pl.String))
    exact = {name: parts.list.get(n) for n, name in enumerate((*_PAIR, "left_version", "right_version"))}
    for side in ("left", "right"):  # the table's version, and then the mark
        both = exact[f"{side}_version"].replace("", None).str.splitn(" ", 2)
        exact[f"{side}_version"], exact[f"{side}_mark"] = both.struct.unnest()
    for name in _PAIR:
        was, now, start = exact[name], visible[name], tables.get(OF_PAIRS[name], visible[name].clear(len(cells))) + MARK
        # The user's own column `table` is a `left_table` too, but the exported ids do not start with its values.
        start = (
            start.fill_null("") if (was.str.strip_prefix(start) != was).any() else pl.repeat("", len(was), eager=True)
        )
        was = was.str.strip_prefix(start)
        # A spreadsheet leaves a plain number alone, and makes of any other id at worst a number, a date or an error.
        mangled = ~was.str.contains(r"^(0|[1-9][0-9]{0,9})$") & now.str.contains(r"[0-9]|^[#']")
        # pandas writes 15.0 for 15 once a column has a blank.
        plain = [ids.str.strip_chars().str.to_lowercase().str.replace(r"[.,]0+$", "") for ids in (was, now)]
        same = plain[0] == plain[1]
        if (edited := (~same & ~mangled).fill_null(False)).any():
            raise UserError(f"{sheet.place(edited)}: the {name} was {was.filter(edited)[0]!r}. {remedy}")
        exact[name] = exact[name].fill_null(start + now)
    return exact


def _answers(sheet: Sheet, column: str) -> pl.Series:
    typed = sheet.cells[column]
    words = typed.fill_null("").str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    words = words.str.replace(r"^([01])([.,]0+)?(e[+-]0+)?$", "$1")  # however a program writes the number
    if (unknown := ~words.is_in(list(_ANSWERS))).any():
        raise UserError(
            f"{sheet.place(unknown)}: {typed.filter(unknown)[0]!r} is not a label. "
            "Write 1 or yes for a match, 0 or no for different records, and nothing if unsure."
        )
    return words.replace_strict(_ANSWERS, return_dtype=pl.Int8)


def _lacks(sheet: Sheet, needed: str) -> UserError:
    return UserError(
        f"{sheet.name} needs the columns {needed}, but has: {', '.join(sheet.cells.columns)}. Rename them."
    )

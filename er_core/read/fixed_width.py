"""Text whose columns are lined up with spaces."""

import re
from collections import Counter
from itertools import pairwise

import polars as pl

from er_core.errors import UserError
from er_core.read.extract import table_below
from er_core.read.grid import HEAD, Sheet, is_rule
from er_core.read.limits import check_width

_SAVE_AS_CSV = "Export it as CSV, or with a line of dashes under each column's name."


def read_ruled(name: str, text: str, start: str) -> Sheet | None:
    """The table if dashes under the names show each column's width, as SQL Server, Oracle and SQLite print them."""
    found = next(iter(_rules(start)), None)
    if found is None:
        return None
    index, rule = found
    edges = [0, *(dashes.start() for dashes in list(re.finditer("-+", rule))[1:])]
    check_width(name, len(edges))
    lines = pl.Series("line", [text]).str.split("\n").explode().str.strip_chars_end().to_frame()
    line = pl.col("line")
    crosses = pl.any_horizontal(line.str.slice(edge - 1, 1).str.contains(r"\S") for edge in edges[1:])
    lengths = [*(end - edge for edge, end in pairwise(edges)), None]
    cells = [
        pl.when(~crosses).then(line.str.slice(edge, length)).otherwise(None if edge else line).alias(str(edge))
        for edge, length in zip(edges, lengths, strict=True)
    ]
    uneven = lines.select(crosses).to_series().arg_true() + 1
    if index + 1 in uneven:
        return None

    def check(records: Sheet) -> Sheet:
        if (astray := records.rows.is_in(uneven.implode())).any():
            raise UserError(f"{records.place(astray)}: the fixed-width text runs across its columns. Export it as CSV.")
        return records

    return table_below(name, lines[:index].rows(), lines[index:].select(cells), index + 1, set(uneven), check)


def _rules(start: str) -> list[tuple[int, str]]:
    """Each line of dashes that stands under the first row of a block, with that row's index."""
    lines = ["", *(line.rstrip() for line in start.split("\n", HEAD)[:HEAD])]
    return [
        (index, rule)
        for index, (above, header, rule) in enumerate(zip(lines, lines[1:], lines[2:], strict=False))
        if header and not above and re.fullmatch(r" *-+(?: +-+)+", rule) and "--" in rule
    ]


def refuse_fixed_width(name: str, start: str, separator: str) -> None:
    """Refuse lined-up columns that have no line of dashes: spaces inside values would make their edges a guess."""
    lines = start.splitlines()[:HEAD]
    firsts = [line for above, line in zip(["", *lines], lines, strict=False) if not above.strip() and line.strip()][:2]
    rows = [line.rstrip() for line in lines if line.strip() and not is_rule([line])]
    separated = separator != "," and 2 * sum(separator in row for row in rows) > len(rows)  # commas may be in values
    if len(rows) < 3 or separated or any(separator in line for line in firsts):
        return
    spaces = Counter(gap.start() for row in rows for gap in re.finditer(" ", row[:1000]))
    padded = Counter(
        at for row in rows for gap in re.finditer(r"(?<=\S)  +(?=\S)", row[:1000]) for at in range(*gap.span())
    )
    for at, count in padded.items():
        in_header = any(line[:at].strip() and line[at : at + 1] == " " and line[at:].strip() for line in firsts)
        if in_header and 2 * count >= len(rows) and spaces[at] >= 0.9 * sum(len(row) > at for row in rows):
            raise UserError(f"{name} is fixed-width text, whose columns are lined up with spaces. {_SAVE_AS_CSV}")

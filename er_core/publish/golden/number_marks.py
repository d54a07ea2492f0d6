"""Write a column's numbers with one decimal mark, one grouping and one place for the unit. The digits stay."""

from collections.abc import Sequence

import polars as pl

from er_core.prepare.numbers import read_numbers
from er_core.publish.golden.date_formats import USUAL

_PLAIN = r"^-?[0-9]+(?:\.[0-9]+)?$"
_PARTS = r"^(?<before>[^0-9]*?)(?<body>[.,]?[0-9](?:[0-9.,\s'’]*[0-9])?)(?<after>(?:[^0-9.,][^0-9]*)?)$"
_SIGN = r"[-+−()]"
_NO_LOSS = r"^\s*(?:\([0-9]+\)|[0-9]+-)\s*$"  # (1999) and 1999- may be years, and not an accountant's losses
_MARKS = [(decimal, group) for decimal in ".," for group in ("", *",. '’\u00a0\u202f") if group != decimal]
_SAMPLE = 500


def one_number_format(columns: Sequence[pl.Series], style: str, standard: bool) -> list[pl.Series]:
    """Each table's column in the usual format of them all, or as `-1234.5` if there is none or it must be `standard`.

    A value that is no number stays as it is.
    """
    if style == "comma" or not all(column.str.contains(_PLAIN).all() for column in columns):
        distinct = [column.drop_nulls().unique() for column in columns]
        read = read_numbers(distinct, style)
        parts = pl.concat(_parts(distinct[n], pl.Series(numbers), n) for n, (_, numbers) in enumerate(read))
        parts = parts.with_columns(new=_written(parts, standard)).filter(pl.col("new") != pl.col("old"))
        columns = [column.replace(*parts.filter(table=n).select("old", "new")) for n, column in enumerate(columns)]
    # Whole numbers that went through floats, as pandas' do beside a blank, end in `.0`.
    stacked = pl.concat(columns)
    if 0 < stacked.str.ends_with(".0").sum() == stacked.str.contains(".", literal=True).sum() < stacked.count():
        return [column.str.strip_suffix(".0") for column in columns]
    return list(columns)


def _parts(values: pl.Series, numbers: pl.Series, table: int) -> pl.DataFrame:
    """Each number's `sign`, its `whole` and `fraction` digits, and what stands `before` and `after` them."""
    parts = values.str.replace(_NO_LOSS, "").str.strip_chars().str.extract_groups(_PARTS).struct.unnest()
    parts = parts.with_columns(old=values, number=numbers, table=pl.lit(table))
    readings = [pl.col("body").str.replace_all(f"[^0-9{mark}]", "").str.replace(",", ".") for mark in ".,"]
    size = pl.col("number").abs()
    digits = pl.coalesce(pl.when(each.cast(pl.Float64, strict=False) == size).then(each) for each in readings)
    plus = pl.col("before").str.extract(r"(\+)").fill_null("")
    return parts.with_columns(
        pl.col("before", "after").str.replace_all(_SIGN, ""),
        sign=pl.when(pl.col("number") < 0).then(pl.lit("-")).otherwise(plus),
        whole=digits.str.extract("^([0-9]*)").replace("", "0"),
        fraction=digits.str.extract(r"\.([0-9]+)"),
    ).drop_nulls("whole")


def _written(parts: pl.DataFrame, standard: bool) -> pl.Expr:
    """A number is taken to be in the column's only currency. Of several, and of percentages, each keeps its unit."""
    before, after, sign = pl.col("before"), pl.col("after"), pl.col("sign")
    unit = (before + after).str.strip_chars()
    units = set(parts.select(unit.unique()).to_series()) - {""}
    own_units = len(units) > 1 or "%" in units
    sample = parts.sort("old").gather_every(len(parts) // _SAMPLE + 1)
    found = sample.select((_digits(*marks) == pl.col("body")).sum().alias(str(marks)) for marks in _MARKS).row(0)
    around = sample.group_by("before", "after").len().sort("len", descending=True)
    if not standard and len(sample) and min(max(found), around["len"][0]) >= USUAL * len(sample):
        usual = (before, after) if own_units else (pl.lit(around["before"][0]), pl.lit(around["after"][0]))
        return sign + usual[0] + _digits(*_MARKS[found.index(max(found))]) + usual[1]
    suffix = (" " + unit).replace({" ": "", " %": "%"}) if own_units else pl.lit("")
    return sign + _digits(".", "") + suffix


def _digits(decimal: str, group: str) -> pl.Expr:
    whole = pl.col("whole")
    if group:
        whole = whole.str.reverse().str.replace_all(r"([0-9]{3})\B", f"${{1}}{group}").str.reverse()
    return whole + (decimal + pl.col("fraction")).fill_null("")

"""Dates in the ways that people write them, as days since 1970."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from er_core.core.arrays import Bools, Floats, Ints
from er_core.prepare.ambiguity import settle
from er_core.prepare.text import tokenise

# How each month's name begins in English, French, German, Spanish, Italian, Dutch and Portuguese, without accents.
_MONTHS = [
    *("jan ene gen", "feb fev", "mar mrt mrz", "apr abr avr", "may mai mag mei", "jun juin giu"),
    *("jul juil lug", "aug aou ago", "sep set", "oct okt ott out", "nov", "dec dic dez"),
]
BEFORE_CLOCK = r"(?i)[t, ]+(?:at )?"
_TIME = BEFORE_CLOCK + r"[0-9]{1,2}:[0-9]{2}[0-9:.]* ?(?:[ap]\.?m\.?)? ?(?:z|utc|gmt)? ?(?:[-+][0-9:]{2,5})?$"
CLOCK = (
    r"(?i)(?<h>[0-9]{1,2}):(?<m>[0-9]{2})(?::(?<s>[0-9]{2}))?(?<fraction>[0-9.]*) ?(?:(?<half>[ap])\.?m\.?)? ?"
    r"(?<utc>z|utc|gmt)? ?(?:(?<sign>[-+])(?<zh>[0-9]{2}):?(?<zm>[0-9]{2})?)?$"
)
_DAY = 86_400
_FILLER = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* | (?:of|de|年|月)\b| 日$"
_PARTS = r"^(?<a>[0-9]{1,4}|[a-z]{3,10}) (?<b>[0-9]{1,2}|[a-z]{3,10}) (?<c>[0-9]{4}|[0-9]{1,2})$"
_LAST_SHORT_YEAR = 39  # '39 is 2039, and '40 is 1940
_YEARS = (1000, 2200)
SERIAL = "^[0-9]{5}$"  # how a spreadsheet shows a date that has lost its format


def _days(*dates: str) -> list[int]:
    return [(date.fromisoformat(text) - date(1970, 1, 1)).days for text in dates]


_NEVER_A_DATE = _days("0001-01-01", "1753-01-01", "1899-12-30", "9999-01-01", "9999-09-09", "9999-12-31")
_SUSPECT = _days("1800-01-01", "1899-12-31", "1900-01-01", "1901-01-01", "1904-01-01", "1970-01-01", "2099-12-31")
_MANY = 0.005


def are_dates(values: pl.Series) -> Bools:
    """Which values can be read as a date in a likely year."""
    first, last = _days(f"{_YEARS[0]}-01-01", f"{_YEARS[1]}-01-01")
    days = np.fmin(*_readings(values))
    return ((days >= first) & (days < last)) | np.isin(days, _NEVER_A_DATE)


def read_dates(columns: Sequence[pl.Series], counts: Sequence[Ints], style: str) -> list[tuple[pl.Series, Floats]]:
    """The text (`yyyy mm dd hhmmss`) and days of each table's distinct values, given how many records have each.

    A date that is damaged, or could be either way round, keeps its tokens and has no days. A stock date is blank.
    """
    settled = settle([_readings(values) for values in columns], {"dmy": 0, "mdy": 1}.get(style), None)
    all_days, all_counts = np.concatenate(settled), np.concatenate(counts)
    many = max(2, _MANY * all_counts[~np.isnan(all_days)].sum())
    stock = _NEVER_A_DATE + [day for day in _SUSPECT if all_counts[all_days == day].sum() >= many]
    read = []
    for side, (values, days, seconds) in enumerate(zip(columns, settled, _times_of_day(columns), strict=True)):
        days = _in_the_known_century(values, days, settled[side - 1]) if len(columns) > 1 else days
        if (serial := values.str.contains(SERIAL)).sum() > len(values) / 2:
            days[serial.arg_true()] = values.filter(serial).cast(pl.Float64).to_numpy() + _days("1899-12-30")
        blank = np.isin(days, stock)
        if seconds is None:
            text = pl.Series(days, nan_to_null=True).cast(pl.Int32).cast(pl.Date).dt.to_string("%Y %m %d")
        else:
            moment = days * _DAY + seconds
            text = pl.Series(1000 * moment, nan_to_null=True).cast(pl.Int64).cast(pl.Datetime("ms"))
            text, days = text.dt.to_string("%Y %m %d %H%M%S"), moment / _DAY
        if len(unread := np.flatnonzero(np.isnan(days))):
            text.scatter(unread, _spaced(values.gather(unread)))
        read.append((text.scatter(np.flatnonzero(blank), None), np.where(blank, np.nan, days)))
    return read


def _times_of_day(columns: Sequence[pl.Series]) -> Sequence[Floats | None]:
    """The seconds since midnight, as finely as every table gives them, and in UTC if every table gives its offset.

    There are none unless every table has times: a date alone is the same day as any time within it.
    """
    if not all(2 * values.head(1000).str.contains(_TIME).sum() > values.head(1000).count() for values in columns):
        return [None] * len(columns)
    clocks = []
    for values in columns:
        parts = values.str.extract_groups(CLOCK).struct.unnest()
        hour, minute, second, hours, minutes = (
            parts[name].cast(pl.Float64).fill_null(0).to_numpy() for name in ("h", "m", "s", "zh", "zm")
        )
        half = parts["half"].str.to_lowercase()
        hour = np.where(half.is_null(), hour, hour % 12 + 12 * half.eq_missing("p").to_numpy())
        offset = np.where(parts["sign"].eq_missing("-"), -60, 60) * (60 * hours + minutes)
        clocks.append((3600 * hour + 60 * minute, second, offset, (parts["utc"].count() + parts["sign"].count()) > 0))
    if not all(minutes.any() for minutes, *_ in clocks):
        return [None] * len(columns)
    fine, zoned = all(clock[1].any() for clock in clocks), all(clock[3] for clock in clocks)
    return [minutes + fine * second - zoned * offset for minutes, second, offset, _ in clocks]


def _readings(values: pl.Series) -> tuple[Floats, Floats]:
    """The days if the day comes before the month, and if it comes after."""
    iso = values.str.to_date("%Y-%m-%d", strict=False, cache=False).cast(pl.Float64).to_numpy()
    day_first = np.where(values.str.contains("^[0-9]{4}-").fill_null(False).to_numpy(), iso, np.nan)
    month_first = day_first.copy()
    if len(rest := np.flatnonzero(np.isnan(day_first))):
        day_first[rest], month_first[rest] = _parse(values.gather(rest))
    return day_first, month_first


def _spaced(values: pl.Series) -> pl.Series:
    """Tokens, with no time of day and with the parts of a compact date apart."""
    values = values.str.replace(_TIME, "").str.replace_all(".", " ", literal=True)
    return tokenise(values).str.replace("^((?:1[5-9]|20|99)[0-9]{2})([0-9]{2})([0-9]{2})$", "$1 $2 $3")


def _parse(values: pl.Series) -> tuple[Floats, Floats]:
    words = _spaced(values).str.replace_all(_FILLER, "").str.replace(r"([0-9])(?:st|nd|rd|th|er) ", "$1 ")
    words = words.str.replace("^([0-9]{1,2})([a-z]{3})([0-9]+)$", "$1 $2 $3")
    parts = words.str.extract_groups(_PARTS).struct.unnest()
    a, b, c = (part.cast(pl.Float64, strict=False).to_numpy() for part in parts)
    a_digits, _, c_digits = (part.str.len_bytes().to_numpy() for part in parts)
    a_month, b_month = _months(parts["a"]), _months(parts["b"])
    year = np.select([c_digits == 4, c_digits == 2], [c, c + 1900 + 100 * (c <= _LAST_SHORT_YEAR)], np.nan)
    year_first = _day(np.where(a_digits == 4, a, np.nan), np.fmin(b, b_month), c)
    certain = np.fmin.reduce([year_first, _day(year, b_month, a), _day(year, a_month, b)])
    return np.fmin(certain, _day(year, b, a)), np.fmin(certain, _day(year, a, b))


def _months(words: pl.Series) -> Floats:
    numbers = {start: number for number, starts in enumerate(_MONTHS, 1) for start in starts.split()}
    starts = words.str.extract(f"^({'|'.join(numbers)})")
    return starts.replace_strict(numbers, default=None, return_dtype=pl.Float64).to_numpy()


def _day(year: Floats, month: Floats, day: Floats) -> Floats:
    """Days since 1970, or NaN where there is no such date."""
    months = np.nan_to_num((year - 1970) * 12 + month - 1).astype(int).astype("datetime64[M]")
    first, after = (start.astype("datetime64[D]").astype(float) for start in (months, months + 1))
    valid = (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= after - first)
    return np.where(valid, first + day - 1, np.nan)


def _in_the_known_century(values: pl.Series, days: Floats, known: Floats) -> Floats:
    """Move a date whose year has two digits back a century where only that date is in the other table."""
    short = ~values.str.contains("[0-9]{4}").fill_null(True).to_numpy()
    if not short.any():
        return days
    dates = pl.Series(days, nan_to_null=True).cast(pl.Int32).cast(pl.Date)
    earlier = dates.dt.offset_by("-100y").cast(pl.Float64).to_numpy()
    return np.where(short & np.isin(earlier, known) & ~np.isin(days, known), earlier, days)

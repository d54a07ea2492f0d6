"""Write a column's dates in one format."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from er_core.prepare.dates import BEFORE_CLOCK, CLOCK, read_dates

USUAL = 0.9  # a column keeps a format that this share of its distinct values have

_ISO = "%Y-%m-%d"
_YEAR_FIRST = [_ISO, "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"]
_YEAR_LAST = [
    *("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m/%d/%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
]
_YEAR_LAST += [padded.replace("%d", "%-d").replace("%m", "%-m") for padded in _YEAR_LAST]
_TIME = BEFORE_CLOCK + "[0-9]{1,2}:[0-9]{2}.*$"  # with any zone, known or not
_FULL_YEAR = "[0-9]{4}"
_SAMPLE = 500


def one_date_format(columns: Sequence[pl.Series], style: str, standard: bool) -> list[pl.Series]:
    """Each table's column in the usual format of them all, or in ISO 8601 if there is none or it must be `standard`.

    A value that is no date, or that could be either way round, stays as it is.
    """
    timed = any(column.str.contains(":", literal=True).any() for column in columns)
    days = [column.str.strip_chars().str.replace(_TIME, "") if timed else column for column in columns]
    distinct = [column.filter(~column.str.contains(":", literal=True)).unique() for column in days]
    dates = _read(distinct, style)
    usual = None if standard else _usual_format(pl.concat(distinct), pl.concat(dates))
    if usual is None and not standard and not pl.concat(distinct).str.contains(_FULL_YEAR).any():
        return list(columns)  # ISO 8601 would have to guess the century
    times = _times(columns, standard or usual is None) if timed else [None] * len(columns)
    rewritten = []
    for column, day, time, old, date in zip(columns, days, times, distinct, dates, strict=True):
        new = date.dt.to_string(usual or _ISO)
        chosen = new.is_not_null() if timed else (new != old).fill_null(False)
        if chosen.any():
            day = day.replace_strict(old.filter(chosen), new.filter(chosen), default=None)
            column = (day if time is None else day + time.fill_null("")).fill_null(column)
        rewritten.append(column)
    return rewritten


def _read(columns: Sequence[pl.Series], style: str) -> list[pl.Series]:
    """The dates. A year of two digits is put in the century that suits the column's full years, if it has any."""
    read = read_dates(columns, [np.zeros(len(column), int) for column in columns], style)
    dates = [pl.Series(days, nan_to_null=True).cast(pl.Int32).cast(pl.Date) for _, days in read]
    short = [~column.str.contains(_FULL_YEAR) for column in columns]
    years = pl.concat(dates).filter(~pl.concat(short)).dt.year().drop_nulls().to_numpy()
    if not len(years):
        return dates
    middle = np.quantile(years, [0.02, 0.98]).mean()
    for table, (date, is_short) in enumerate(zip(dates, short, strict=True)):
        if is_short.sum() <= (1 - USUAL) * len(is_short):  # so few are slips of the hand, and not the table's format
            dates[table] = date.set(is_short, None)
        else:
            shift = ((middle - date.dt.year()) / 100).round().cast(pl.Int64) * 100 * is_short.cast(pl.Int64)
            dates[table] = date.dt.offset_by(shift.cast(pl.String) + "y")
    return dates


def _usual_format(written: pl.Series, dates: pl.Series) -> str | None:
    """Where no year has four digits, ISO 8601 is no choice, and a third of the values will do."""
    known = pl.DataFrame({"written": written, "date": dates}).drop_nulls().sort("written", "date")
    written, dates = known.gather_every(len(known) // _SAMPLE + 1)
    formats, share = _YEAR_FIRST + _YEAR_LAST, USUAL
    if not written.str.contains(_FULL_YEAR).any():
        formats, share = [each.replace("%Y", "%y") for each in _YEAR_LAST], 1 / 3
    found = pl.select((pl.lit(dates).dt.to_string(each) == written).sum().alias(each) for each in formats).row(0)
    return formats[np.argmax(found)] if max(found) >= share * len(written) else None


def _times(columns: Sequence[pl.Series], standard: bool) -> Sequence[pl.Series | None]:
    """What follows each date: as it is, if all are written alike, and otherwise as in ` 09:30:00+01:00`."""
    times = [column.str.strip_chars().str.extract(_TIME, 0) for column in columns]
    distinct = pl.concat(times).drop_nulls().unique()
    shapes = distinct.str.replace_all(r"[0-9]+(?:\.[0-9]+)?", "0").str.replace_many(["+", "p", "P"], ["-", "a", "A"])
    if shapes.n_unique() == 1 and not standard:
        return times
    hour, half = pl.col("h").cast(pl.Int32), pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    utc = pl.when(pl.col("utc").is_not_null()).then(pl.lit("+00:00")).otherwise(pl.lit(""))
    zone = (pl.col("sign") + pl.col("zh") + ":" + pl.col("zm").fill_null("00")).fill_null(utc)
    second = (
        pl.when(pl.col("fraction") == "").then(pl.col("s").fill_null("00")).otherwise(pl.col("s") + pl.col("fraction"))
    )
    clock = pl.format(" {}:{}:{}{}", hour.cast(pl.String).str.zfill(2), "m", second, zone)
    new = (
        distinct.str.extract_groups(f"^{BEFORE_CLOCK}{CLOCK}")
        .struct.unnest()
        .select(clock)
        .to_series()
        .fill_null(distinct)
    )
    return [time.replace(distinct, new) for time in times]

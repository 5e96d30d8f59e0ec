"""Dates and times. They are never inputs, but they say which rows are the latest."""

import re
import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from fuzzyweb.rules.rows.cells import sample_of

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = rf"""\d{{4}}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{{2,4}} | (?:19|20)\d\d[-/][01]\d
    | \d\d?\.?[-/\ ]?{_MONTH}[-/\ ,]*\d{{2,4}} | {_MONTH}[-\ ]\d\d?,?\ ?\d{{2,4}}"""
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\ ?(?:[ap]m)?\ ?(?:Z|UTC|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},?\ )?(?:{_DAY})(?:[T\ ,]+{_TIME})? | {_TIME}", re.VERBOSE | re.IGNORECASE
)
_CLOCK = r"(\d\d?)[:.](\d\d)(?:[:.](\d\d(?:\.\d+)?))?(?: ?([aApP])[mM])?"


def is_date(cell: str) -> bool:
    return len(cell) < 60 and bool(_DATE.fullmatch(cell))


def moments(columns: list[pd.Series]) -> pd.Series | None:
    """Sortable values from the first column of days, with the first of clock times added."""
    clocks = [column for column in columns if _is_clock(column)]
    days = [column for column in columns if not _is_clock(column)]
    if not days:
        return _clock_times(clocks[0]) if clocks else None
    if days[0].dtype.kind in "if":
        return days[0]
    dates = _dates(days[0])
    if clocks:
        dates += _clock_times(clocks[0]).fillna(pd.Timedelta(0))
    return dates if dates.count() else None


def _is_clock(column: pd.Series) -> bool:
    """18.00.00 is a time and 18.03.04 a date, which never has a day or month of 00."""
    sample = sample_of(column) if column.dtype == "str" else []
    times = [cell for cell in sample if re.fullmatch(_CLOCK, cell)]
    return 2 * len(times) > len(sample) and any(":" in t or "00." in t for t in times)


def _clock_times(column: pd.Series) -> pd.Series:
    places, texts = pd.factorize(column)
    parts = pd.Series([*texts, ""]).str.extract(_CLOCK)
    hours, minutes, seconds = (parts[place].astype(float) for place in range(3))
    hours = hours.where(parts[3].isna(), hours % 12 + 12 * parts[3].isin(["p", "P"]))
    times = pd.to_timedelta(3600 * hours + 60 * minutes + seconds.fillna(0), unit="s")
    return pd.Series(times.array.take(places), column.index, name=column.name)


def _dates(column: pd.Series) -> pd.Series:
    """Day first or month first: whichever reads more cells, and then makes the smaller steps."""
    places, texts = pd.factorize(column)
    if not len(texts):
        return pd.to_datetime(column)
    with warnings.catch_warnings(action="ignore"):  # pandas warns of the guess that is tested here
        orders = [False] if re.match(r"\d{4}", texts[0]) else [False, True]
        readings = [_parsed(texts, day_first) for day_first in orders]
    best = min(readings, key=lambda dates: (-dates.count(), dates.diff().abs().mean()))
    return pd.Series(best.array.take(places, allow_fill=True), column.index, name=column.name)


def _parsed(texts: pd.Index, day_first: bool) -> pd.Series:
    """One format for all the cells, unless they differ in their form."""
    usual = texts[len(texts) // 2]
    if short := re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d", usual):
        form = short[1].join(["%d", "%m", "%y"] if day_first else ["%m", "%d", "%y"])
    else:
        form = guess_datetime_format(usual, day_first) or "mixed"
    form = "ISO8601" if re.match(r"\d{4}-\d\d-", usual) else form
    dates = pd.to_datetime(texts, format=form, dayfirst=day_first, errors="coerce", utc=True)
    return pd.Series(dates.tz_localize(None))

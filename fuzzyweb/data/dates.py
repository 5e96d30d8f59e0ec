"""Dates and times as people write them, in one column or spread over several."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = rf"""\d{{4}}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{{2,4}}
    | \d\d?\.?[-/\ ]?{_MONTH}[-/\ ,]*\d{{2,4}} | {_MONTH}[-\ ]\d\d?(?:,\ ?|\ )\d{{2,4}}"""
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\ ?(?:[ap]m)?"
_ZONE = r"(?<=[\dmM]) ?(?:Z|UTC|[-+]\d\d:?\d\d)$"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},?\ )?(?:{_DAY})(?:[T\ ,]+{_TIME}\ ?(?:Z|UTC|[-+]\d\d:?\d\d)?)?",
    re.VERBOSE | re.IGNORECASE,
)
# A year and a part of it, in either order: 1945Q1, 1995M01, 2015-W02, Jan-95, 03/1995.
_PART = rf"(?P<part>q[1-4]|h[12]|[mw]\d\d?|{_MONTH}"
_PERIODS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:fy ?)?(?P<year>(?:1[6-9]|2[01])\d\d)[-/_ :]?{_PART}|(?<=[-/])(?:0[1-9]|1[0-2]))",
        rf"{_PART}|(?:0?[1-9]|1[0-2])(?=[-/]\d{{4}}))[-/_ ',]+(?P<year>(?:1[6-9]|2[01])?\d\d)",
    )
]
_SHORT_YEAR = re.compile(rf"^(\d\d?[-/. ](?:\d\d?|{_MONTH})[-/. ])(\d\d)\b", re.IGNORECASE)
_LAST_YEAR = 2049  # of those that two digits can end on

_PARTS = {
    "year": ("year|yr|jahr|ano|año|annee|année|anno", 1600, 2199),
    "quarter": ("quarter|qtr", 1, 4),
    "month": ("month|mo|mon|mnth|monat|mes|mois|mese", 1, 12),
    "week": ("week|wk", 1, 53),
    "day": ("day|dd|tag|dia|día|jour|giorno", 1, 31),
    "hour": ("hour|hr|stunde|hora|heure", 0, 24),
    "minute": ("minute|min", 0, 59),
}
"""What a column that holds one part of a time is called, and its least and greatest value."""


def is_date(cell: str) -> bool:
    return len(cell) < 60 and bool(_DATE.fullmatch(cell) or _period(cell))


def part_of(column: pd.Series) -> str | None:
    """The part of a time that this column holds, if its name and its values agree on one."""
    for part, (names, least, most) in _PARTS.items():
        if re.fullmatch(names, str(column.name).casefold()):
            values = _part_numbers(column).dropna()
            fits = values.between(least, most).all() and (values % 1 == 0).all()
            return part if fits and len(values) == column.count() > 0 else None
    return None


def moments(
    columns: Sequence[pd.Series], day_first: bool | None = None, local: bool = False
) -> pd.Series:
    """Dates, or else the first column's plain numbers. The others add a part each, or hours.

    With `local`, a time zone is ignored, so that the hour and the weekday are those written.
    """
    first, *rest = columns
    parts = {part_of(column) or "hour": _part_numbers(column) for column in rest}
    if part_of(first) == "year" and parts:
        dates = _assembled(_part_numbers(first), parts)
    elif first.dtype.kind in "if":
        dates = _from_numbers(first)
    else:
        dates = _from_text(first, day_first, local)[0]
    for part, unit in (("hour", 3600), ("minute", 60)):
        if part in parts and dates.dtype.kind == "M":
            dates = dates + pd.to_timedelta((parts[part].fillna(0) * unit).round(), unit="s")
    return dates.rename(str(first.name))


def is_day_first(column: pd.Series) -> bool:
    return column.dtype.kind not in "if" and _from_text(column, None, local=False)[1]


def _part_numbers(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "if":
        return column.astype(float)
    numbers = {text: _number_in(str(text)) for text in column.dropna().unique()}
    return column.map(numbers).astype(float)


def _number_in(text: str) -> float:
    """Of a month's name, or of Q3 or 03."""
    if re.fullmatch(_MONTH, text, re.IGNORECASE):
        return _MONTH.index(text[:3].lower()) // 4 + 1
    digits = re.fullmatch(r"[a-zA-Z]?(\d{1,4})", text)
    return float(digits[1]) if digits else np.nan


def _assembled(years: pd.Series, parts: dict[str, pd.Series]) -> pd.Series:
    if "week" in parts and "day" not in parts:
        fourth = _assembled(years, {}) + pd.Timedelta(days=3)  # always in week 1, as ISO counts
        return fourth + pd.to_timedelta(7 * (parts["week"] - 1) - fourth.dt.day_of_week, unit="D")
    months = parts.get("month", 3 * parts["quarter"] - 2 if "quarter" in parts else 1)
    whole = pd.DataFrame({"year": years, "month": months, "day": parts.get("day", 1)})
    return pd.to_datetime(whole, errors="coerce")


def _from_numbers(numbers: pd.Series) -> pd.Series:
    """20240131 and 202401 are dates. Unix counts seconds from 1970, and a spreadsheet days."""
    low, high = numbers.min(), numbers.max()
    for form, size in (("%Y%m%d", 10_000), ("%Y%m", 100)):
        if 1800 * size < low <= high < 2200 * size:
            dates = pd.to_datetime(
                numbers.astype(str).str.split(".").str[0], format=form, errors="coerce"
            )
            if dates.count() == numbers.count():
                return dates
    for unit, least, most in (("s", 10**9, 4 * 10**9), ("ms", 10**12, 4 * 10**12)):
        if least < low <= high < most:
            return pd.to_datetime(numbers, unit=unit)  # type: ignore[call-overload]
    if 25_000 < low <= high < 60_000:
        return pd.to_datetime(numbers, unit="D", origin="1899-12-30")
    return numbers.astype(float)


def _from_text(column: pd.Series, day_first: bool | None, local: bool) -> tuple[pd.Series, bool]:
    """Day first or month first: whichever reads more cells, then is expected, then is steadier."""
    places, found = pd.factorize(column)
    texts = pd.Series(found).astype("str")
    if not len(texts):
        return pd.Series(pd.NaT, column.index, "datetime64[s]"), False
    usual = texts[len(texts) // 2]
    if local and ":" in usual and re.search(_ZONE, usual):
        texts = texts.str.replace(_ZONE, "", regex=True)
    if _SHORT_YEAR.match(usual):
        short = texts.str.extract(_SHORT_YEAR)
        years = _with_centuries(short[1].astype(float)).astype("Int64").astype("str")
        texts = (short[0] + years + texts.str.replace(_SHORT_YEAR, "", regex=True)).fillna(texts)
    if _period(usual):
        readings = {False: _periods(texts)}
    else:
        orders = [False] if re.match(r"\d{4}", texts[0]) else [False, True]
        with warnings.catch_warnings(action="ignore"):  # pandas warns of the guess being tested
            readings = {order: _parsed(texts, order) for order in orders}

    def faults(order: bool) -> tuple[float, ...]:
        dates = readings[order].dropna()
        is_sorted = dates.is_monotonic_increasing or dates.is_monotonic_decreasing
        steps = dates.sort_values().diff().dt.total_seconds().fillna(0).to_numpy()
        return -len(dates), day_first not in (None, order), not is_sorted, float(steps @ steps)

    best = min(readings, key=faults)
    return pd.Series(readings[best].array.take(places, allow_fill=True), column.index), best


def _period(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in _PERIODS)), None)


def _periods(texts: pd.Series) -> pd.Series:
    """Each one's first day."""
    found = pd.DataFrame([m.groupdict() if (m := _period(text)) else {} for text in texts])
    years, numbers = _with_centuries(found["year"].astype(float)), _part_numbers(found["part"])
    letters = found["part"].str.lower().str.extract(r"^([qhw])\d")[0]
    months = (numbers - 1) * letters.map({"q": 3, "h": 6}).fillna(1) + 1
    by_month = _assembled(years, {"month": months.mask(letters == "w")})
    return by_month.fillna(_assembled(years, {"week": numbers.where(letters == "w")}))


def _with_centuries(years: pd.Series) -> pd.Series:
    """Years of two digits form one run, which ends before the widest gap between them."""
    short = np.unique(years[years < 100])
    if not len(short):
        return years
    last = short[np.diff(short, append=short[0] + 100).argmax()]
    end = _LAST_YEAR - (_LAST_YEAR - last) % 100
    return years.mask(years < 100, end - (last - years) % 100)


def _parsed(texts: pd.Series, day_first: bool) -> pd.Series:
    """One format for all the cells, unless they differ in their form."""
    usual = texts[len(texts) // 2]
    form = guess_datetime_format(usual, day_first) or "mixed"
    form = "mixed" if "%B" in form and "may" in usual.lower() else form  # short and long alike
    form = "ISO8601" if re.match(r"\d{4}-\d\d-", usual) else form
    dates = pd.to_datetime(texts, format=form, dayfirst=day_first, errors="coerce", utc=True)
    return dates.dt.tz_localize(None)

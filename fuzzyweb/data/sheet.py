"""What the readers of xlsx and xls give, and what a stored number shows under its format."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache, partial
from typing import TypeAlias

from xlrd import xldate_as_datetime

from fuzzyweb.data.grid import Region
from fuzzyweb.rules.spelling import number_text, percent_text

NO_VALUE = "#NO VALUE"
"""Stands for a formula that was never calculated."""

# A file gives only the number of these formats. Those from 27 up are East Asian.
_BUILT_IN = {9: "0%", 10: "0%", 46: "[h]"}
_BUILT_IN |= dict.fromkeys([*range(14, 23), *range(27, 37), *range(50, 59)], "d")
_BUILT_IN |= dict.fromkeys([18, 19, 20, 21, 32, 33, 45, 47], "h")
# Text, padding as wide as a character, a character that fills the cell, and colours or locales.
_NOT_CODES = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[(?![hms]+\])[^\]]*\]|general')
_LONGEST_DURATION = 1000  # in days: a later time of day has a real date
_LAST_DAY = 2_957_003  # of the year 9999, in either count of days


@dataclass
class Sheet:
    """What is learned beside a sheet's rows while they are read.

    `native` are the places of columns with true numbers. `unsure` has the rows, by place, of
    formulas that store a 0 or a blank, perhaps for want of a result. `computed` has the places of
    those that store anything else.
    """

    merged: list[Region] = field(default_factory=list)
    native: set[int] = field(default_factory=set)
    unsure: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    computed: set[int] = field(default_factory=set)


Reader: TypeAlias = Callable[[Sheet], Iterator[tuple[int, list[str]]]]
"""Gives a sheet's rows in order, each with its number."""

Show: TypeAlias = Callable[[float], str]


@lru_cache(1024)
def shown_by(number: int, code: str | None, is_1904: bool) -> Show:
    """For a format with this number or code. It gives a number its meaning, and never rounds it."""
    code = (code or _BUILT_IN.get(number, "")).lower()
    codes = _NOT_CODES.sub("", code).partition(";")[0]
    if "%" in codes:
        return percent_text
    if re.search("[dmyhs]", codes):
        is_clock = bool(re.search(r"[hs]|\[", codes)) and not re.search("[dy]", codes)
        return partial(_time_text, is_clock, "[" in codes, is_1904)
    if "".join(map("".join, _NOT_CODES.findall(code.partition(";")[0]))).strip() == "%":
        return lambda value: f"{number_text(value)}%"
    return number_text


def _time_text(is_clock: bool, is_elapsed: bool, is_1904: bool, days: float) -> str:
    if not abs(days) <= _LAST_DAY:
        return number_text(days)
    if is_elapsed or days < 0 or (is_clock and 1 <= days < _LONGEST_DURATION):
        return str(timedelta(milliseconds=round(days * 86_400_000)))
    moment = xldate_as_datetime(days, is_1904)
    return str(moment.time()) if days < 1 else date_text(moment)


def date_text(moment: datetime) -> str:
    return str(moment).removesuffix(" 00:00:00")

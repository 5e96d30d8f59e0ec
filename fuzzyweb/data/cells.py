"""What one cell says: a blank, a date, a word, or a number as people write numbers."""

import re
import unicodedata
from typing import NamedTuple

BLANKS = frozenset(
    {
        "",
        "?",
        "NA",
        "N/A",
        "N/a",
        "n/a",
        "#N/A",
        "<NA>",
        "NaN",
        "nan",
        "NULL",
        "Null",
        "null",
        r"\N",
    }
)
"""Blank in any column."""

NUMBER_BLANKS = BLANKS | {"-", "--", "–", "—", ".", "..", "na", "n.a.", "NAN", "None", "missing"}
"""Blank among numbers. Among words, "None" or "-" may be a real answer."""

_CURRENCY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₩₽₺])"
_NUMBER = re.compile(
    rf"""(?P<open>\()? (?P<sign>[-+])?\ ? (?P<currency>{_CURRENCY})?\ ? (?P<late_sign>-)?
    (?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?) (?P<exponent>[eE][-+]?[0-9]+)?
    (?P<last_sign>-)?\ ? (?P<unit>{_CURRENCY}|[%‰]|°?[^\W\d_]{{1,10}}[23]?(?:/\w{{1,4}})?|°)?
    (?(open)\))""",
    re.VERBOSE,
)
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{other}' ])(?:[0-9]{{2,3}}\1)*[0-9]{{3}})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
_LONGEST_NUMBER = 120
_TYPOGRAPHY = str.maketrans("−–’", "--'")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = rf"""\d{{4}}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{{2,4}} | (?:19|20)\d\d[-/][01]\d
    | \d\d?\.?[-/\ ]?{_MONTH}[-/\ ,]*\d{{2,4}} | {_MONTH}[-\ ]\d\d?,?\ ?\d{{2,4}}"""
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\ ?(?:[ap]m)?\ ?(?:Z|UTC|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},?\ )?(?:{_DAY})(?:[T\ ,]+{_TIME})? | {_TIME}", re.VERBOSE | re.IGNORECASE
)


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. None if it cannot be."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""

    def value(self, decimal: str) -> float | None:
        return self.with_point if decimal == "." else self.with_comma

    @property
    def decimal(self) -> str | None:
        """The decimal mark that this cell proves."""
        if self.with_point is None:
            return ","
        return "." if self.with_comma is None else None

    @property
    def ambiguous(self) -> bool:
        """As 1.234 and 1,234 are."""
        return self.decimal is None and self.with_point != self.with_comma


def read_number(cell: object) -> Number | None:
    """Reads 1,234.5, 1 234,5, (12), 12-, $12, 12 kg and 45%, as well as plain numbers."""
    if not isinstance(cell, str):
        is_number = isinstance(cell, int | float) and not isinstance(cell, bool)
        return Number(float(cell), float(cell)) if is_number else None  # type: ignore[arg-type]
    if len(cell) > _LONGEST_NUMBER:
        return None
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    match = _NUMBER.fullmatch(cell.strip())
    if not match:
        return None
    negative = match["sign"] == "-" or match["open"] or match["late_sign"] or match["last_sign"]
    with_point, with_comma = (
        float(f"{'-' if negative else ''}{_plain(match['digits'], mark)}{match['exponent'] or ''}")
        if _DIGITS[mark].fullmatch(match["digits"])
        else None
        for mark in ".,"
    )
    if with_point is None and with_comma is None:
        return None
    return Number(with_point, with_comma, (match["currency"] or "") + (match["unit"] or ""))


def _plain(digits: str, decimal: str) -> str:
    whole, _, fraction = digits.partition(decimal)
    return f"{re.sub('[^0-9]', '', whole)}.{fraction}"


def is_empty(cell: object) -> bool:
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())


def is_word(cell: object) -> bool:
    """Neither a number nor anything that stands for a missing one."""
    return not is_empty(cell) and str(cell).strip() not in NUMBER_BLANKS and not read_number(cell)


def is_date(cell: str) -> bool:
    return len(cell) < 60 and bool(_DATE.fullmatch(cell))


def is_code(cell: object) -> bool:
    """Digits that a number would not keep: 007, or more than a float holds."""
    return isinstance(cell, str) and bool(re.fullmatch(r"0[0-9]+|[0-9]{16,}", cell.strip()))


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed accents, single spaces, none at the ends."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def folded(text: str) -> str:
    """Equal for words that differ only in letter case, spacing, width or a final full stop."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold().removesuffix(".")

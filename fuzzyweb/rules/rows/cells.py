"""What cells say: blanks, words, and numbers as people write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from fuzzyweb.rules.checks import LARGEST

BLANKS = frozenset(
    {"", "?", "NA", "N/A", "N/a", "n/a", "#N/A", "<NA>"}
    | {"NaN", "nan", "NULL", "Null", "null", r"\N"}
)
"""Blank in any column."""

NUMBER_BLANKS = BLANKS | {"-", "--", "–", "—", ".", "..", "na", "n.a.", "NAN", "None", "missing"}
"""Blank among numbers. Among words, "None" or "-" may be a real answer."""

_CURRENCY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₩₽₺])"
_NUMBER = re.compile(
    rf"""(?P<open>\()? (?P<sign>[-+])?\ ? (?P<currency>{_CURRENCY})?\ ? (?P<late_sign>-)?
    (?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?) (?P<exponent>[eE][-+]?[0-9]+)? (?P<last_sign>-)?
    \ ? (?P<unit>{_CURRENCY}|[%‰]|°?[^\W\d_]{{1,10}}[23]?(?:/\w{{1,4}})?|°)? (?(open)\))""",
    re.VERBOSE,
)
_DIGITS = r"(?:[0-9]*|[1-9][0-9]{0,2}([,' ])(?:[0-9]{2,3}\1)*[0-9]{3})(?:\.[0-9]*)?"
_SWAP_MARKS, _TYPOGRAPHY = str.maketrans(",.", ".,"), str.maketrans("−–’", "--'")
_SAMPLE_CELLS, _DECIMAL_VOTES, _LONGEST_NUMBER = 1000, 20, 120


class Number(NamedTuple):
    """`readings` has the cell's value under each decimal mark that it allows."""

    readings: dict[str, float]
    unit: str

    def value(self, decimal: str | None) -> float:
        return self.readings.get(decimal or ".", next(iter(self.readings.values())))


class Numbers(NamedTuple):
    """A column's `values`, NaN for a blank or a stray word, and the `units` beside them.

    `units` counts the cells that have each, and `strays` holds the words, by row.
    """

    values: pd.Series
    units: Counter[str]
    strays: pd.Series


@lru_cache(2**16)
def read_number(cell: str) -> Number | None:
    """Reads 1,234.5, 1 234,5, (12), 12-, $12, 12 kg and 45%, as well as plain numbers."""
    text = unicodedata.normalize("NFKC", cell[: _LONGEST_NUMBER + 1]).translate(_TYPOGRAPHY)
    if len(cell) > _LONGEST_NUMBER or not (match := _NUMBER.fullmatch(text.strip())):
        return None
    negative = match["sign"] == "-" or match["open"] or match["late_sign"] or match["last_sign"]
    readings = {
        mark: float("-" * bool(negative) + re.sub("[,' ]", "", digits) + (match["exponent"] or ""))
        for mark, digits in ((".", match["digits"]), (",", match["digits"].translate(_SWAP_MARKS)))
        if re.fullmatch(_DIGITS, digits)
    }
    if not readings or max(map(abs, readings.values())) > LARGEST:
        return None
    return Number(readings, (match["currency"] or "") + (match["unit"] or ""))


def read_numbers(cells: pd.Series, decimal: str | None) -> Numbers:
    """From text without spaces at its ends. A cell that allows either mark takes `decimal`."""
    plain = cells.str.replace(".", "?").str.replace(",", ".") if decimal == "," else cells
    try:
        values = _floats(plain)
    except pa.ArrowInvalid:
        values = _floats(plain.where(plain.str.fullmatch(r"-?[0-9]+(\.[0-9]+)?")))
    # Arrow has read the plain numbers at once. The rest are read one distinct cell at a time.
    rest = ~(np.abs(values) <= LARGEST) & ~cells.array.isna()
    column = pd.Series(values, cells.index, name=cells.name, copy=False)
    if not rest.any():
        return Numbers(column, Counter(), cells.iloc[:0])
    places, texts = pd.factorize(cells[rest])
    words = texts.tolist()
    numbers = [read_number(word) for word in words]
    column[rest] = np.array([n.value(decimal) if n else np.nan for n in numbers])[places]
    units: Counter[str] = Counter()
    for number, count in zip(numbers, np.bincount(places).tolist(), strict=True):
        if number and number.unit:
            units[number.unit] += count
    strays = cells[rest][np.array([*map(is_word, words)], dtype=bool)[places]]
    return Numbers(column, units, strays)


def _floats(cells: pd.Series) -> np.ndarray:
    return np.require(pa.array(cells).cast(pa.float64()), requirements="W")


def sample_of(cells: pd.Series) -> list:
    """Filled cells from all down the column."""
    filled = cells.array.dropna() if cells.hasnans else cells.array
    if len(filled) <= _SAMPLE_CELLS:
        return filled.tolist()
    step = len(filled) // 10
    runs = (filled[start:][: _SAMPLE_CELLS // 10] for start in range(0, len(filled), step))
    return [cell for run in runs for cell in run.tolist()]


def decimal_shown(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells prove, as 0.5 and 1.234,5 do and 1.234 does not."""
    numbers = (read_number(cell) for cell in cells if "." in cell or "," in cell)
    proofs = (next(iter(n.readings)) for n in numbers if n and len(n.readings) == 1)
    votes = Counter(islice(proofs, _DECIMAL_VOTES))
    return max(".,", key=votes.__getitem__) if votes else None


def is_ambiguous(cell: str) -> bool:
    """As 1.234 and 1,234 are."""
    return bool((number := read_number(cell)) and len(set(number.readings.values())) > 1)


def is_word(cell: str) -> bool:
    """Neither a number nor anything that stands for a missing one."""
    return cell.strip() not in NUMBER_BLANKS and not read_number(cell)


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed accents, single spaces, none at the ends."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").strip("\0").split())


def folded(text: str) -> str:
    """Equal for words that differ only in letter case, spacing, width or a final full stop."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold().removesuffix(".")


def quoted(cell: object) -> str:
    """A cell for a message: short, on one line and free of control characters."""
    text = str(cell).strip()
    return repr(text if len(text) <= 40 else f"{text[:39]}…")

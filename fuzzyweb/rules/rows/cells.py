"""What cells say: blanks, words, and numbers as people write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.spelling import name_text, number_text

BLANKS = frozenset(
    {"", "?", "NA", "N/A", "N/a", "n/a", "#N/A", "<NA>"}
    | {"NaN", "nan", "NULL", "Null", "null", r"\N"}
)
"""Blank in any column."""

NUMBER_BLANKS = BLANKS | {"-", "--", "–", "—", ".", "..", "na", "n.a.", "NAN", "None", "missing"}
"""Blank among numbers. Among words, "None" or "-" may be a real answer."""

CLOCK = "h"
"""The unit of a time of day or a duration, such as 7:30, which is 7.5."""

SHORT_CLOCK = "m:ss"
"""The unit of 39:51 beside 1:01:15, where it may or may not be hours."""

BOUND = r"^(?:[<>]=?|[≤≥]) ?|([0-9])\+$"
"""The sign of a value that is known only to lie past a limit, as in <15 and 90+."""

_CURRENCY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₩₽₺])"
_NUMBER = re.compile(
    rf"""(?P<open>\()? (?P<sign>[-+])?\ ? (?P<currency>{_CURRENCY})?\ ? (?P<late_sign>(?<![-+])-)?
    (?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?) (?P<exponent>[eE][-+]?[0-9]+)? (?P<last_sign>-)?
    \ ? (?P<unit>{_CURRENCY}|[%‰]|°?[^\W\d_]{{1,10}}[23]?(?:/\w{{1,4}})?|°)? (?(open)\))""",
    re.VERBOSE,
)
_CLOCK = re.compile(
    r"""(?:(?P<days>-?[0-9]+)\ days?,?\ \+?|(?P<minus>-))? (?P<hours>[0-9]+)
    (?P<sixtieths>(?::[0-5][0-9]){1,2}(?:[.,][0-9]+)?) (?:\ ?(?P<half>[ap])\.?m\.?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_DOTTED_CLOCK = r"^([0-9]{1,2})\.([0-5][0-9])\.([0-5][0-9])$"
_SCALES = {"k": 3, "K": 3, "m": 6, "M": 6, "mn": 6, "B": 9, "bn": 9}
_SCALED = re.compile(rf"({_CURRENCY}?)({'|'.join(_SCALES)}|)")
_WIDEST_GAP = 100
_DIGITS = r"(?:[0-9]*|[1-9][0-9]{0,2}([,' ])(?:[0-9]{2,3}\1)*[0-9]{3})(?:\.[0-9]*)?"
_SWAP_MARKS, _TYPOGRAPHY = str.maketrans(",.", ".,"), str.maketrans("−–’", "--'")
_SAMPLE_CELLS, _DECIMAL_VOTES, _LONGEST_NUMBER = 1000, 20, 120


class Number(NamedTuple):
    """`readings` has the cell's value under each decimal mark that it allows.

    `clock` counts the parts of a time: 2 for 7:30, and 3 for 7:30:00 or 7:30 pm.
    """

    readings: dict[str, float]
    unit: str
    clock: int = 0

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
    """Reads 1,234.5, 1 234,5, (12), 12-, $12, 12 kg, 45% and 7:30, as well as plain numbers."""
    text = unicodedata.normalize("NFKC", cell[: _LONGEST_NUMBER + 1]).translate(_TYPOGRAPHY)
    if len(cell) > _LONGEST_NUMBER:
        return None
    if clock := _read_clock(text.strip()):
        return clock
    if not (match := _NUMBER.fullmatch(text.strip())):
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


def limit_of(cell: str) -> str:
    """15 for <15, and any other cell as it is."""
    return re.sub(BOUND, r"\1", cell) if cell[:1] in "<>≤≥" or cell[-1] == "+" else cell


def _read_clock(text: str) -> Number | None:
    """Python writes a long duration as 1 day, 2:03:04, and pandas any as 0 days 02:03:04."""
    if not (match := _CLOCK.fullmatch(text)):
        return None
    hours, parts = int(match["hours"]), match["sixtieths"].replace(",", ".").split(":")[1:]
    if half := match["half"]:
        hours = hours % 12 + 12 * (half in "pP")
    hours += 24 * int(match["days"] or 0)
    seconds = 3600 * hours + sum(float(p) * n for p, n in zip(parts, (60, 1), strict=False))
    value = seconds / (-3600 if match["minus"] else 3600)
    clock = 3 if half or match["days"] else 1 + len(parts)
    return Number(dict.fromkeys(".,", value), CLOCK, clock) if abs(value) <= LARGEST else None


def are_clocks(sample: list) -> bool:
    """18.00.00 and 18.45.04 are times, but a column of the likes of 18.03.04 holds dates."""
    filled = [cell for cell in sample if cell not in NUMBER_BLANKS]
    if 2 * sum(":" in cell and bool(_read_clock(cell)) for cell in filled) > len(filled):
        return True
    triples = [cell for cell in filled if cell.count(".") == 2]
    minutes = [int(m[2]) for cell in triples if (m := re.match(_DOTTED_CLOCK, cell))]
    is_no_date = any(not 1 <= minute <= 31 for minute in minutes)
    return is_no_date and len(triples) == len(minutes) > len(filled) / 2


def read_numbers(
    cells: pd.Series,
    decimal: str | None,
    unit: str | None = None,
    largest: float | None = None,
    notes: list[str] | None = None,
) -> Numbers:
    """From text without spaces at its ends. A cell that allows either mark takes `decimal`.

    `unit` and `largest` are those of training. Without them, the cells show what 7:30 and 3K are.
    """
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
    limits = [*map(limit_of, words)]
    if are_clocks(sample_of(cells)) if unit is None else unit == CLOCK:
        numbers = _clocks(limits)
    else:
        numbers = [n if n and not n.clock else None for n in map(read_number, limits)]
        bare = np.abs(values[~rest & (values != 0)])
        if scaled := _scaled(numbers, decimal, bare[~np.isnan(bare)], unit, largest):
            word, new = next(
                (w, new) for w, old, new in zip(words, numbers, scaled, strict=True)
                if old and new and old.value(decimal) != new.value(decimal)
            )  # fmt: skip
            numbers = scaled
            if notes is not None:
                notes.append(
                    f"In {name_text(str(cells.name))}, letters were read as thousands, millions or "
                    f"billions: {quoted(word)} is {number_text(new.value(decimal))}."
                )
    bounds = ((w, n) for w, cut, n in zip(words, limits, numbers, strict=True) if n and w != cut)
    if notes is not None and (bound := next(bounds, None)):
        notes.append(
            f"In {name_text(str(cells.name))}, a bound is read as its limit: "
            f"{quoted(bound[0])} is {number_text(bound[1].value(decimal))}."
        )
    column[rest] = np.array([n.value(decimal) if n else np.nan for n in numbers])[places]
    units: Counter[str] = Counter()
    for number, count in zip(numbers, np.bincount(places).tolist(), strict=True):
        if number and number.unit:
            units[number.unit] += count
    is_stray = [not n and w not in NUMBER_BLANKS for w, n in zip(words, numbers, strict=True)]
    return Numbers(column, units, cells[rest][np.array(is_stray, dtype=bool)[places]])


def _clocks(words: list[str]) -> list[Number | None]:
    numbers = [read_number(re.sub(_DOTTED_CLOCK, r"\1:\2:\3", word)) for word in words]
    if not any(n and n.clock == 3 and w[-1].isdigit() for w, n in zip(words, numbers, strict=True)):
        return numbers
    return [n._replace(unit=SHORT_CLOCK) if n and n.clock == 2 else n for n in numbers]


def _scaled(
    numbers: list[Number | None],
    decimal: str | None,
    bare: np.ndarray,
    unit: str | None,
    largest: float | None,
) -> list[Number | None] | None:
    """With $937K as $937000, unless the letters may be units or sizes, as in 300K and 32B."""
    found = [number for number in numbers if number]
    split = {own: _SCALED.fullmatch(own) for own in {number.unit for number in found}}
    parts = {own: match.groups() for own, match in split.items() if match}
    if len(parts) < len(split) or (unit and not re.fullmatch(_CURRENCY, unit)):
        return None
    short = [number for number in found if parts[number.unit][1] and number.value(decimal)]
    plain = [abs(number.value(decimal)) for number in found if not parts[number.unit][1]]
    letters = {parts[number.unit][1] for number in short}
    is_money = bool(unit) or any(currency for currency, _ in parts.values())
    is_alone = len(letters) == 1 and largest is None and not plain and not len(bare)
    # Without a currency, m is metres, and a whole number of B is bytes or a size.
    is_whole = not any(number.unit == "B" and number.value(decimal) % 1 for number in short)
    are_units = "m" in letters or ("B" in letters and is_whole and (largest or 0) < 1e9)
    if not short or is_alone or (are_units and not is_money):
        return None

    def times(number: Number) -> Number:
        currency, letter = parts[number.unit]
        power, readings = _SCALES.get(letter, 0), number.readings.items()
        return Number({m: float(Decimal(repr(v)).scaleb(power)) for m, v in readings}, currency)

    # Beside 295, or for a book that never saw more, 300K is not 300,000.
    is_sure = is_money or len(letters) > 1 or bool(letters & {"k", "mn", "bn"})
    is_sure &= largest is None or largest >= 1000 or bool(unit)
    known = bare.max(initial=max([largest or 0, *plain]))
    if not is_sure and min(abs(times(n).value(decimal)) for n in short) > _WIDEST_GAP * known:
        return None
    return [number and times(number) for number in numbers]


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
    numbers = (read_number(limit_of(cell)) for cell in cells if "." in cell or "," in cell)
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

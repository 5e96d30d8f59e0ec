"""From a column as written to a column of numbers, or of words spelled one way."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fuzzyweb.data.cells import (
    BLANKS,
    NUMBER_BLANKS,
    Number,
    folded,
    is_code,
    is_word,
    read_number,
    tidy,
)
from fuzzyweb.data.table import quoted
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.variables import label_text

_SAMPLE_CELLS = 1000
_BLOCK_CELLS = 50_000  # other threads get a turn between blocks
_MOST_TIDIED_WORDS = 20_000  # past this a column is ids or free text, and not worth the time
_SWAP_MARKS = str.maketrans(",.", ".,")
_MULTIPLIERS = frozenset({"k", "K", "M", "B", "bn", "mn", "%", "‰"})


class AmbiguousDecimalError(FuzzywebError):
    """Nothing in a file shows whether 1,234 is about one or about a thousand."""


@dataclass(frozen=True)
class Numbers:
    """`values` is NaN where a cell is blank or `stray`. `unit` stood beside the numbers."""

    values: pd.Series
    stray: pd.Series
    unit: str


def sample_of(column: pd.Series) -> list:
    """Filled cells from all down the column."""
    filled = column.dropna()
    return filled.iloc[:: len(filled) // _SAMPLE_CELLS + 1].tolist()


def decimal_shown(cells: Iterable[object]) -> str | None:
    """The decimal mark that most cells prove, as 0.5 and 1.234,5 do and 1.234 does not."""
    votes = Counter(number.decimal for number in map(read_number, cells) if number)
    if votes["."] == votes[","] == 0:
        return None
    return "," if votes[","] > votes["."] else "."


def settle_decimal(samples: dict[str, list], separator: str | None) -> str:
    """The decimal mark of a table whose columns have these cells."""
    if shown := decimal_shown(cell for cells in samples.values() for cell in cells):
        return shown
    for name, cells in samples.items():
        numbers = [(cell, number) for cell in cells if (number := read_number(cell))]
        unclear = next((cell for cell, number in numbers if number.ambiguous), None)
        if unclear is None or separator == "," or 2 * len(numbers) < len(cells):
            continue
        if "," in unclear and separator == ";":
            return ","
        beside_whole = any(isinstance(c, str) and len(c) == 3 and c.isdigit() for c, _ in numbers)
        if "," in unclear or separator == ";" or beside_whole:
            mark = "," if "," in unclear else "."
            raise AmbiguousDecimalError(
                f"In {name_text(name)}, {quoted(unclear)} is ambiguous: nothing in the file shows "
                f"whether {mark!r} marks decimals or thousands. Choose the decimal mark."
            )
    return "."


def to_numbers(column: pd.Series, decimal: str) -> Numbers:
    """The column's own cells decide its decimal mark where they can, and else `decimal` does."""
    if pd.api.types.is_numeric_dtype(column):
        stray = column.abs() > LARGEST
        return Numbers(column.mask(stray), stray, "")
    sample = sample_of(column)
    decimal = decimal_shown(sample) or decimal
    units = Counter(number.unit for number in map(read_number, sample) if number)
    unit = units.most_common(1)[0][0] if units else ""
    starts = range(0, max(len(column), 1), _BLOCK_CELLS)
    blocks = [_read_block(column.iloc[s : s + _BLOCK_CELLS], decimal, unit) for s in starts]
    values, stray = (
        pd.Series(np.concatenate(part), column.index, name=column.name)
        for part in zip(*blocks, strict=True)
    )
    return Numbers(values, stray, unit)


def _read_block(block: pd.Series, decimal: str, unit: str) -> tuple[np.ndarray, np.ndarray]:
    places, distinct = pd.factorize(block.to_numpy(dtype=object))
    cells = np.append(distinct, "")
    values, stray = np.full(len(cells), np.nan), np.zeros(len(cells), dtype=bool)
    if unit not in _MULTIPLIERS and pd.api.types.infer_dtype(cells) == "string":
        # pandas reads plain numbers at once. Only the rest are read one by one.
        plain = cells if decimal == "." else [cell.translate(_SWAP_MARKS) for cell in cells]
        values = np.array(pd.to_numeric(plain, errors="coerce"), dtype=float)
    for place in np.flatnonzero(~(np.abs(values) <= LARGEST)):
        value = _value(read_number(cells[place]), decimal, unit)
        values[place] = np.nan if value is None else value
        stray[place] = value is None and str(cells[place]).strip() not in NUMBER_BLANKS
    return values[places], stray[places]


def _value(number: Number | None, decimal: str, unit: str) -> float | None:
    if not number or (value := number.value(number.decimal or decimal)) is None:
        return None
    # Beside 12 kg, 13 is 13 kg. Beside 12k or 12%, nothing shows what 13 is.
    agrees = number.unit == unit or not (number.unit or (value and unit in _MULTIPLIERS))
    return value if agrees and abs(value) <= LARGEST else None


def numbers_if_meant(column: pd.Series, decimal: str) -> Numbers | None:
    """The column as numbers, if what is not a number in it is a slip or a word for "missing"."""
    sample = sample_of(column)
    words = {cell for cell in sample if is_word(cell)}
    if len(words) > max(3, len(sample) // 5) or _is_codes(sample):
        return None
    numbers = to_numbers(column, decimal)
    n_numbers, n_strays = int(numbers.values.count()), int(numbers.stray.sum())
    slips = n_strays <= max(1, n_numbers // 20) and n_numbers > n_strays
    if slips or (n_strays == 0 and n_numbers > 0):
        return numbers
    # Many of one word, such as "unknown" or "<0.1", among numbers too varied to be categories.
    variety = numbers.values.iloc[:_BLOCK_CELLS].nunique()
    n_words = column[numbers.stray].iloc[:_BLOCK_CELLS].nunique()
    return numbers if variety > 10 and variety > 5 * n_words else None


def _is_codes(sample: Sequence[object]) -> bool:
    """Whole numbers with padding zeros, or too long to be measurements."""
    digits_only = all(str(cell).strip().isdigit() for cell in sample if read_number(cell))
    return digits_only and any(map(is_code, sample))


def to_words(column: pd.Series) -> tuple[pd.Series, list[tuple[str, str]]]:
    """Text with blanks as NaN, and the pairs of spellings that were taken as one."""
    blocks = range(0, len(column), _BLOCK_CELLS)
    if pd.api.types.infer_dtype(column.iloc[:_BLOCK_CELLS]) == "string" and (
        column.iloc[:_BLOCK_CELLS].nunique() > _MOST_TIDIED_WORDS
    ):
        parts = [column.iloc[start : start + _BLOCK_CELLS] for start in blocks]
        return pd.concat(part.mask(part.isin(BLANKS)).astype("str") for part in parts), []
    places, distinct = pd.factorize(column)
    texts = [tidy(label_text(value)) for value in distinct]
    counts: Counter[str] = Counter()
    for text, count in zip(
        texts, np.bincount(places + 1, minlength=len(texts) + 1)[1:], strict=True
    ):
        counts[text] += 0 if text in BLANKS else int(count)
    merged = _same_words(+counts)
    spelled = [None if text in BLANKS else merged.get(text, text) for text in texts]
    words = pd.array([*spelled, None], dtype="str").take(places)
    return pd.Series(words, column.index, name=column.name), list(merged.items())


def _same_words(counts: Counter[str]) -> dict[str, str]:
    """Each rarer spelling of a word, with the commonest."""
    groups = defaultdict(list)
    for text, _ in counts.most_common():
        groups[folded(text)].append(text)
    return {
        text: usual
        for usual, *others in groups.values()
        for text in others
        # In short codes, such as the genotypes AA and Aa, case that is used often is meant.
        if len(text) > 2 or counts[text] == 1 or 10 * counts[text] < counts[usual]
    }

"""What each column holds, whether it is fit to learn from, and what looks wrong in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from fuzzyweb.data.cells import NUMBER_BLANKS, is_date, read_number
from fuzzyweb.data.table import Table, counted, quoted
from fuzzyweb.data.tidying import sample_of
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import name_text, number_text

Kind: TypeAlias = Literal["number", "category"]
Reason: TypeAlias = Literal["id", "constant", "date", "free text", "empty"]

KINDS: tuple[Kind, ...] = ("number", "category")

_FEW = 20  # up to this many values, a column of codes is a grouping and not an id
_COUNTED_ROWS = 50_000
_SHOWN_STRAYS = 3

# These match a name's words, in lower case with single spaces.
_THING = (
    "(sample|row|record|case|serial|obs|observation|customer|client|patient|subject|participant|"
    "respondent|student|employee|user|order|invoice|item|product|account|ticket|phone|sl|sr|s)"
)
_ID_NAME = re.compile(
    rf"(.* )?(id|uuid|guid|identifier)|id .*|{_THING} ?(id|(code )?(number|num|no|nr|code|#))"
    r"|(zip|post|postal) ?code|zip"
)
_COUNTER_NAME = re.compile(
    rf"{_THING}|#|n|no|nr|num|number|index|idx|key|instant|rownames|unnamed \d+|column 1"
)
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)( .*)?")
_TEXT_NAME = re.compile(r"(.* )?(comments?|notes|remarks?)|note")
_CLASS_NAME = re.compile(
    r"(.* )?(class|label|category|type|kind|species|variety|cultivar|digit|group|cluster|origin)"
)


@dataclass(frozen=True)
class Column:
    """`kind` is how the column is read as an input, and `target_kind` as a target.

    `left_out` is why it is not an input by default. `distinct` counts values in up to 50,000 rows.
    `strays` are the first of the `n_strays` words among its numbers, each with its row.
    """

    name: str
    kind: Kind
    target_kind: Kind
    left_out: Reason | None
    blanks: int
    distinct: int
    n_strays: int = 0
    strays: tuple[tuple[int, str], ...] = ()
    suspected_code: float | None = None
    notes: tuple[str, ...] = ()


def describe(table: Table) -> tuple[Column, ...]:
    return tuple(_describe(table, name) for name in table.frame.columns)


def default_target(columns: Sequence[Column]) -> str:
    """The last column, passing over any that could never be a target, such as comments."""
    for column in reversed(columns):
        if column.left_out in (None, "constant"):
            return column.name
    raise FuzzywebError("No column holds numbers or classes to predict: choose the target.")


def _describe(table: Table, name: str) -> Column:
    filled = table.frame[name].dropna()
    blanks = len(table.frame) - len(filled)
    counts = filled.iloc[:: len(filled) // _COUNTED_ROWS + 1].value_counts()
    words = _words_of(name)
    is_numbers = filled.dtype.kind in "if"
    kind: Kind = "number" if is_numbers else "category"
    if not len(filled):
        return Column(name, kind, kind, "empty", blanks, 0)
    # Among words a blank is a value of its own, as in a column of "yes" and nothing.
    if len(counts) == 1 and (is_numbers or not blanks) and (filled == filled.iloc[0]).all():
        return Column(name, kind, kind, "constant", blanks, 1)
    if not is_numbers:
        reason = _text_reason(words, filled, counts)
        if reason is None and len(counts) > _FEW and all(map(str.isdigit, map(str, counts.index))):
            kind = "number"  # measurements padded with zeros, such as a bearing of 045
        return Column(name, kind, kind, reason, blanks, len(counts))

    values = filled.to_numpy()
    whole = bool((values == values.round()).all())
    reason = _number_reason(words, values, len(counts), table.frame.shape[1]) if whole else None
    if whole and not reason and _ID_NAME.fullmatch(words) and len(counts) <= _FEW:
        kind = "category"
    are_classes = whole and _are_classes(words, sorted(counts.index), len(values))
    strays = _strays(table, name)
    code = None if reason else _suspected_code(values, len(counts))
    notes = [note] if (note := stray_note(table, name)) else []
    return Column(
        name,
        kind,
        "category" if are_classes else kind,
        reason,
        blanks,
        len(counts),
        len(strays),
        tuple((int(row), str(cell).strip()[:40]) for row, cell in _first(strays)),
        code,
        tuple(notes),
    )


def _words_of(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def _text_reason(words: str, filled: pd.Series, counts: pd.Series) -> Reason | None:
    sample = [str(cell) for cell in sample_of(filled)]
    if sum(map(is_date, sample)) >= 0.9 * len(sample):
        return "date"
    if _TEXT_NAME.fullmatch(words):
        return "free text"
    if _ID_NAME.fullmatch(words) and len(counts) > _FEW:
        return "id"
    if all(map(read_number, sample)) and max(map(len, sample)) < 6 and not _ID_NAME.match(words):
        return None
    length = np.mean([len(str(text).split()) for text in counts.index[:1000]])
    rarely_repeats = len(counts) > max(_FEW, counts.sum() / 2) or len(counts) == counts.sum() > 4
    if rarely_repeats:
        return "free text" if length >= 2 else "id"
    sentences = length >= 5 and len(counts) > 5 and (counts == 1).mean() > 0.3
    return "free text" if sentences else None


def _number_reason(words: str, whole: np.ndarray, distinct: int, width: int) -> Reason | None:
    """Values alone never make an id: years, days and doses count up too. The name must agree."""
    if _DATE_NAME.fullmatch(words) and whole.min() > 10_000:
        return "date"
    all_differ = distinct == min(len(whole), _COUNTED_ROWS)
    if _ID_NAME.fullmatch(words) and (distinct > _FEW or all_differ):
        return "id"
    if _COUNTER_NAME.fullmatch(words) and width > 2 and len(whole) > 2:
        return "id" if (np.diff(whole) == 1).mean() >= 0.9 else None
    return None


def _are_classes(words: str, values: list[float], n_rows: int) -> bool:
    if len(values) == 2 < n_rows:
        return True
    if len(values) > n_rows / 2:
        return False
    return values in ([0, 1, 2], [1, 2, 3]) or (
        bool(_CLASS_NAME.fullmatch(words)) and len(values) <= 2 * _FEW
    )


def _suspected_code(values: np.ndarray, distinct: int) -> float | None:
    """A value such as -999 that is used more than once and lies apart from all the rest."""
    if distinct <= 5:
        return None
    for code in (values.min(), values.max()):
        is_code = values == code
        if is_code.sum() < 2 and abs(code) < 999:
            continue
        rest = values[~is_code]
        low, high = rest.min(), rest.max()
        gap = max(low - code, code - high) / (high - low)
        nines = bool(re.fullmatch(r"-?9{2,}(\.9+)?|-9", number_text(code)))
        if code < 0 and (nines or code == -1 or code % 100 == 0):
            suspect = gap > 0.25 or (low >= 0 and high > 5)
        else:
            suspect = (nines and gap > 0.5) or (code == 0 and distinct > _FEW and gap > 0.2)
        if suspect:
            return float(code)
    return None


def _strays(table: Table, name: str) -> pd.Series:
    if table.frame[name].dtype.kind not in "if" or name not in table.written:
        return pd.Series()
    cells = table.written[name][table.frame[name].isna()].dropna()
    blanks = [cell for cell in cells.unique() if str(cell).strip() in NUMBER_BLANKS]
    return cells[~cells.isin(blanks)]


def _first(strays: pd.Series) -> list[tuple[int, object]]:
    return list(zip(strays.index[:_SHOWN_STRAYS], strays.iloc[:_SHOWN_STRAYS], strict=True))


def stray_note(table: Table, name: str) -> str | None:
    strays = _strays(table, name)
    return strays_text(name, strays) if len(strays) else None


def strays_text(name: str, strays: pd.Series) -> str:
    places = ", ".join(f"{quoted(cell)} in row {row}" for row, cell in _first(strays))
    more = f" and {len(strays) - _SHOWN_STRAYS:,} more" if len(strays) > _SHOWN_STRAYS else ""
    count = counted(len(strays), "other value")
    return f"{name_text(name)} holds numbers, and {count} read as blank: {places}{more}."

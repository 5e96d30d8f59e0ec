"""What each column holds, whether it is fit to learn from, and what looks wrong in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from fuzzyweb.data.dates import is_date, moments
from fuzzyweb.data.table import Table, strays_text, uncomputed_text
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.cells import CLOCK, read_number, sample_of
from fuzzyweb.rules.rows.schema import Kind
from fuzzyweb.rules.spelling import number_text
from fuzzyweb.rules.variables import label_text

Reason: TypeAlias = Literal["id", "counter", "constant", "date", "free text", "empty"]

_FEW = 20  # up to this many values, a column of codes is a grouping and not an id
_COUNTED_ROWS = 50_000
_LISTED_VALUES = 200
_WEEK_SECONDS = 7 * 24 * 3600
_SHORTEST_COUNT = 20  # fewer rows that count up are as likely a hand-made series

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
_MEASURE_NAME = re.compile(
    r"(.* )?(x|t|time|year|yr|quarter|month|week|day|hour|minute|second|age|dose|dosage|mg|ml|kg|"
    r"temp|temperature|depth|height|length|distance|size|speed|level|angle|load|weight)s?( .*)?"
)
_MOMENTS = frozenset({"day", "month", "time", "when", "datum", "fecha", "epoch"})
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)( .*)?")
_TEXT_NAME = re.compile(r"(.* )?(comments?|notes|remarks?)|note")
_CLASS_NAME = re.compile(
    r"(.* )?(class|label|category|type|kind|species|variety|cultivar|digit|group|cluster|origin)"
)


@dataclass(frozen=True)
class Column:
    """`kind` is how the column is read as an input, and `target_kind` as a target.

    `left_out` is why it is not an input by default. `distinct` counts values in up to 50,000 rows.
    `values` lists them, in sorted order, if they are few enough for a person to put in order.
    """

    name: str
    kind: Kind
    target_kind: Kind
    left_out: Reason | None
    blanks: int
    distinct: int
    values: tuple[str, ...] = ()
    unit: str = ""
    suspected_code: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_id(self) -> bool:
        """Whether its values or its name say that it tells things apart, and measures nothing."""
        return self.left_out == "id" or bool(_ID_NAME.fullmatch(_words_of(self.name)))


def describe(table: Table) -> tuple[Column, ...]:
    return tuple(_described(table, name) for name in table.frame.columns)


def default_target(columns: Sequence[Column]) -> str:
    """The last column, passing over any that could never be a target, such as comments."""
    for place, column in reversed([*enumerate(columns)]):
        is_time_of_day = (
            place > 1 and columns[place - 1].left_out == "date" and column.unit == CLOCK
        )
        if column.left_out in (None, "constant") and not is_time_of_day:
            return column.name
    raise FuzzywebError("No column holds numbers or classes to predict: choose the target.")


def _described(table: Table, name: str) -> Column:
    filled = table.frame[name].dropna()
    counts = filled.iloc[:: len(filled) // _COUNTED_ROWS + 1].value_counts()
    kind: Kind = "number" if filled.dtype.kind in "if" else "category"
    values = tuple(map(label_text, sorted(counts.index))) if len(counts) <= _LISTED_VALUES else ()
    notes = [strays_text(name, table.strays[name])] if name in table.strays else []
    notes += [uncomputed_text([name])] * (name in table.uncomputed)
    blanks, unit = len(table.frame) - len(filled), table.format(name).unit
    column = Column(name, kind, kind, None, blanks, len(counts), values, unit, notes=tuple(notes))
    if not len(filled):
        return replace(column, left_out="empty")
    if len(counts) == 1 and (filled == filled.iloc[0]).all():
        # A blank is a value of its own, as in a column of "yes" or 1 and nothing.
        return column if blanks else replace(column, left_out="constant")
    words = _words_of(name)
    if kind == "category":
        reason = _text_reason(words, filled, counts)
        if reason is None and len(counts) > _FEW and all(map(str.isdigit, map(str, counts.index))):
            kind = "number"  # measurements padded with zeros, such as a bearing of 045
        return replace(column, kind=kind, target_kind=kind, left_out=reason)

    numbers = filled.to_numpy()
    if all((part == part.round()).all() for part in (numbers[:50], numbers)):
        reason = _number_reason(words, numbers, len(counts), table.frame)
        if reason and not (unit and reason == "counter"):
            return replace(column, left_out=reason)
        if _ID_NAME.fullmatch(words) and len(counts) <= _FEW:
            column = replace(column, kind="category", target_kind="category")
        if _are_classes(words, sorted(counts.index), len(numbers)):
            column = replace(column, target_kind="category")
    return replace(column, suspected_code=_suspected_code(numbers, len(counts)))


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
    # However many values there are, they are categories if most rows share theirs with another.
    alone = (counts == 1).sum() / counts.sum()
    rarely_repeats = (len(counts) > _FEW and alone > 0.5) or len(counts) == counts.sum() > 4
    if rarely_repeats:
        return "free text" if length >= 2 else "id"
    sentences = length >= 5 and len(counts) > 5 and (counts == 1).mean() > 0.3
    return "free text" if sentences else None


def _number_reason(
    words: str, whole: np.ndarray, distinct: int, frame: pd.DataFrame
) -> Reason | None:
    # A spreadsheet counts days from 1900, and Unix counts seconds from 1970.
    are_serials = whole.min() > 10**9 or (whole.min() > 25_000 and whole.max() < 60_000)
    if (_DATE_NAME.fullmatch(words) and whole.min() > 10_000) or (
        words in _MOMENTS and are_serials
    ):
        return "date"
    if whole.min() > 100_000 and _are_moments(whole, words in (*_MOMENTS, "period")):
        return "date"
    all_differ = distinct == min(len(whole), _COUNTED_ROWS)
    if _ID_NAME.fullmatch(words) and (distinct > _FEW or all_differ):
        return "id"
    if frame.shape[1] < 3 or len(whole) < 3:
        return None  # the only input is never left out
    steps = np.diff(whole) * np.sign(whole[-1] - whole[0])
    if _COUNTER_NAME.fullmatch(words) and (steps == 1).mean() >= 0.9:
        return "id"
    # Record numbers go one way, by ones or by steps that are tiny beside the numbers themselves.
    counts_on = (steps > 0).mean() >= 0.98 and (
        (steps == 1).mean() >= 0.7 or whole.min() > 1000 * np.median(steps)
    )
    are_years = whole.min() >= 1700 and whole.max() <= 2100
    if not counts_on or len(whole) < _SHORTEST_COUNT or are_years or _MEASURE_NAME.fullmatch(words):
        return None
    # A dose starts at 0. So may a counter, which then gives away what the rows are sorted by.
    is_dose = whole[0] == 0 and sum(_is_sorted(column) for _, column in frame.items()) < 2
    return None if is_dose else "counter"


def _are_moments(whole: np.ndarray, is_named: bool) -> bool:
    """It is no chance if many numbers all spell a day or month, or lie whole minutes apart."""
    some = pd.unique(whole)[:1000]
    if moments([pd.Series(some)]).dtype.kind != "M":
        return False
    step = np.gcd.reduce(np.diff(some).astype(int)) // (1000 if some[0] > 10**12 else 1)
    is_timed = some[0] < 10**9 or (step > 0 and step % 60 == 0 and _WEEK_SECONDS % step == 0)
    return is_named or bool(len(some) > _FEW / 2 and is_timed)


def _is_sorted(column: pd.Series) -> bool:
    """Whether its values rise, fall, or each stand together in one block."""
    places, values = pd.factorize(filled := column.dropna())
    in_blocks = len(values) <= len(places) / 2 and (np.diff(places) >= 0).all()
    in_order = filled.is_monotonic_increasing or filled.is_monotonic_decreasing
    return len(values) > 1 and bool(in_blocks or in_order)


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

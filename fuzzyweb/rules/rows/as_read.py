"""What `read_table` took from a column's cells to make numbers, carried in the frame's `attrs`.

Without it, 150 lb would be a bare 150 by the time that it reached a book trained on kg.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Self

import msgspec
import numpy as np
import pandas as pd

_MOST_MARKS = 20_000


class AsRead(msgspec.Struct):
    """`ambiguous` is a cell such as 4.500, if `decimal` is only a guess.

    The rest tells the numbers that were read from any that they are converted to. `marks` are
    hashes of those of a column with a unit: all of them, or those that `stride` divides.
    """

    unit: str
    decimal: str | None
    ambiguous: str | None
    low: float
    high: float
    count: int = 0
    quartiles: tuple[float, ...] = ()
    marks: bytes = b""
    stride: int = 1

    @classmethod
    def of(cls, column: pd.Series, unit: str, decimal: str | None, ambiguous: str | None) -> Self:
        low, high = (float(np.nan_to_num(end)) for end in (column.min(), column.max()))
        if not unit:
            return cls(unit, decimal, ambiguous, low, high)
        marks = _marks(column)
        stride = len(marks) // _MOST_MARKS + 1
        kept, count = marks[marks % stride == 0].tobytes(), int(column.count())
        return cls(unit, decimal, ambiguous, low, high, count, _quartiles(column), kept, stride)

    def describes(self, column: pd.Series) -> bool:
        """Rows may have been chosen, sorted or filled in since. A conversion moves most numbers."""
        if column.dtype.kind not in "if" or not column.count():
            return False
        if column.count() == self.count and _are_rescaled(_quartiles(column), self.quartiles):
            return False  # though rounding may have brought them back among the old ones
        marks = _marks(column) if self.marks else np.empty(0, "<u4")
        if len(marks := marks[marks % self.stride == 0]):
            return bool(np.isin(marks, np.frombuffer(self.marks, "<u4")).mean() >= 0.5)
        return bool(self.low <= column.min() and column.max() <= self.high)


def _quartiles(column: pd.Series) -> tuple[float, ...]:
    return tuple(column.quantile([0, 0.25, 0.5, 0.75, 1]).fillna(0).tolist())


def _are_rescaled(now: tuple[float, ...], then: tuple[float, ...]) -> bool:
    size, old_size = np.abs(now).max(), np.abs(then).max()
    if not 0 < size < np.inf or abs(size - old_size) < 0.05 * size:
        return False
    return np.allclose(np.divide(now, size) * old_size, then, rtol=0, atol=0.02 * old_size)


def _marks(column: pd.Series) -> np.ndarray:
    """Zero has none, since it is zero in most units."""
    with np.errstate(over="ignore"):
        numbers = pd.unique(column.dropna().to_numpy(np.float32))
    return pd.util.hash_array(numbers[numbers != 0]).astype("<u4")


def attach(frame: pd.DataFrame, columns: Mapping[str, AsRead]) -> None:
    """As one string, since pandas copies `attrs` deeply in every operation."""
    if columns:
        frame.attrs["as_read"] = msgspec.json.encode(columns).decode()


def as_read(frame: pd.DataFrame) -> dict[str, AsRead]:
    """For the columns that are still as they were read."""
    attached: dict[str, AsRead] = {}
    with suppress(KeyError, TypeError, msgspec.DecodeError):
        attached = msgspec.json.decode(frame.attrs["as_read"], type=dict[str, AsRead])
    names = frame.columns.drop_duplicates(keep=False).intersection(list(attached))
    return {name: attached[name] for name in names if attached[name].describes(frame[name])}

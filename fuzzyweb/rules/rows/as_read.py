"""What `read_table` took from a column's cells to make numbers, carried in the frame's `attrs`.

Without it, 150 lb would be a bare 150 by the time that it reached a book trained on kg.
"""

from collections.abc import Mapping
from contextlib import suppress

import msgspec
import pandas as pd


class AsRead(msgspec.Struct):
    """`ambiguous` is a cell such as 4.500, if `decimal` is only a guess."""

    unit: str
    decimal: str | None
    ambiguous: str | None
    low: float
    high: float

    def describes(self, column: pd.Series) -> bool:
        """A column that has left its range has been converted since, and its unit is not known."""
        if column.dtype.kind not in "if" or not column.count():
            return False
        return bool(self.low <= column.min() and column.max() <= self.high)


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

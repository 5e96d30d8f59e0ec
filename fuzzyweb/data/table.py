"""A table as it was read, and the limits on its size."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import name_text

_UNLIMITED = sys.maxsize


@dataclass(frozen=True)
class Limits:
    """`cells` counts empty ones too. `unpacked_bytes` is a workbook's size once unzipped."""

    file_bytes: int = _UNLIMITED
    rows: int = _UNLIMITED
    columns: int = _UNLIMITED
    cells: int = _UNLIMITED
    unpacked_bytes: int = _UNLIMITED

    def check(
        self, *, file_bytes: int = 0, rows: int = 0, columns: int = 0, cells: int = 0
    ) -> None:
        if file_bytes > self.file_bytes:
            raise FuzzywebError(f"The file is past the limit of {self.file_bytes // 2**20:,} MB.")
        for size, limit, unit in (
            (columns, self.columns, "columns"),
            (rows, self.rows, "rows"),
            (cells, self.cells, "cells"),
        ):
            if size > limit:
                raise FuzzywebError(f"The table is past the limit of {limit:,} {unit}.")


NO_LIMITS = Limits()
PAGE_LIMITS = Limits(
    file_bytes=100 * 2**20,
    rows=1_000_000,
    columns=500,
    cells=60_000_000,
    unpacked_bytes=500 * 2**20,
)


@dataclass(frozen=True)
class Table:
    """Each column of `frame` holds numbers or text. Its index is the row's number in the file.

    `written` has the cells of each column that tidying changed, as they stood in the file.
    `notes` say what was skipped or assumed. `sheets` is empty unless the file is a workbook.
    `slipped_rows` have lost a cell, so their values may stand in the wrong columns.
    """

    frame: pd.DataFrame
    name: str = "table"
    notes: tuple[str, ...] = ()
    written: Mapping[str, pd.Series] = field(default_factory=dict)
    has_header: bool = True
    decimal: str = "."
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    slipped_rows: tuple[int, ...] = ()

    def as_written(self, name: str) -> pd.Series:
        return self.written.get(name, self.frame[name])

    @property
    def nbytes(self) -> int:
        """The memory held, with text estimated from about a thousand rows."""
        stride = len(self.frame) // 1000 + 1
        columns = [*(column for _, column in self.frame.items()), *self.written.values()]
        return stride * sum(c.iloc[::stride].memory_usage(deep=True, index=False) for c in columns)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 12) -> str:
    spelled = [name_text(name) for name in names]
    more = f" and {len(spelled) - most:,} more" if len(spelled) > most else ""
    return ", ".join(spelled[:most]) + more


def quoted(cell: object) -> str:
    """A cell for a message: short, on one line and free of control characters."""
    text = str(cell).strip()
    return repr(text if len(text) <= 40 else f"{text[:39]}…")

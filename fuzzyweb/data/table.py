"""A table as it was read, the options for reading it, and the limits on its size."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.cells import quoted
from fuzzyweb.rules.rows.schema import ColumnFormat, format_of
from fuzzyweb.rules.spelling import counted, listed, name_text

_UNLIMITED = sys.maxsize


@dataclass(frozen=True)
class Limits:
    """`cells` counts empty ones too. `unpacked_bytes` is for workbooks and Parquet files."""

    file_bytes: int = _UNLIMITED
    rows: int = _UNLIMITED
    columns: int = _UNLIMITED
    cells: int = _UNLIMITED
    unpacked_bytes: int = _UNLIMITED

    def check(
        self,
        *,
        file_bytes: int = 0,
        rows: int = 0,
        columns: int = 0,
        cells: int = 0,
        unpacked_bytes: int = 0,
    ) -> None:
        if unpacked_bytes > self.unpacked_bytes:
            most = self.unpacked_bytes // 2**20
            raise FuzzywebError(f"The file unpacks to more than the limit of {most:,} MB.")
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
class ReadOptions:
    """How to read a file. What is None is found from the file. `header_row` counts from 1."""

    sheet: str | None = None
    header: bool | None = None
    header_row: int | None = None
    encoding: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise FuzzywebError(f"The decimal mark must be '.' or ',', not {quoted(self.decimal)}.")
        if self.header_row is not None and self.header is False:
            raise FuzzywebError("A table without a header cannot have a header row.")


class AmbiguousDecimalError(FuzzywebError):
    """Nothing in a file shows whether 1,234 is about one or about a thousand."""


@dataclass(frozen=True)
class Table:
    """Each column of `frame` holds numbers or text. Its index is the row's number in the file.

    `notes` say what was skipped or assumed, and `options` are those in force, guessed or given.
    `written` has the cells, as they stood in the file, of each column that is not plain numbers.
    `strays` has the words that were read as blank in each column of numbers.
    `ambiguous` has a cell, such as 4.500, of each column whose decimal mark is only a guess.
    `top_rows` are the first rows with their numbers, those above the table among them.
    `slipped_rows` have lost a cell, so their values may stand in the wrong columns.
    `uncomputed` names the columns of formulas that have no values.
    `spelled_twice` names those in which one number has two spellings, such as 1.1 and 1.10.
    """

    frame: pd.DataFrame
    name: str = "table"
    notes: tuple[str, ...] = ()
    options: ReadOptions = ReadOptions()
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    written: Mapping[str, pd.Series] = field(default_factory=dict)
    strays: Mapping[str, pd.Series] = field(default_factory=dict)
    ambiguous: Mapping[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    top_rows: tuple[tuple[int, list[str]], ...] = ()
    slipped_rows: tuple[int, ...] = ()
    uncomputed: tuple[str, ...] = ()
    spelled_twice: tuple[str, ...] = ()

    def format(self, name: str) -> ColumnFormat:
        return self.formats.get(name) or format_of(self.frame[name])

    def as_written(self, name: str) -> pd.Series:
        return self.written.get(name, self.frame[name])

    @property
    def nbytes(self) -> int:
        """The memory held, with text estimated from about a thousand rows."""
        stride = len(self.frame) // 1000 + 1
        columns = [*(column for _, column in self.frame.items()), *self.written.values()]
        return stride * sum(c.iloc[::stride].memory_usage(deep=True, index=False) for c in columns)


def strays_text(name: str, strays: pd.Series) -> str:
    places = ", ".join(f"{quoted(cell)} in row {row}" for row, cell in strays.head(3).items())
    more = f" and {len(strays) - 3:,} more" if len(strays) > 3 else ""
    count = counted(len(strays), "other value")
    return f"{name_text(name)} holds numbers, and {count} read as blank: {places}{more}."


def uncomputed_text(names: Iterable[str]) -> str:
    return (
        f"{listed(names)} holds formulas without values. Open the workbook in a spreadsheet "
        "program and save it again, so that they are calculated."
    )

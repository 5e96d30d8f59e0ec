"""A table with a book's predictions beside its rows, worked out one block of rows at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd

from fuzzyweb.data.csv_text import csv_lines, with_per_cent_signs, with_points
from fuzzyweb.data.forecasts import with_ahead, with_forecasts
from fuzzyweb.data.layout import distinct_names
from fuzzyweb.data.table import Table
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.asking.doubts import doubts
from fuzzyweb.rules.asking.intervals import LEVEL
from fuzzyweb.rules.asking.reasons import reasons
from fuzzyweb.rules.asking.refits import interval_sentence, interval_table, intervals
from fuzzyweb.rules.spelling import counted
from fuzzyweb.rules.system import FuzzySystem

_BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Predictions:
    """The table's own columns, then the prediction, any probabilities, `uncovered` and `doubts`,
    and last any interval and reasons.

    It holds the rows as they were read, and no more than one block of what is added to them.
    """

    book: FuzzySystem
    table: Table
    encoded: Array
    doubts: pd.Series
    notes: tuple[str, ...]
    ahead: Indices
    has_intervals: bool
    has_reasons: bool

    def blocks(self) -> Iterator[tuple[slice, dict[str, Any]]]:
        """A column of the table's gives up a name that is added, or it would pass for the new."""
        previous, own_names = None, [*self.table.frame.columns]
        for rows in _blocks(self.book, self.table):
            outputs = self.book.results(self.encoded[rows], previous)
            names, added = zip(*self._added(rows, outputs), strict=True)
            distinct = distinct_names([*names, *own_names])
            own = (_own_cells(self.table, name, rows) for name in own_names)
            in_order = [*distinct[len(names) :], *distinct[: len(names)]]
            yield rows, dict(zip(in_order, [*own, *added], strict=True))
            previous = outputs[-1]

    def _added(self, rows: slice, outputs: Array) -> list[tuple[str, Any]]:
        book, encoded = self.book, self.encoded[rows]
        if book.class_target:
            names = [f"predicted_{book.class_target.name}"]
            names += [f"probability_{name}" for name in book.output_names]
            classes = pd.array(book.output_names, dtype="str")
            values = [classes.take(book.class_codes(outputs)), *outputs.T]
        else:
            names = [f"predicted_{name}" for name in book.result_names]
            values = [_with_unit(book, place, own) for place, own in enumerate(outputs.T)]
        added = [*zip(names, values, strict=True)]
        added += [("uncovered", book.is_uncovered(encoded)), ("doubts", self.doubts.array[rows])]
        if self.has_intervals:
            ends = interval_table(book, encoded, LEVEL, self.ahead[rows]).to_numpy().T
            sides = product(range(len(names)), ("low", "high"))
            for (place, side), end in zip(sides, ends, strict=True):
                added.append((f"{names[place]}_{side}", _with_unit(book, place, end)))
        if self.has_reasons:
            added += [(str(name), own.array) for name, own in reasons(book, encoded).items()][1:]
        return added

    @property
    def frame(self) -> pd.DataFrame:
        """All the blocks at once."""
        return pd.concat((pd.DataFrame(block) for _, block in self.blocks()), ignore_index=True)

    def csv_blocks(
        self, bom: bool = False, on_progress: Callable[[float], object] = lambda done: None
    ) -> Iterator[str]:
        """Excel reads accents only after a byte-order mark, which would upset a pipe's reader."""
        table = self.table
        numbers = {
            place
            for place, name in enumerate(table.frame.columns)
            if _has_bare_numbers(table, name) and name not in table.strays
        } | {table.frame.shape[1] + place for place in _places_in_per_cent(self.book)}
        for rows, columns in self.blocks():
            if not rows.start:
                yield "\ufeff" * bom + csv_lines([name] for name in columns)
            yield csv_lines(columns.values(), numbers)
            on_progress(min(rows.stop / len(self.encoded), 1))


def predict_table(book: FuzzySystem, table: Table, with_reasons: bool = False) -> Predictions:
    """A row for each of the table's, in order. Whatever is refused is refused here."""
    notes = [*table.notes]
    inputs, ahead = with_forecasts(book, table, notes)
    encoded = book.schema.encode(inputs, book.inputs)
    parts = (doubts(book, inputs.iloc[rows], encoded[rows]) for rows in _blocks(book, table))
    doubted = with_ahead(pd.concat(parts), ahead)
    slipped = [*table.slipped_rows]
    doubted[slipped] = (doubted[slipped] + "; it has lost a cell").str.removeprefix("; ")
    if count := int((doubted != "").sum()):
        notes.append(f"The prediction is doubtful in {counted(count, 'row')}: see `doubts`.")
    has_intervals = False
    try:
        has_intervals = bool(intervals(book, encoded[:1], LEVEL).size)
    except FuzzywebError:
        notes += filter(None, [interval_sentence(book, encoded[:1])])
    return Predictions(
        book, table, encoded, doubted, tuple(notes), ahead, has_intervals, with_reasons
    )


def _blocks(book: FuzzySystem, table: Table) -> Iterator[slice]:
    size = _BLOCK_CELLS // (table.frame.shape[1] + len(book.output_names) + 2) + 1
    return (slice(start, start + size) for start in range(0, len(table.frame), size))


def _with_unit(book: FuzzySystem, place: int, values: Array) -> Any:
    if place not in _places_in_per_cent(book):
        return values
    return pd.array(with_per_cent_signs(values), dtype="str")


def _places_in_per_cent(book: FuzzySystem) -> list[int]:
    names = () if book.class_target else book.result_names
    return [place for place, name in enumerate(names) if book.unit(name) == "%"]


def _has_bare_numbers(table: Table, name: str) -> bool:
    format = table.formats.get(name)
    return bool(format and format.kind == "number" and not format.unit)


def _own_cells(table: Table, name: str, rows: slice) -> Any:
    """As they were written, but for decimal commas: the predictions have points."""
    written = table.as_written(name).array[rows]
    if _has_bare_numbers(table, name) and table.formats[name].decimal == ",":
        values = table.frame[name].to_numpy()[rows]
        return pd.array(with_points(written, values, name in table.strays), dtype="str")
    return written

"""A table's columns, read through the schema of a rule book that was trained on another."""

from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd
from pandas.api.types import is_numeric_dtype

from fuzzyweb.data.table import Table, strays_text, uncomputed_text
from fuzzyweb.data.timeline import Timeline
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Indices
from fuzzyweb.rules.rows.frames import named_frame
from fuzzyweb.rules.rows.matching import match_names
from fuzzyweb.rules.rows.schema import require_columns, unseen_cells, unseen_text
from fuzzyweb.rules.rows.units import not_numbers, widened
from fuzzyweb.rules.series import Made
from fuzzyweb.rules.spelling import listed, name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import (
    BLANK,
    CategoryInput,
    ClassTarget,
    Input,
    NumberTarget,
    is_infinite,
    label_text,
)


def table_of(rows: Any) -> Table:
    """A data frame as a table of numbers and text. An index with a name or dates is a column."""
    frame = named_frame(rows)
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex) or any(frame.index.names):
        frame = frame.reset_index(drop=bool(set(frame.index.names) & set(frame.columns)))
    columns = {
        str(name): widened(column)
        if is_numeric_dtype(column) and column.dtype != bool
        else column.astype("str")
        for name, column in frame.items()
    }
    return Table(pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(frame) + 1)))


def columns_for(book: FuzzySystem, table: Table) -> dict[str, str]:
    """The table's name for each of the book's columns and targets that it has."""
    wanted = [*book.columns, *book.result_names]
    if series := book.schema.series:
        wanted += [*series.time, *filter(None, [series.group, *(m.source for m in series.made)])]
    return match_names(wanted, table.frame.columns)


def inputs_for(book: FuzzySystem, table: Table, notes: list[str]) -> pd.DataFrame:
    """The book's inputs that the table has or can make, in the book's own units and spellings."""
    inputs = given_inputs(book, table, notes)
    if history := history_for(book, table, notes):
        inputs = inputs.join(history.inputs(slice(None)))
    for name, numbers in inputs.select_dtypes(float).items():  # blank, as in any training table
        inputs[name] = numbers.mask(is_infinite(numbers.to_numpy()))
    return inputs


def given_inputs(book: FuzzySystem, table: Table, notes: list[str]) -> pd.DataFrame:
    found = columns_for(book, table)
    require_columns(
        [name for name in book.input_names if name not in book.made], found, book.needed_inputs
    )
    columns = {
        variable.name: _cells(
            book, table, name, variable, variable.name in book.needed_inputs, notes
        )
        for variable in book.inputs
        if (name := found.get(variable.name)) is not None
    }
    return pd.DataFrame(columns, table.frame.index, copy=False)


class History(NamedTuple):
    """What inputs from time and earlier rows are made from. Forecasts are written to `sources`."""

    timeline: Timeline
    sources: dict[str, pd.Series]
    made: list[Made]
    row_numbers: pd.Index

    def inputs(self, rows: Indices | slice) -> pd.DataFrame:
        columns = {each.name: self.timeline.column(each, self.sources, rows) for each in self.made}
        return pd.DataFrame(columns).set_axis(self.row_numbers[rows])


def history_for(book: FuzzySystem, table: Table, notes: list[str]) -> History | None:
    """None if nothing is to be made. A column that no rule reads is made only if it can be."""
    series, found = book.schema.series, columns_for(book, table)
    if not series:
        return None
    made, sources = [], {}
    for each in (m for m in book.made.values() if not m.is_target and m.name not in found):
        needs = [*series.time, *filter(None, [each.source, each.source and series.group])]
        is_needed = each.name in book.needed_inputs
        if missing := [name for name in needs if name not in found]:
            if is_needed:
                raise FuzzywebError(
                    f"The rules need {name_text(each.name)}, or the columns that it is made from: "
                    f"{listed(missing)} is missing."
                )
            continue
        made.append(each)
        if each.source and (is_needed or each.source not in sources):
            source = replace(book.input(each.name), name=each.source)
            cells = _cells(book, table, found[each.source], source, is_needed, own := list[str]())
            codes = [
                *book.schema.format(each.source).missing_codes,
                *getattr(source, "missing_codes", ()),
            ]
            sources[each.source] = cells.mask(cells.isin(codes))
            notes += [note for note in own if note not in notes]
    if not made:
        return None
    names = (name for name in (*series.time, series.group) if name in found)
    timeline = Timeline(series, {n: table.frame[found[n]] for n in names if n}, len(table.frame))
    return History(timeline, sources, made, table.frame.index)


def targets_for(book: FuzzySystem, table: Table, notes: list[str]) -> pd.DataFrame:
    """Under the book's `result_names`. A change is not yet taken."""
    found, columns = columns_for(book, table), {}
    if missing := [name for name in book.result_names if name not in found]:
        raise FuzzywebError(f"The table has no column for the target {listed(missing)}.")
    for target, own in zip(book.targets, book.result_names, strict=True):
        name = found[own]
        if isinstance(target, ClassTarget):
            classes = CategoryInput(target.name, target.class_names)
            words = _cells(book, table, name, classes, True, notes).astype(object)
            labels = dict(zip(target.class_names, target.classes, strict=True))
            columns[own] = words.map({w: labels.get(w, w) for w in words.dropna().unique()})
        else:
            columns[own] = _cells(book, table, name, replace(target, name=own), True, notes)
    return pd.DataFrame(columns)


def _cells(
    book: FuzzySystem,
    table: Table,
    name: str,
    variable: Input | NumberTarget,
    strict: bool,
    notes: list[str],
) -> pd.Series:
    """Each cell as the category that it stands for, or else as it is, or as a number.

    A few stray words among numbers are read as blank, as they are in training.
    """
    if strict and name in table.uncomputed:
        raise FuzzywebError(uncomputed_text([name]))
    written, decimal = table.as_written(name), table.format(name).decimal
    if isinstance(variable, CategoryInput):
        written = book.schema.without_codes(written, variable.name)
        codes = book.schema.codes(written, variable, strict, decimal)
        known = pd.array([None if c == BLANK else c for c in variable.categories], dtype="str")
        words = pd.Series(known.take(codes, allow_fill=True), written.index)
        if len(unseen := unseen_cells(written, codes)):
            words[unseen.index] = unseen.map(label_text)
            notes += [unseen_text(unseen)] * strict
        return words
    values, _, strays = book.schema.numbers(written, variable, strict, decimal or ".")
    if strict and len(strays):
        if len(strays) > values.count():
            raise not_numbers(strays)
        notes.append(strays_text(name, strays))
    return values

"""A table's columns, read through the schema of a rule book that was trained on another."""

import pandas as pd

from fuzzyweb.data.table import Table, strays_text, uncomputed_text
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.matching import match_names
from fuzzyweb.rules.rows.schema import require_columns, unseen_cells, unseen_text
from fuzzyweb.rules.rows.units import not_numbers
from fuzzyweb.rules.spelling import listed
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import (
    BLANK,
    CategoryInput,
    ClassTarget,
    NumberInput,
    NumberTarget,
    label_text,
)


def columns_for(book: FuzzySystem, table: Table) -> dict[str, str]:
    """The table's name for each of the book's columns and targets that it has."""
    return match_names([*book.columns, *(t.name for t in book.targets)], table.frame.columns)


def inputs_for(book: FuzzySystem, table: Table, notes: list[str]) -> pd.DataFrame:
    """The book's inputs that the table has, in the book's own units and spellings."""
    used, found = {variable.name for variable in book.used_inputs}, columns_for(book, table)
    require_columns(book.input_names, found, used)
    columns = {}
    for variable in book.inputs:
        if (name := found.get(variable.name)) is None:
            continue
        strict = variable.name in used
        if isinstance(variable, CategoryInput):
            columns[variable.name] = _words(book, table, name, variable, strict, notes)
        else:
            columns[variable.name] = _numbers(book, table, name, variable, strict, notes)
    return pd.DataFrame(columns, table.frame.index, copy=False)


def targets_for(book: FuzzySystem, table: Table, notes: list[str]) -> pd.DataFrame:
    found, columns = columns_for(book, table), {}
    if missing := [target.name for target in book.targets if target.name not in found]:
        raise FuzzywebError(f"The table has no column for the target {listed(missing)}.")
    for target in book.targets:
        name = found[target.name]
        if isinstance(target, ClassTarget):
            classes = CategoryInput(target.name, target.class_names)
            words = _words(book, table, name, classes, True, notes).astype(object)
            labels = dict(zip(target.class_names, target.classes, strict=True))
            columns[target.name] = words.map({w: labels.get(w, w) for w in words.dropna().unique()})
        else:
            columns[target.name] = _numbers(book, table, name, target, True, notes)
    return pd.DataFrame(columns)


def _numbers(
    book: FuzzySystem,
    table: Table,
    name: str,
    variable: NumberInput | NumberTarget,
    strict: bool,
    notes: list[str],
) -> pd.Series:
    """A few stray words are read as blank, as they are in training."""
    if strict and name in table.uncomputed:
        raise FuzzywebError(uncomputed_text([name]))
    decimal = table.format(name).decimal or "."
    values, _, strays = book.schema.numbers(table.as_written(name), variable, strict, decimal)
    if strict and len(strays):
        if len(strays) > values.count():
            raise not_numbers(strays)
        notes.append(strays_text(name, strays))
    return values


def _words(
    book: FuzzySystem,
    table: Table,
    name: str,
    variable: CategoryInput,
    strict: bool,
    notes: list[str],
) -> pd.Series:
    """Each cell as the category that it stands for, or else as it is."""
    if strict and name in table.uncomputed:
        raise FuzzywebError(uncomputed_text([name]))
    written = book.schema.without_codes(table.as_written(name), variable.name)
    codes = book.schema.codes(written, variable, strict, table.format(name).decimal)
    known = pd.array([None if c == BLANK else c for c in variable.categories], dtype="str")
    words = pd.Series(known.take(codes, allow_fill=True), written.index)
    if len(unseen := unseen_cells(written, codes)):
        words[unseen.index] = unseen.map(label_text)
        notes += [unseen_text(unseen)] * strict
    return words

"""A table's columns, read in the vocabulary of a rule book that was trained on another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
import pandas as pd

from fuzzyweb.data.cells import BLANKS, folded, read_number, tidy
from fuzzyweb.data.columns import strays_text
from fuzzyweb.data.table import Table, counted, listed, quoted
from fuzzyweb.data.tidying import to_numbers
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.book import RuleBook
from fuzzyweb.rules.spelling import find_name, name_text
from fuzzyweb.rules.variables import CategoryInput, label_text


@dataclass(frozen=True)
class TrainingFile:
    """What it takes to read another file as the training file was read. It is saved in `about`."""

    columns: tuple[str, ...] = ()
    target_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)


def training_file(book: RuleBook) -> TrainingFile:
    try:
        return msgspec.convert(book.about.get("file", {}), TrainingFile)
    except msgspec.ValidationError:  # a model file may hold anything under `about`
        return TrainingFile()


def inputs_for(book: RuleBook, table: Table) -> tuple[pd.DataFrame, list[str]]:
    """The book's inputs that the table has, and notes. The book says what kind each one is."""
    used = {variable.name for variable in book.used_inputs}
    found = _find_columns(table, [*book.columns, *(target.name for target in book.targets)])
    if missing := [name for name in book.input_names if name in used and name not in found]:
        raise FuzzywebError(f"The rules need a column that is missing: {listed(missing)}.")
    columns, notes = {}, []
    for variable in book.inputs:
        if (name := found.get(variable.name)) is None:
            continue
        written = table.as_written(name)
        if isinstance(variable, CategoryInput):
            words = columns[variable.name] = _spelled(written, variable.categories, table.decimal)
            unseen = words[~words.isin(variable.categories)].dropna()
            if len(unseen) and variable.name in used:
                notes.append(
                    f"{name_text(name)} has a value that training never met in "
                    f"{counted(len(unseen), 'row')}: {quoted(unseen.iloc[0])} in row "
                    f"{unseen.index[0]} is the first."
                )
            continue
        numbers = to_numbers(written, table.decimal)
        columns[variable.name] = numbers.values
        if numbers.stray.any() and variable.name in used:
            strays = written[numbers.stray]
            if len(strays) > numbers.values.count():
                raise FuzzywebError(
                    f"{name_text(name)} must hold numbers, "
                    f"but row {strays.index[0]} has {quoted(strays.iloc[0])}."
                )
            notes.append(strays_text(name, strays))
    return pd.DataFrame(columns, table.frame.index, copy=False), notes


def targets_for(book: RuleBook, table: Table) -> pd.DataFrame:
    names = [target.name for target in book.targets]
    found = _find_columns(table, [*book.columns, *names])
    if missing := [name for name in names if name not in found]:
        raise FuzzywebError(f"The table has no column for the target {listed(missing)}.")
    if target := book.class_target:
        words = _spelled(table.as_written(found[target.name]), target.class_names, table.decimal)
        labels = dict(zip(target.class_names, target.classes, strict=True))
        known = words.astype(object).map(lambda word: labels.get(word, word))
        return known.to_frame(target.name)
    return pd.DataFrame(
        {name: to_numbers(table.as_written(found[name]), table.decimal).values for name in names}
    )


def _find_columns(table: Table, wanted: Sequence[str]) -> dict[str, str]:
    """The table's name for each one wanted: the same, or the only one with the same words."""
    names = list(table.frame.columns)
    found = {name: name for name in set(wanted) & set(names)}
    spare = [name for name in names if name not in found]
    keys = [_name_key(name) for name in spare]
    rest = {name: _name_key(name) for name in wanted if name not in found}
    for name, key in rest.items():
        if keys.count(key) == 1 and [*rest.values()].count(key) == 1:
            found[name] = spare[keys.index(key)]
    return found


def _name_key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", folded(name))


def _spelled(written: pd.Series, known: Sequence[str], decimal: str) -> pd.Series:
    """Each cell as the known word that it stands for, or else as it is."""
    by_fold = [folded(word) for word in known]
    by_value = [_value(word, ".") for word in known]

    def spell(cell: object) -> str | None:
        text = tidy(label_text(cell))
        if text in BLANKS and text not in known:
            return None
        if (place := find_name(text, known)) is not None:
            return known[place] or None
        if by_fold.count(folded(text)) == 1:
            return known[by_fold.index(folded(text))]
        # A spreadsheet saves the code 007 as 7, and pandas saves 4 as 4.0 beside a blank.
        value = _value(cell, decimal)
        same = value is not None and by_value.count(value) == 1
        return known[by_value.index(value)] if same else text

    places, cells = pd.factorize(written)
    words = pd.array([*map(spell, cells.tolist()), None], dtype="str").take(places)
    return pd.Series(words, written.index)


def _value(cell: object, decimal: str) -> tuple[float | None, str] | None:
    number = read_number(cell)
    return (number.value(number.decimal or decimal), number.unit) if number else None

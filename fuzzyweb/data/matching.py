"""A table's columns, read in the vocabulary of a rule book that was trained on another."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import msgspec
import pandas as pd

from fuzzyweb.data.cells import BLANKS, folded, read_number, tidy
from fuzzyweb.data.columns import strays_text
from fuzzyweb.data.table import Table, counted, listed, quoted
from fuzzyweb.data.tidying import to_numbers
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import CategoryInput, label_text


@dataclass(frozen=True)
class TrainingFile:
    """What it takes to read another file as the training file was read. It is saved in `about`."""

    columns: tuple[str, ...] = ()
    target_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)


def training_file(book: FuzzySystem) -> TrainingFile:
    try:
        return msgspec.convert(book.about.get("file", {}), TrainingFile)
    except msgspec.ValidationError:  # a model file may hold anything under `about`
        return TrainingFile()


def inputs_for(book: FuzzySystem, table: Table) -> tuple[pd.DataFrame, list[str]]:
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


def targets_for(book: FuzzySystem, table: Table) -> pd.DataFrame:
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
    spare = _by_key([name for name in names if name not in found], _name_key)
    rest = _by_key([name for name in dict.fromkeys(wanted) if name not in found], _name_key)
    return found | {name: spare[key] for key, name in rest.items() if key in spare}


def _by_key(words: Sequence[str], key: Callable[[str], Hashable]) -> dict[Hashable, str]:
    """Each word that shares its key with no other."""
    keys = [key(word) for word in words]
    uses = Counter(keys)
    return {k: word for k, word in zip(keys, words, strict=True) if k and uses[k] == 1}


def _name_key(name: str) -> str:
    return re.sub(r"[\s_]+", "", folded(name))


def _spelled(written: pd.Series, known: Sequence[str], decimal: str) -> pd.Series:
    """Each cell as the known word that it stands for, or else as it is."""
    by_fold, by_value = _by_key(known, folded), _by_key(known, lambda word: _value(word, "."))

    def spell(cell: object) -> str | None:
        text = tidy(label_text(cell))
        if text in known or text in BLANKS:
            return text if text and text in known else None
        # A spreadsheet saves the code 007 as 7, and pandas saves 4 as 4.0 beside a blank.
        return by_fold.get(folded(text)) or by_value.get(_value(cell, decimal)) or text

    places, cells = pd.factorize(written)
    words = pd.array([*map(spell, cells.tolist()), None], dtype="str").take(places)
    return pd.Series(words, written.index)


def _value(cell: object, decimal: str) -> tuple[float | None, str] | None:
    number = read_number(cell)
    return (number.value(number.decimal or decimal), number.unit) if number else None

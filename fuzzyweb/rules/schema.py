"""Turn users' rows into the matrix that rules read: a column for each input of the book.

A number column holds the raw numbers, NaN for blank. A text column holds category codes.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.spelling import find_name, name_text
from fuzzyweb.rules.variables import BLANK, UNSEEN, CategoryInput, Input, label_text


@dataclass(frozen=True)
class Schema:
    """How each column of the training table was read."""


def column_name(label: object) -> str:
    """A column that has only a number, like one of an array, is called x0, x1 and so on."""
    return f"x{label}" if isinstance(label, int | np.integer) else str(label)


def as_frame(rows: Any, columns: Sequence[str]) -> pd.DataFrame:
    """Named rows as they are. An array must have `columns`, in that order."""
    if isinstance(rows, Mapping | pd.Series):
        one_row = all(np.ndim(value) == 0 for _, value in rows.items())
        rows = pd.DataFrame([dict(rows)] if one_row else dict(rows))
    if isinstance(rows, pd.DataFrame):
        labels = [column_name(label) for label in rows.columns]
        if any(isinstance(label, str) for label in rows.columns) or set(labels) & set(columns):
            return rows.set_axis(labels, axis="columns")
    array = np.atleast_2d(rows if isinstance(rows, np.ndarray) else np.array(rows, dtype=object))
    if array.ndim != 2 or array.shape[1] != len(columns):
        raise FuzzywebError(
            f"Rows without column names need {len(columns)} values each, in the order of "
            f"training, but these have the shape {array.shape}."
        )
    return pd.DataFrame(array, columns=list(columns), copy=False)


def encode(frame: pd.DataFrame, inputs: Sequence[Input], needed: Collection[str]) -> Array:
    """Columns are found by name. One that no rule needs may be absent, and reads as blank."""
    names = list(frame.columns)
    own_names = {variable.name for variable in inputs}
    encoded = np.empty((len(frame), len(inputs)), order="F")
    missing = []
    for column, variable in enumerate(inputs):
        place = find_name(variable.name, names)
        if place is None or (names[place] != variable.name and names[place] in own_names):
            encoded[:, column] = np.nan
            missing += [variable.name] * (variable.name in needed)
        elif names.count(names[place]) > 1:
            raise FuzzywebError(f"The column {name_text(variable.name)} appears twice.")
        elif isinstance(variable, CategoryInput):
            encoded[:, column] = _codes(frame.iloc[:, place], variable)
        else:
            encoded[:, column] = as_numbers(frame.iloc[:, place], variable.name in needed)
    if missing:
        listed = ", ".join(map(name_text, missing))
        raise FuzzywebError(f"The rules need a column that is missing: {listed}.")
    return encoded


def distinct_texts(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's place in the list of the column's values as text. Blank comes last, at -1."""
    places, values = pd.factorize(column)
    return places, [*(label_text(value).strip() for value in values), BLANK]


def _codes(column: pd.Series, variable: CategoryInput) -> np.ndarray:
    places, texts = distinct_texts(column)
    codes = [find_name(text, variable.categories) for text in texts]
    return np.array([UNSEEN if code is None else code for code in codes])[places]


def as_numbers(column: pd.Series, strict: bool = True) -> Array:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    cells = column.astype(object)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    for row in np.flatnonzero(np.isnan(numbers) & cells.notna().to_numpy() & strict):
        if text := str(cells.iloc[row]).strip():
            raise FuzzywebError(
                f"{name_text(str(column.name))} must hold numbers, "
                f"but row {row + 1} has {text[:40]!r}."
            )
    return numbers

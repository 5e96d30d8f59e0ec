"""New cells as numbers in a book's units. What could be read in two ways is refused with both."""

import warnings
from collections import Counter
from collections.abc import Collection
from datetime import time, timedelta
from typing import TypeAlias

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.cells import (
    SHORT_CLOCK,
    Numbers,
    decimal_shown,
    is_ambiguous,
    quoted,
    read_number,
    read_numbers,
    sample_of,
)
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.variables import NumberInput, NumberTarget

Measured: TypeAlias = NumberInput | NumberTarget

_LARGEST_FRACTION = 2
"""A column that training never saw above this may have held fractions of 1."""

_NO_STRAYS = pd.Series(dtype="str")


def column_numbers(
    column: pd.Series,
    decimal: str | None,
    trained: str | None,
    strict: bool,
    unit: str | None = None,
    largest: float | None = None,
) -> Numbers:
    """The decimal mark is the one given, or else what the cells show, or else the `trained` one."""
    if column.dtype.kind in "iufb":
        return Numbers(widened(column), Counter(), _NO_STRAYS)
    # Real numbers beside text keep their value, whatever the decimal mark of the text.
    exact = pd.Series(np.nan, column.index, name=column.name)
    if column.dtype != "str":
        cells = (str(c) if isinstance(c, time | timedelta) else c for c in column)
        column = pd.Series([*cells], column.index, object, column.name).mask(column.isna())
        is_text = np.array([isinstance(cell, str) for cell in column], dtype=bool)
        exact[~is_text] = pd.to_numeric(column[~is_text], errors="coerce").astype(float)
    texts = column.where(exact.isna()).astype("str").str.strip()
    sample = sample_of(texts)
    decimal = decimal or decimal_shown(sample) or trained
    unclear = next((cell for cell in sample if "," in cell and is_ambiguous(cell)), None)
    if strict and unclear and not decimal:
        raise FuzzywebError(f"{ambiguity_text(str(column.name), unclear)} Give it as a number.")
    numbers = read_numbers(texts, decimal, unit, largest)
    return numbers._replace(values=numbers.values.fillna(exact))


def widened(column: pd.Series) -> pd.Series:
    """As float64. A float32 is the short decimal that it was saved for: -99.9, not -99.9000015."""
    wide = column.astype(float)
    if str(column.dtype).lower() not in ("float32", "float[pyarrow]"):
        return wide
    stored = values = wide.to_numpy()
    with np.errstate(all="ignore"):
        power = np.floor(np.log10(np.abs(stored)))
        for digits in (7, 6):
            # Powers of ten are exact only as whole numbers, so one of these two is 1.
            up, down = (10 ** np.maximum(sign * (digits - 1 - power), 0) for sign in (1, -1))
            short = np.rint(stored * up / down) * down / up
            values = np.where(short.astype(np.float32) == stored, short, values)
    return pd.Series(values, column.index, name=column.name)


def ambiguity_text(name: str, cell: str) -> str:
    number = read_number(cell)
    assert number
    readings = " or ".join(map(number_text, sorted(number.readings.values())))
    return f"In {name_text(name)}, {quoted(cell)} is ambiguous: it could be {readings}."


def not_numbers(strays: pd.Series) -> FuzzywebError:
    name, row, cell = name_text(str(strays.name)), strays.index[0], quoted(strays.iloc[0])
    return FuzzywebError(f"{name} must hold numbers, but row {row} has {cell}.")


def mixture_text(units: Collection[str]) -> str:
    if SHORT_CLOCK in units:
        return (
            "mixes times of two parts and of three, so 39:51 could be 39 minutes or 39 hours. "
            "Write them all as h:mm:ss"
        )
    return f"mixes {' and '.join(map(quoted, [*units][:2]))}"


def require_one_unit(name: str, units: Collection[str], trained: str = "") -> None:
    if SHORT_CLOCK in units:
        raise FuzzywebError(f"{name_text(name)} {mixture_text(units)}.")
    expected = trained or next(iter(units), "")
    for unit in units:
        # KG is kg, but mW is not MW.
        if unit.casefold() != expected.casefold() or {unit[0], expected[0]} == {"m", "M"}:
            against = "the rules learned it in" if trained else "other rows have it in"
            raise FuzzywebError(
                f"{name_text(name)} is in {quoted(unit)}, but {against} {quoted(expected)}. "
                "Convert it first."
            )


def from_per_cent(values: pd.Series, variable: Measured, strict: bool) -> pd.Series:
    """Training had bare numbers, so their range must show whether 81% is 81 or 0.81."""
    largest, typical = max(-variable.low, variable.high), values[values != 0].abs().median()
    if largest < 10 and typical > largest * (1.25 if largest <= _LARGEST_FRACTION else 10):
        return values / 100
    if strict and largest <= _LARGEST_FRACTION and typical > 0:
        cell = values[values.abs() > 0].iloc[0]
        raise FuzzywebError(
            f"In {name_text(variable.name)}, {cell:g}% could be {cell:g} or {cell / 100:g}: the "
            "rules learned it without a per cent sign. Write the numbers as training did."
        )
    return values


def require_no_fractions(values: pd.Series, variable: Measured, from_file: bool) -> None:
    """A program that drops the per cent sign often writes 0.81 for 81%.

    Numbers in memory are more often in the book's own unit, so in its range they get a warning.
    """
    typical = variable.fill if isinstance(variable, NumberInput) else variable.high / 2
    if abs(typical) <= _LARGEST_FRACTION or not values.abs().max() <= 1:
        return
    if len(fractions := values[values % 1 > 0]):
        cell = fractions.iloc[0]
        both = (
            f"In {name_text(variable.name)}, {cell:g} could be {cell:g}% or {100 * cell:g}%: the "
            "rules learned it in per cent."
        )
        if from_file or values.max() < variable.low:
            raise FuzzywebError(f"{both} Write the per cent sign.")
        warnings.warn(f"{both} It was read as {cell:g}%.", stacklevel=2)

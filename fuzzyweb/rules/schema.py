"""How the training table's columns were read, and the one way that new rows are read like them.

Rows end as a matrix with a column for each input of the book: numbers in the book's units, NaN
for blank, or the places of categories.
"""

import warnings
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.cells import (
    BLANKS,
    Numbers,
    decimal_shown,
    is_ambiguous,
    quoted,
    read_number,
    read_numbers,
    sample_of,
)
from fuzzyweb.rules.frames import named_frame
from fuzzyweb.rules.matching import TRUTHS, distinct_texts, match_names, match_values
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, Input, NumberInput, NumberTarget

Kind: TypeAlias = Literal["number", "category"]
LabelType: TypeAlias = Literal["text", "number", "boolean"]

_NUMBER_TYPES = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}


class UnseenCategoryWarning(UserWarning):
    """A row has a category that training never met, so no rule that names one applies."""


@dataclass(frozen=True)
class ColumnFormat:
    """`unit` stood beside the numbers, and "%" is one: 45% is 45.

    `decimal` is None if the training table did not show its mark. `labels` is the type that a
    category's values had.
    """

    kind: Kind = "number"
    unit: str = ""
    decimal: str | None = None
    labels: LabelType = "text"
    missing_codes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Schema:
    """`columns` are all those of the training file, in order. `formats` has those that were used.

    A book that was written by hand, or saved before formats were recorded, has none.
    """

    columns: tuple[str, ...] = ()
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)

    @classmethod
    def of(cls, *frames: pd.DataFrame) -> Self:
        """For frames that did not come from a file."""
        formats = {str(name): format_of(column) for f in frames for name, column in f.items()}
        return cls(tuple(formats), formats)

    def format(self, name: str) -> ColumnFormat:
        return self.formats.get(name, ColumnFormat())

    def encode(
        self,
        rows: Any,
        inputs: Sequence[Input],
        columns: Sequence[str] = (),
        needed: Collection[str] = (),
        warn: bool = True,
    ) -> Array:
        """`columns` is the order of an array. An input that is not `needed` may be absent."""
        names = [variable.name for variable in inputs]
        frame = named_frame(rows, columns or names)
        needed = set(needed)
        found = find_columns(frame, [*names, *columns], needed)
        encoded = np.empty((len(frame), len(inputs)), order="F")
        for values, variable in zip(encoded.T, inputs, strict=True):
            column, strict = found.get(variable.name), variable.name in needed
            if column is None:
                values[:] = np.nan
            elif isinstance(variable, CategoryInput):
                values[:] = codes = self.codes(column, variable, strict)
                if warn and strict and len(unseen := unseen_cells(column, codes)):
                    warnings.warn(unseen_text(unseen), UnseenCategoryWarning, stacklevel=4)
            else:
                numbers = self.numbers(column, variable, strict)
                if strict and len(numbers.strays):
                    raise not_numbers(numbers.strays)
                values[:] = numbers.values
        return encoded

    def codes(
        self, column: pd.Series, variable: CategoryInput, strict: bool, decimal: str | None = None
    ) -> Indices:
        """Each cell's place among the input's categories, or UNSEEN."""
        trained = self.formats.get(variable.name)
        codes = match_values(column, variable.categories, decimal or self.decimal(variable.name))
        if strict and trained and trained.labels != "number":
            unseen = sample_of(unseen_cells(column, codes))
            all_numbers = unseen and all(read_number(str(cell)) for cell in unseen)
            if all_numbers and codes.max() < 0 and not any(map(read_number, variable.categories)):
                raise FuzzywebError(
                    f"{name_text(variable.name)} holds numbers such as {quoted(unseen[0])}, but "
                    f"the rules learned it as words such as {quoted(variable.categories[-1])}."
                )
        return codes

    def decimal(self, name: str) -> str | None:
        return self.format(name).decimal

    def numbers(
        self,
        column: pd.Series,
        variable: NumberInput | NumberTarget,
        strict: bool,
        decimal: str | None = None,
    ) -> Numbers:
        """The cells in the variable's own unit. `decimal` is the mark of the file that they are from.

        If `strict`, cells that could be read in two ways are refused.
        """
        trained, label = self.format(variable.name), name_text(variable.name)
        numbers = _read(column, decimal, trained.decimal, strict)
        values, units = numbers.values, [*numbers.units]
        if len(numbers.strays) and (variable.low, variable.high) == (0, 1):
            truths = numbers.strays.str.casefold().map(TRUTHS).astype(float)
            values = values.fillna(truths)
            numbers = numbers._replace(values=values, strays=numbers.strays[truths.isna()])
        if not strict:
            return numbers
        expected = trained.unit or next(iter(units), "")
        if other := next((u for u in units if not _same_unit(u, expected)), None):
            against = "the rules learned it in" if trained.unit else "other rows have it in"
            raise FuzzywebError(
                f"{label} is in {quoted(other)}, but {against} {quoted(expected)}. Convert it first."
            )
        if units == ["%"] and not trained.unit:
            return numbers._replace(values=self._from_per_cent(values, variable))
        if trained.unit == "%" and not units:
            _refuse_fractions(values, variable, from_file=decimal is not None)
        return numbers

    def _from_per_cent(self, values: pd.Series, variable: NumberInput | NumberTarget) -> pd.Series:
        """Training had bare numbers, so its range must show whether 81% is 81 or 0.81."""
        largest, given = max(-variable.low, variable.high), values.abs().max()
        if given > 2 * largest and largest < 10:
            return values / 100
        if largest <= 1 and given and variable.name in self.formats:
            raise FuzzywebError(
                f"In {name_text(variable.name)}, {number_text(given)}% could be "
                f"{number_text(given)} or {given / 100:g}: the rules learned it without a per "
                "cent sign, and both are in its range. Write the numbers as training did."
            )
        return values


def format_of(column: pd.Series) -> ColumnFormat:
    """The format of a column as pandas holds it."""
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    held = pd.api.types.infer_dtype(column.cat.categories if is_categorical else column)
    if held in _NUMBER_TYPES:
        return ColumnFormat("category", labels="number") if is_categorical else ColumnFormat()
    return ColumnFormat("category", labels="boolean" if held == "boolean" else "text")


def find_columns(
    frame: pd.DataFrame, wanted: Sequence[str], needed: Collection[str]
) -> dict[str, pd.Series]:
    """The frame's column for each name that has one, with its rows numbered from 1."""
    found, uses = match_names(wanted, frame.columns), Counter(frame.columns)
    require_columns(wanted, found, needed)
    if twice := next((name for name in found.values() if uses[name] > 1), None):
        raise FuzzywebError(f"The column {name_text(twice)} appears twice.")
    numbered = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    return {name: numbered[label] for name, label in found.items()}


def require_columns(wanted: Sequence[str], found: Collection[str], needed: Collection[str]) -> None:
    if missing := [n for n in dict.fromkeys(wanted) if n in needed and n not in found]:
        listed = ", ".join(map(name_text, missing))
        raise FuzzywebError(f"The rules need a column that is missing: {listed}.")


def unseen_cells(column: pd.Series, codes: np.ndarray) -> pd.Series:
    """The cells that match no category, apart from blanks."""
    unmatched = column[codes == UNSEEN]
    places, texts = distinct_texts(unmatched)
    return unmatched[np.array([text not in BLANKS for text in texts])[places]]


def unseen_text(unseen: pd.Series) -> str:
    more = f", and {len(unseen) - 1:,} more" if len(unseen) > 1 else ""
    return (
        f"{name_text(str(unseen.name))} has a value that training never met: "
        f"{quoted(unseen.iloc[0])} in row {unseen.index[0]}{more}."
    )


def not_numbers(strays: pd.Series) -> FuzzywebError:
    name, row, cell = name_text(str(strays.name)), strays.index[0], quoted(strays.iloc[0])
    return FuzzywebError(f"{name} must hold numbers, but row {row} has {cell}.")


def as_numbers(column: pd.Series) -> Array:
    """A column that no file and no book says anything of, as plain numbers. Words are refused."""
    numbers = _read(column.set_axis(pd.RangeIndex(1, len(column) + 1)), None, None, strict=True)
    if len(numbers.strays):
        raise not_numbers(numbers.strays)
    if len(numbers.units) > 1:
        units = " and ".join(map(quoted, [*numbers.units][:2]))
        raise FuzzywebError(f"{name_text(str(column.name))} mixes {units}.")
    return numbers.values.to_numpy()


def _read(column: pd.Series, decimal: str | None, trained: str | None, strict: bool) -> Numbers:
    """The mark is the file's, or else what the cells show, or else that of training."""
    no_strays = pd.Series(dtype="str")
    if column.dtype.kind in "iufb":
        return Numbers(column.astype(float), Counter(), no_strays)
    cells = column.astype(object) if column.dtype != "str" else column
    # Real numbers beside text keep their value, whatever the decimal mark of the text.
    exact = pd.Series(np.nan, column.index, name=column.name)
    if cells.dtype == object:
        is_text = np.array([isinstance(cell, str) for cell in cells], dtype=bool)
        exact[~is_text] = pd.to_numeric(cells[~is_text], errors="coerce").astype(float)
    texts = cells.where(exact.isna()).astype("str").str.strip()
    sample = sample_of(texts)
    decimal = decimal or decimal_shown(sample) or trained
    unclear = next((cell for cell in sample if "," in cell and is_ambiguous(cell)), None)
    if strict and unclear and not decimal:
        raise FuzzywebError(f"{ambiguity_text(str(column.name), unclear)} Give it as a number.")
    numbers = read_numbers(texts, decimal)
    return numbers._replace(values=numbers.values.fillna(exact))


def ambiguity_text(name: str, cell: str) -> str:
    number = read_number(cell)
    assert number
    readings = " or ".join(map(number_text, sorted(number.readings.values())))
    return f"In {name_text(name)}, {quoted(cell)} is ambiguous: it could be {readings}."


def _same_unit(first: str, second: str) -> bool:
    """KG is kg, but a leading m and M differ by nine decades."""
    milli_and_mega = {first[:1], second[:1]} == {"m", "M"} and first[1:] == second[1:] != ""
    return first.casefold() == second.casefold() and not milli_and_mega


def _refuse_fractions(
    values: pd.Series, variable: NumberInput | NumberTarget, from_file: bool
) -> None:
    """A program that drops the per cent sign often writes 0.81 for 81%."""
    typical = variable.fill if isinstance(variable, NumberInput) else variable.high / 2
    size = values.abs()
    if abs(typical) > 2 and size.max() <= 1 and len(fractions := values[size % 1 > 0]):
        first = fractions.iloc[0]
        if from_file or values.max() < variable.low:
            raise FuzzywebError(
                f"In {name_text(variable.name)}, {first:g} could be {first:g}% or "
                f"{100 * first:g}%: the rules learned it in per cent. Write the per cent sign."
            )


def column_name(label: object) -> str:
    return f"x{label}" if isinstance(label, int | np.integer) else str(label)


as_frame = named_frame


def encode(frame: pd.DataFrame, inputs: Sequence[Input], needed: Collection[str]) -> Array:
    return Schema().encode(frame, inputs, needed=needed, warn=False)

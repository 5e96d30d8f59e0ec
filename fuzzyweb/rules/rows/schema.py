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
from fuzzyweb.rules.rows.as_read import AsRead, as_read
from fuzzyweb.rules.rows.cells import BLANKS, CLOCK, Numbers, quoted, read_number, sample_of
from fuzzyweb.rules.rows.frames import named_frame
from fuzzyweb.rules.rows.matching import (
    TRUTHS,
    distinct_texts,
    match_names,
    match_values,
    without_codes,
)
from fuzzyweb.rules.rows.units import (
    Measured,
    ambiguity_text,
    column_numbers,
    from_per_cent,
    not_numbers,
    require_no_fractions,
    require_one_unit,
)
from fuzzyweb.rules.series import Series
from fuzzyweb.rules.spelling import listed, name_text
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, Input, NumberInput, is_infinite

Kind: TypeAlias = Literal["number", "category"]
LabelType: TypeAlias = Literal["text", "number", "boolean"]

_INFINITY = r"[-+]?(inf|infinity|[0-9]+(\.[0-9]*)?e\+?[0-9]{3,})"
_NUMBER_TYPES = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}
CLOCK_TYPES = {"timedelta64", "timedelta", "time"}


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
    `series` says how any further columns were made from time.

    A book that was written by hand, or saved before formats were recorded, has none.
    """

    columns: tuple[str, ...] = ()
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    series: Series | None = None

    @classmethod
    def of(cls, *frames: pd.DataFrame) -> Self:
        """For frames in memory. Those from `read_table` still know their units."""
        formats = {str(name): format_of(column) for f in frames for name, column in f.items()}
        for name, read in (pair for frame in frames for pair in as_read(frame).items()):
            decimal = None if read.ambiguous else read.decimal
            formats[name] = ColumnFormat("number", read.unit, decimal)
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
        read = as_read(frame)
        encoded = np.empty((len(frame), len(inputs)), order="F")
        for values, variable in zip(encoded.T, inputs, strict=True):
            column, strict = found.get(variable.name), variable.name in needed
            if column is None:
                values[:] = np.nan
            elif isinstance(variable, CategoryInput):
                column = self.without_codes(column, variable.name)
                values[:] = codes = self.codes(column, variable, strict)
                if warn and strict and len(unseen := unseen_cells(column, codes)):
                    warnings.warn(unseen_text(unseen), UnseenCategoryWarning, stacklevel=4)
            else:
                numbers = self.numbers(column, variable, strict, read=read.get(str(column.name)))
                if strict and len(numbers.strays):
                    raise not_numbers(numbers.strays)
                values[:] = numbers.values
        return encoded

    def codes(
        self, column: pd.Series, variable: CategoryInput, strict: bool, decimal: str | None = None
    ) -> Indices:
        """Each cell's place among the input's categories, or UNSEEN."""
        trained = self.format(variable.name)
        codes = match_values(column, variable.categories, decimal or trained.decimal)
        if strict and trained.kind == "category" and trained.labels != "number":
            unseen = sample_of(unseen_cells(column, codes))
            all_numbers = unseen and all(read_number(str(cell)) for cell in unseen)
            if all_numbers and codes.max() < 0 and not any(map(read_number, variable.categories)):
                raise FuzzywebError(
                    f"{name_text(variable.name)} holds numbers such as {quoted(unseen[0])}, but "
                    f"the rules learned it as words such as {quoted(variable.categories[-1])}."
                )
        return codes

    def without_codes(self, column: pd.Series, name: str) -> pd.Series:
        """A category's cells, with its missing-value codes made blank."""
        return without_codes(column, self.format(name).missing_codes)

    def numbers(
        self,
        column: pd.Series,
        variable: Measured,
        strict: bool,
        decimal: str | None = None,
        read: AsRead | None = None,
    ) -> Numbers:
        """The cells in the variable's own unit. `decimal` is the mark of a file that they are from.

        If `strict`, cells that could be read in two ways are refused.
        """
        trained = self.format(variable.name)
        # Where training had bare numbers, nothing shows that they were hours.
        unit = trained.unit if self.formats or column.dtype == "str" else format_of(column).unit
        largest = max(-variable.low, variable.high)
        values, units, strays = column_numbers(
            column, decimal, trained.decimal, strict, unit, largest
        )
        if read and variable.name in self.formats:
            units = Counter([read.unit] if read.unit else [])
            if strict and read.ambiguous and trained.decimal not in (None, read.decimal):
                both = ambiguity_text(variable.name, read.ambiguous)
                raise FuzzywebError(f"{both} Give read_table the decimal mark.")
        if len(strays) and (variable.low, variable.high) == (0, 1):
            truths = strays.str.casefold().map(TRUTHS).astype(float)
            values, strays = values.fillna(truths), strays[truths.isna()]
        if len(strays) and isinstance(variable, NumberInput):
            infinities = strays[strays.str.fullmatch(_INFINITY, case=False)].map(float)
            infinities = infinities[is_infinite(infinities.to_numpy(float))]
            values, strays = values.fillna(infinities), strays.drop(infinities.index)
        if strict:
            require_one_unit(variable.name, units, trained.unit)
        if "%" in units and not trained.unit:
            values = from_per_cent(values, variable, strict and variable.name in self.formats)
        elif strict and trained.unit == "%" and not units:
            require_no_fractions(values, variable, from_file=decimal is not None)
        return Numbers(values, units, strays)


def format_of(column: pd.Series) -> ColumnFormat:
    """The format of a column as pandas holds it."""
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    held = pd.api.types.infer_dtype(column.cat.categories if is_categorical else column)
    if held in CLOCK_TYPES and not is_categorical:
        return ColumnFormat(unit=CLOCK)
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
        names = listed(missing, most=len(missing))
        raise FuzzywebError(f"The rules need a column that is missing: {names}.")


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


def as_numbers(column: pd.Series) -> Array:
    """A column that no file and no book says anything of, as plain numbers. Words are refused."""
    numbered = column.set_axis(pd.RangeIndex(1, len(column) + 1))
    values, units, strays = column_numbers(numbered, None, None, strict=True)
    if len(strays):
        raise not_numbers(strays)
    require_one_unit(str(column.name), units)
    return values.to_numpy()

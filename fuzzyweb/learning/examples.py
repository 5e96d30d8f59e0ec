"""Training rows, and the vocabulary measured from them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.checks import require_distinct, require_finite
from fuzzyweb.rules.rounding import round_to_span, rounded_range
from fuzzyweb.rules.schema import as_numbers, distinct_texts, encode
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import (
    CategoryInput,
    ClassTarget,
    Input,
    NumberInput,
    NumberTarget,
    Target,
)

MOST_CATEGORIES = 64
"""The commonest values of a text input that rules may name. Rarer ones count as unseen."""

MOST_CLASSES = 200

_TEXT_KINDS = {"string", "bytes", "boolean", "categorical", "mixed", "mixed-integer"}
_NUMBER_KINDS = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}


@dataclass(frozen=True)
class Examples:
    """`rows` is (rows, inputs), as `FuzzySystem.encode` gives it.

    `values` is (rows, targets): numbers in their own units, or the place of each row's class.
    `weights` has one for each row, if they differ. `discounted` lists the (row, target) places of
    values so wild that training ignores their rows.
    """

    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]
    columns: tuple[str, ...]
    rows: Array
    values: Array
    weights: Array | None = None
    discounted: tuple[tuple[int, int], ...] = ()

    @cached_property
    def dense(self) -> Array:
        return self._dense(self.values)

    def _dense(self, values: Array) -> Array:
        if isinstance(self.targets[0], ClassTarget):
            return np.asarray(values == np.arange(len(self.targets[0].classes)), dtype=np.float32)
        return values

    @property
    def has_classes(self) -> bool:
        return isinstance(self.targets[0], ClassTarget)

    @cached_property
    def mean(self) -> Array:
        return self.dense.mean(axis=0, dtype=float)

    @cached_property
    def spread(self) -> Array:
        """The unit that errors in each output are measured in. Probabilities keep their own."""
        if self.has_classes:
            return np.ones(self.dense.shape[1])
        deviation = self.dense.std(axis=0, dtype=float)
        return np.where(deviation > 0, deviation, 1.0)

    def loss(
        self, book: FuzzySystem, outputs: Array, values: Array, weights: Array | None = None
    ) -> float:
        """What training lowers for a book like this one, as a mean over any rows."""
        return float(np.mean(np.square((outputs - self._dense(values)) / self.spread)))

    @classmethod
    def from_frames(
        cls,
        inputs: pd.DataFrame,
        targets: pd.DataFrame,
        *,
        classify: bool = False,
        missing_codes: Mapping[str, Sequence[float]] | None = None,
        weights: Array | None = None,
    ) -> "Examples":
        """Columns of numbers become number inputs, others text inputs; constants are left out."""
        require_distinct("The column", inputs.columns)
        if len(inputs) < 2:
            raise FuzzywebError(f"Training needs at least 2 rows, but has {len(inputs)} sample(s).")
        codes = missing_codes or {}
        measured = (_input(inputs[name], codes.get(name, ())) for name in inputs.columns)
        variables = tuple(variable for variable in measured if variable)
        if not variables:
            raise FuzzywebError("Every input is constant, so there is nothing to learn from.")
        outputs = tuple(_target(targets[name], classify) for name in targets)
        rows = encode(inputs, variables, inputs.columns)
        return cls(
            variables,
            outputs,
            tuple(inputs.columns),
            rows,
            target_values(outputs, targets),
            weights,
        )


def target_values(targets: Sequence[Target], frame: pd.DataFrame) -> Array:
    """(rows, targets). A class that training never met is UNSEEN."""
    first = targets[0]
    if isinstance(first, ClassTarget):
        codes = pd.Index(first.classes).get_indexer(pd.Index(frame[first.name]))
        return codes[:, None].astype(float)
    return np.column_stack([as_numbers(frame[target.name]) for target in targets])


def _input(column: pd.Series, missing_codes: Sequence[float]) -> Input | None:
    name = str(column.name)
    kind = pd.api.types.infer_dtype(column)
    if kind in _TEXT_KINDS:
        return _category_input(name, column)
    if kind not in _NUMBER_KINDS:
        raise FuzzywebError(f"{name_text(name)} holds {kind} values. Give numbers or text.")
    numbers = as_numbers(column)
    known = numbers[~np.isnan(numbers) & ~np.isin(numbers, missing_codes)]
    if not len(known) or known.min() == known.max():
        return None
    low, high = float(known.min()), float(known.max())
    require_finite(f"Every value of {name_text(name)}", low, high)
    quartiles = np.percentile(known, [25, 50, 75])
    fill = round_to_span(quartiles[1], quartiles[2] - quartiles[0], digits=4)
    low, high = rounded_range(low, high, outwards=True)
    return NumberInput(name, low, high, fill, missing_codes=tuple(map(float, missing_codes)))


def _category_input(name: str, column: pd.Series) -> CategoryInput | None:
    places, texts = distinct_texts(column)
    counts: Counter[str] = Counter()
    for place, count in zip(*np.unique(places, return_counts=True), strict=True):
        counts[texts[place]] += int(count)
    commonest = sorted(counts, key=lambda text: (-counts[text], text))[:MOST_CATEGORIES]
    return CategoryInput(name, tuple(sorted(commonest))) if len(counts) > 1 else None


def _target(column: pd.Series, classify: bool) -> Target:
    name = str(column.name)
    if blanks := int(column.isna().sum()):
        raise FuzzywebError(f"The target {name_text(name)} is blank in {blanks} row(s).")
    if (column == column.iloc[0]).all():
        held = "one class" if classify else "one value"
        raise FuzzywebError(
            f"The target {name_text(name)} is constant: it has only {held}, {column.iloc[0]}, "
            "so there is nothing to learn."
        )
    if not classify:
        numbers = as_numbers(column)
        require_finite(f"Every value of {name_text(name)}", numbers.min(), numbers.max())
        return NumberTarget(name, *rounded_range(numbers.min(), numbers.max(), outwards=False))
    classes = column.drop_duplicates().tolist()
    if len(classes) > MOST_CLASSES:
        raise FuzzywebError(
            f"The target {name_text(name)} has {len(classes)} classes; the limit is {MOST_CLASSES}."
        )
    return ClassTarget(name, tuple(sorted(classes, key=lambda c: (isinstance(c, str), c))))

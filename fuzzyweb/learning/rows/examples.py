"""Training rows, and the inputs and targets measured from them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.constants import LIMIT, ROWS
from fuzzyweb.learning.rows import losses
from fuzzyweb.learning.rows.outliers import usual_range, wild_places
from fuzzyweb.learning.rows.repeats import record_numbers
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.checks import as_weights, require_distinct, require_finite
from fuzzyweb.rules.links import LinkName
from fuzzyweb.rules.rounding import round_to_span, rounded_range
from fuzzyweb.rules.rows.matching import distinct_texts
from fuzzyweb.rules.rows.schema import CLOCK_TYPES, Schema, as_numbers
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import (
    BLANK,
    UNSEEN,
    CategoryInput,
    ClassTarget,
    Input,
    NumberInput,
    NumberTarget,
    Target,
    label_text,
)

_MIXER = np.uint64(0x9E3779B97F4A7C15)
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
    _losses: dict[LinkName, losses.Loss] = field(default_factory=dict, init=False, compare=False)

    @property
    def has_classes(self) -> bool:
        return isinstance(self.targets[0], ClassTarget)

    @cached_property
    def training_weights(self) -> Array:
        """0 for a row that is discounted, or whose class the book does not have."""
        weights = np.ones(len(self.rows)) if self.weights is None else self.weights.astype(float)
        weights[[row for row, _ in self.discounted]] = 0
        if self.has_classes:
            weights[self.values[:, 0] < 0] = 0
        if not weights.any():
            raise FuzzywebError("No row is left to train on: all the weights are zero.")
        return weights / weights.max()

    @cached_property
    def shuffled(self) -> Indices:
        """The places of the rows that count, in an order that follows from their contents alone."""
        order = np.argsort(self._hashes)
        order = order[self.training_weights[order] > 0]
        # Sorting puts equal rows together, so a fixed shuffle follows.
        return order[np.random.default_rng(0).permutation(len(order))]

    @cached_property
    def _hashes(self) -> np.ndarray:
        hashes = np.zeros(len(self.rows), np.uint64)
        for column in (*self.rows.T, *self.values.T, self.training_weights):
            bits = np.add(column, 0.0, dtype=float)  # so that -0 is 0
            bits[np.isnan(bits)] = np.nan
            hashes ^= bits.view(np.uint64)
            hashes *= _MIXER
            hashes ^= hashes >> np.uint64(32)
        return hashes

    @cached_property
    def copies(self) -> float:
        """How many times the typical record is repeated. Its copies prove no more than it does."""
        if len(pd.unique(self._hashes)) > 0.7 * len(self.rows):
            return 1.0
        kinds = {i: "category" for i, v in enumerate(self.inputs) if isinstance(v, CategoryInput)}
        inputs, targets = pd.DataFrame(self.rows).astype(kinds), pd.DataFrame(self.values)
        return float(np.median(np.bincount(record_numbers(inputs, targets, self.has_classes))))

    @cached_property
    def overview(self) -> Array:
        """Enough of the rows to show where each input's values lie."""
        return self.rows[self.shuffled[: ROWS.overview]]

    def loss_for(self, link: LinkName) -> losses.Loss:
        if link not in self._losses:
            values, weights = self.values[self.shuffled], self.training_weights[self.shuffled]
            self._losses[link] = losses.loss_for(self.targets, link, values, weights)
        return self._losses[link]

    def loss(
        self, book: FuzzySystem, outputs: Array, values: Array, weights: Array | None = None
    ) -> float:
        """What training lowers for a book like this one, as a mean over any rows."""
        weights = np.ones(len(values)) if weights is None else weights
        if self.has_classes:
            weights = weights * (values[:, 0] != UNSEEN)
        loss = self.loss_for(book.link).on(values, weights)
        return loss.mean(loss.error(loss.scores_of(outputs)))

    @classmethod
    def from_frames(
        cls,
        inputs: pd.DataFrame,
        targets: pd.DataFrame,
        *,
        classify: bool = False,
        missing_codes: Mapping[str, Sequence[float]] | None = None,
        weights: Array | None = None,
        changes: Collection[str] = (),
    ) -> "Examples":
        """Columns of numbers become number inputs, others text inputs; constants are left out.

        The targets in `changes` are changes since the step before.
        """
        require_distinct("The column", inputs.columns)
        if len(inputs) < 2:
            raise FuzzywebError(f"Training needs at least 2 rows, but has {len(inputs)} sample(s).")
        weights = checked_weights(weights, len(inputs))
        codes = missing_codes or {}

        def measured(counted: slice | np.ndarray) -> "Examples":
            found = (_input(inputs[name][counted], codes.get(name, ())) for name in inputs.columns)
            if not (variables := tuple(filter(None, found))):
                raise FuzzywebError("Every input is constant, so there is nothing to learn from.")
            outputs = tuple(
                _target(targets[name], classify, counted, name in changes) for name in targets
            )
            rows = Schema().encode(inputs, variables, needed=inputs.columns, warn=False)
            values = target_values(outputs, targets)
            return cls(variables, outputs, tuple(inputs.columns), rows, values, weights)

        examples = measured(slice(None) if weights is None or weights.all() else weights > 0)
        if classify or not (wild := wild_places(examples.rows, examples.values, weights)):
            return examples
        # What only ignored rows have stays unknown to the book, which then doubts rows like them.
        counted = replace(examples, discounted=wild).training_weights > 0
        return replace(measured(counted), discounted=wild)


def target_values(targets: Sequence[Target], frame: pd.DataFrame) -> Array:
    """(rows, targets). A class that training never met is UNSEEN."""
    first = targets[0]
    if isinstance(first, ClassTarget):
        return pd.Index(first.classes).get_indexer(pd.Index(frame[first.name]))[:, None] * 1.0
    return np.column_stack([as_numbers(frame[target.name]) for target in targets])


def checked_weights(given: Any, n_rows: int) -> Array | None:
    if given is None:
        return None
    weights = np.full(n_rows, float(given)) if isinstance(given, Real) else as_weights(given)
    if weights.shape != (n_rows,):
        raise FuzzywebError(f"{n_rows} rows need as many weights, not the shape {weights.shape}.")
    if (bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))).size:
        raise FuzzywebError(
            f"A weight cannot be negative, blank or infinite, but row {bad[0] + 1} has "
            f"{weights[bad[0]]:g}."
        )
    if not weights.any():
        raise FuzzywebError("All the weights are zero, so no row is left to train on.")
    return weights


def _input(column: pd.Series, missing_codes: Sequence[float]) -> Input | None:
    name = str(column.name)
    if (kind := pd.api.types.infer_dtype(column)) in _TEXT_KINDS:
        return _category_input(name, column)
    if kind not in _NUMBER_KINDS | CLOCK_TYPES:
        raise FuzzywebError(f"{name_text(name)} holds {kind} values. Give numbers or text.")
    numbers = column.to_numpy(float) if column.dtype in (float, int) else as_numbers(column)
    known = np.sort(numbers[~np.isin(numbers, missing_codes)] if missing_codes else numbers)
    known = known[: np.searchsorted(known, np.nan)]
    if not len(known):
        return None
    require_finite(f"Every value of {name_text(name)}", known[0], known[-1])
    if known[0] == known[-1]:
        is_or_blank = len(known) + np.isnan(numbers).sum() == len(numbers) > len(known)
        return CategoryInput(name, (BLANK, label_text(known[0]))) if is_or_blank else None
    lower, median, upper = np.interp([0.25, 0.5, 0.75], [0, 1], [0, len(known) - 1]).astype(int)
    middle = (known[median] + known[len(known) - 1 - median]) / 2
    fill = round_to_span(middle, min(known[upper] - known[lower], abs(middle)), digits=4)
    low, high = rounded_range(*usual_range(known, most=LIMIT.rows - 1), outwards=True)
    return NumberInput(name, low, high, fill, missing_codes=tuple(map(float, missing_codes)))


def _category_input(name: str, column: pd.Series) -> CategoryInput | None:
    places, texts = distinct_texts(column)
    categories = sorted({texts[place] for place in np.unique(places)})
    ordered = isinstance(column.dtype, pd.CategoricalDtype) and bool(column.dtype.ordered)
    if isinstance(column.dtype, pd.CategoricalDtype):  # in its own order, such as that of months
        listed, present = distinct_texts(pd.Series(column.cat.categories))[1], set(categories)
        known = (text for text in [BLANK, *listed] if text in present or (ordered and text))
        categories = list(dict.fromkeys(known))
    return CategoryInput(name, tuple(categories), ordered) if np.ptp(places) else None


def _target(
    column: pd.Series, classify: bool, counted: slice | np.ndarray, is_change: bool
) -> Target:
    name = str(column.name)
    if blanks := int(column.isna().sum()):
        raise FuzzywebError(f"The target {name_text(name)} is blank in {blanks} row(s).")
    if (column[counted] == column[counted].iloc[0]).all():
        if is_change:  # a steady rise is something to learn
            return NumberTarget(name, *[float(column[counted].iloc[0])] * 2)
        held = "one class" if classify else "one value"
        raise FuzzywebError(
            f"The target {name_text(name)} is constant: it has only {held}, "
            f"{column[counted].iloc[0]}, so there is nothing to learn."
        )
    if not classify:
        numbers = as_numbers(column)[counted]
        require_finite(f"Every value of {name_text(name)}", numbers.min(), numbers.max())
        return NumberTarget(name, *rounded_range(numbers.min(), numbers.max(), outwards=False))
    classes = column.drop_duplicates().tolist()
    if len(classes) > ROWS.most_classes:
        limit = f"the limit is {ROWS.most_classes}"
        raise FuzzywebError(f"The target {name_text(name)} has {len(classes)} classes; {limit}.")
    return ClassTarget(name, tuple(sorted(classes, key=lambda c: (isinstance(c, str), c))))

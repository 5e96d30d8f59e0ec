"""Each input as training sees it: its scale, where its rows lie, and what may not change."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzyweb.learning.constants import TERM
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.terms import Term
from fuzzyweb.rules.variables import CategoryInput, NumberInput

HUGE = 1e6
"""No scaled number is larger, so that squares and their sums fit in float32."""


class NumberAxis:
    """Values are scaled by the input's range. Their *positions* run from 0 to 1, halfway between
    rank and value, so that terms go where the rows are and still reach the tails.

    `kept` holds terms whose number and names must stay, because a person relies on them.
    `shares` is the share of the table that has each of `values`. A row stands for `counts` rows.
    """

    def __init__(
        self, variable: NumberInput, column: Array, counts: Any = 1, kept: tuple[Term, ...] = ()
    ) -> None:
        self.variable, self.kept = variable, kept
        self.span = variable.high - variable.low
        # float32 keeps small values apart near 0, so 0 stays the origin unless it is far away.
        is_far = min(abs(variable.low), abs(variable.high)) > self.span
        self.origin = variable.low * is_far
        self.low, self.high = (float(self.scaled(end)) for end in (variable.low, variable.high))
        is_known = ~variable.is_blank(column)
        self.has_blanks, known = not is_known.all(), variable.cleaned(column[is_known])
        self.ends = (known.min(), known.max()) if len(known) else (variable.low, variable.high)
        self.is_whole = bool((known % 1 == 0).all())
        self.values, places, sizes = np.unique(self.scaled(known), False, True, True)
        self.shares = np.bincount(places, (counts * is_known)[is_known])
        self.is_two_valued = len(sizes) == 2
        if len(sizes) < 2:
            self.values, self.shares = np.array([self.low, self.high]), (sizes := np.ones(2, int))
        self.shares = self.shares / self.shares.sum()
        self._positions = (_stretched(sizes.cumsum() - sizes / 2) + _stretched(self.values)) / 2
        self._between = (self._positions[1:] + self._positions[:-1]) / 2

    def scaled(self, values: Array | float) -> Array:
        return np.clip((values - self.origin) / self.span, -HUGE, HUGE)

    def unscaled(self, value: float) -> float:
        return value * self.span + self.origin

    def position(self, values: Array | float) -> Any:
        return np.interp(values, self.values, self._positions)

    def value(self, positions: Array | float) -> Any:
        return np.interp(positions, self._positions, self.values)

    def nearest_value(self, positions: Array) -> Array:
        """The value of the row that lies nearest to each position."""
        return self.values[self._between.searchsorted(positions, "right")]

    def unit(self, values: Array | float) -> Array:
        """A typical distance between terms, near each value."""
        start = np.minimum(np.maximum(self.position(values) - TERM.unit / 2, 0), 1 - TERM.unit)
        return self.value(start + TERM.unit) - self.value(start)


@dataclass(frozen=True)
class CategoryAxis:
    variable: CategoryInput

    @property
    def order(self) -> list[int]:
        return [self.variable.codes[name] for name in self.variable.order]


Axis = NumberAxis | CategoryAxis


def _stretched(ascending: np.ndarray) -> Array:
    return (ascending - ascending[0]) / (ascending[-1] - ascending[0])

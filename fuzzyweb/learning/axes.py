"""Each input as training sees it: its scale, where its rows lie, and what may not change."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.terms import Term
from fuzzyweb.rules.variables import CategoryInput, NumberInput

HUGE = 1e6
"""No scaled number is larger, so that squares and their sums fit in float32."""

_PRIOR_REACH = 0.125  # in positions, to each side


class NumberAxis:
    """Values are scaled by the input's range. Their *positions* run from 0 to 1, halfway between
    rank and value, so that terms go where the rows are and still reach the tails.

    `kept` holds terms whose number and names must stay, because a person relies on them.
    """

    def __init__(self, variable: NumberInput, column: Array, kept: tuple[Term, ...] = ()) -> None:
        self.variable, self.kept = variable, kept
        self.span = variable.high - variable.low
        # float32 keeps small values apart near 0, so 0 stays the origin unless it is far away.
        is_far = min(abs(variable.low), abs(variable.high)) > self.span
        self.origin = variable.low * is_far
        self.low, self.high = (float(self.scaled(end)) for end in (variable.low, variable.high))
        self.has_blanks = bool(variable.is_blank(column).any())
        known = column[~variable.is_blank(column)].clip(variable.low, variable.high)
        self.ends = (known.min(), known.max()) if len(known) else (variable.low, variable.high)
        values, counts = np.unique(self.scaled(known), return_counts=True)
        self.is_two_valued = len(values) == 2
        if len(values) < 2:
            values, counts = np.array([self.low, self.high]), np.ones(2, np.intp)
        ranks = counts.cumsum() - counts / 2
        self.values = values
        self._positions = (_stretched(ranks) + _stretched(values)) / 2
        self._lists = values.tolist(), self._positions.tolist()

    def scaled(self, values: Array | float) -> Array:
        return np.clip((values - self.origin) / self.span, -HUGE, HUGE)

    def unscaled(self, value: float) -> float:
        return value * self.span + self.origin

    def position(self, value: float) -> float:
        return _interpolated(value, *self._lists)

    def value(self, position: float) -> float:
        return _interpolated(position, *reversed(self._lists))

    def nearest_value(self, position: float) -> float:
        """The value of the row that lies nearest to a position."""
        values, positions = self._lists
        after = min(max(bisect_left(positions, position), 1), len(values) - 1)
        return values[after - (2 * position < positions[after - 1] + positions[after])]

    def unit(self, value: float) -> float:
        """A typical distance between terms, near this value."""
        middle = min(max(self.position(value), _PRIOR_REACH), 1 - _PRIOR_REACH)
        return self.value(middle + _PRIOR_REACH) - self.value(middle - _PRIOR_REACH)


@dataclass(frozen=True)
class CategoryAxis:
    variable: CategoryInput

    @property
    def order(self) -> list[int]:
        return [self.variable.codes[name] for name in self.variable.order]


Axis = NumberAxis | CategoryAxis


def _stretched(ascending: np.ndarray) -> Array:
    return (ascending - ascending[0]) / (ascending[-1] - ascending[0])


def _interpolated(at: float, known: list[float], wanted: list[float]) -> float:
    """`np.interp` for one number, at a tenth of its cost."""
    after = min(max(bisect_left(known, at), 1), len(known) - 1)
    share = (at - known[after - 1]) / (known[after] - known[after - 1] or 1)
    return wanted[after - 1] + min(max(share, 0), 1) * (wanted[after] - wanted[after - 1])

"""Choose the rows that training looks at, in a way that does not depend on their order."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fuzzyweb.learning.constants import LIMIT
from fuzzyweb.learning.model import BLANK_TERM, Literal
from fuzzyweb.learning.rows.axes import Axis, NumberAxis
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.explaining.agreement import outermost_of


class Sample(NamedTuple):
    """Some of the examples. A row stands for `counts` rows, and its weight includes them."""

    rows: Array
    values: Array
    weights: Array
    counts: Array


class ScaledRows:
    """Rows in training's units. `x` is (axes, rows), with scaled numbers or category codes."""

    def __init__(self, axes: Sequence[Axis], columns: Sequence[int], encoded: Array) -> None:
        self.n_rows = len(encoded)
        self.x = np.empty((len(axes), self.n_rows), np.float32)
        self.examples = np.zeros(self.x.shape, bool)  # true for one row of each category
        self._blanks: dict[int, Mask] = {}
        self._axes, self.codes = axes, {}
        for input, (axis, column) in enumerate(zip(axes, columns, strict=True)):
            if isinstance(axis, NumberAxis):
                self.x[input] = axis.scaled(axis.variable.cleaned(encoded[:, column]))
                self._blanks[input] = axis.variable.is_blank(encoded[:, column])
            else:
                # An unseen category counts one past the last.
                codes = np.nan_to_num(encoded[:, column], nan=-1).astype(np.intp)
                self.x[input] = self.codes[input] = codes % (len(axis.variable.term_names) + 1)
                self.examples[input, np.unique(codes, return_index=True)[1]] = True

    @cached_property
    def numbers(self) -> Array:
        """`x`, with NaN for a category or a blank, and a last line of NaN."""
        numbers = np.full((len(self.x) + 1, self.n_rows), np.nan, np.float32)
        for input, blanks in self._blanks.items():
            numbers[input, ~blanks] = self.x[input, ~blanks]
        return numbers

    @cached_property
    def outermost(self) -> Indices:
        return outermost_of(self.numbers)

    @cached_property
    def farther(self) -> Indices:
        """(2, inputs, rows): the row that lies a little below each, and a little above."""
        farther, reach = np.zeros((2, *self.x.shape), np.intp), int(self.n_rows * LIMIT.overshoot)
        for input, blanks in self._blanks.items():
            order = np.argsort(self.numbers[input])[: max(self.n_rows - blanks.sum(), 1)]
            x = self.x[input, order]
            ends = x.searchsorted(x, "right") - 1 - reach, x.searchsorted(x) + reach
            farther[:, input, order] = order.take(ends, mode="clip")
        return farther

    def truth(self, literal: Literal) -> Array:
        """Of a condition on a category, or on a blank."""
        if literal.terms == (BLANK_TERM,):
            return (self._blanks[literal.input] != literal.negated).astype(np.float32)
        size = len(self._axes[literal.input].variable.term_names) + 1
        table = np.full(size, literal.negated, np.float32)
        table[list(literal.terms)] = not literal.negated
        return table[self.codes[literal.input]]


def sample_of(examples: Examples, most: float) -> Sample:
    """About `most` rows, or as many of each of two classes. Rare classes are kept whole."""
    chosen = examples.shuffled
    counts: Array = np.ones(len(chosen))
    if len(chosen) > most:
        strata = examples.values[chosen, 0].astype(np.int16) if examples.has_classes else None
        kept, counts = _thinned(strata, len(chosen), int(most))
        chosen = chosen[kept]
    weights = examples.training_weights[chosen] * counts
    return Sample(examples.rows[chosen], examples.values[chosen], weights, counts.astype("f"))


def _thinned(strata: np.ndarray | None, count: int, most: int) -> tuple[Indices, Array]:
    """The first rows of each stratum, and how many rows each of them stands for."""
    if strata is None:
        return np.arange(most), np.full(most, count / most)
    sizes = np.bincount(strata)
    ascending = np.sort(sizes)
    level = max((2 * most - (ascending.cumsum() - ascending)) // np.arange(len(sizes), 0, -1))
    taken = np.minimum(sizes, max(min(level, most), 1))
    grouped, starts = np.argsort(strata, kind="stable"), sizes.cumsum() - sizes
    kept = np.concatenate([grouped[s : s + n] for s, n in zip(starts, taken, strict=True)])
    kept = kept[np.random.default_rng(0).permutation(len(kept))]  # or rare classes would come last
    return kept, (sizes / np.maximum(taken, 1))[strata[kept]]

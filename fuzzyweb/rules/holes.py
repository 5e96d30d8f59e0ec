"""Where no rule fires.

Whether a rule fires depends only on which conditions are above 0. So each input's range falls into
a few stretches, within which nothing changes, and a hole is a union of boxes of such stretches.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.shapes import grid_with_corners
from fuzzyweb.rules.spelling import brief_text, listed, name_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import CategoryInput, Input, NumberInput

_STEPS = 201  # besides its corners, since a bell also comes to 0 in the end
_MOST_CELLS = 20_000


@dataclass(frozen=True)
class Stretches:
    """Of one input, in order: a value in each, its ends, and its share of the range."""

    variable: Input
    values: Array
    ends: Array
    shares: Array

    @classmethod
    def of(cls, name: str, books: Sequence[FuzzySystem]) -> "Stretches":
        """Within each, no condition of any of these books begins or ceases to hold."""
        variable = books[0].input(name)
        if isinstance(variable, CategoryInput):
            codes = np.arange(len(variable.categories), dtype=float)
            return cls(variable, codes, np.c_[codes, codes], np.full(len(codes), 1 / len(codes)))
        owners = (own for book in books if isinstance(own := book.input(name), NumberInput))
        places = {place for own in owners for term in own.terms for place in term.places}
        x = grid_with_corners(places, variable.low, variable.high, _STEPS)
        holding = np.array(
            [
                truth > 0
                for book in books
                if name in book.conditions_on
                for condition, truth in book.truths_on(name, x).items()
                if condition.terms
            ]
        ).reshape(-1, len(x))
        firsts = np.flatnonzero(np.r_[True, (holding[:, 1:] != holding[:, :-1]).any(axis=0)])
        # A change lies at a corner, if one of the two values around it is one.
        is_corner = np.isin(x, [*places, variable.low, variable.high])
        borders = np.where(is_corner[firsts[1:]], x[firsts[1:]], x[firsts[1:] - 1])
        ends = np.array([*pairwise([variable.low, *borders, variable.high])])
        middles = x[(firsts + np.r_[firsts[1:], len(x)] - 1) // 2]
        return cls(variable, middles, ends, np.diff(ends)[:, 0] / (variable.high - variable.low))

    def text(self, chosen: Mask) -> str:
        """Neighbouring stretches, as a part of a sentence."""
        variable, name = self.variable, name_text(self.variable.name)
        if isinstance(variable, CategoryInput):
            return f"{name} is {listed(np.array(variable.categories)[chosen], 4, term_text)}"
        span = variable.high - variable.low
        low, high = (brief_text(end, span) for end in self.ends[chosen].ravel()[[0, -1]])
        return f"{name} is {low}" if low == high else f"{name} is {low} to {high}"


class Cells:
    """Every combination of the inputs' stretches, or a sample of them if there are too many.

    `places` is (cells, inputs), and `rows` has an encoded row in each cell.
    """

    def __init__(self, *books: FuzzySystem) -> None:
        self.sides = sides = [Stretches.of(name, books) for name in books[0].input_names]
        counts = [len(side.values) for side in sides]
        if math.prod(counts) <= _MOST_CELLS:
            varying = [place for place, count in enumerate(counts) if count > 1]
            self.places: Indices = np.zeros((math.prod(counts), len(sides)), np.intp)
            grid = np.indices([counts[place] for place in varying])
            self.places[:, varying] = grid.reshape(len(varying), len(self.places)).T
            shares = (side.shares[own] for side, own in zip(sides, self.places.T, strict=True))
            self.shares: Array = math.prod(shares, start=np.ones(len(self.places)))
        else:
            # Half are drawn by size, which measures the holes, and half evenly, to find thin ones.
            random, half = np.random.default_rng(0), _MOST_CELLS // 2
            draws = (
                [random.choice(len(side.shares), half, p=p) for p in (side.shares, None)]
                for side in sides
            )
            self.places = np.column_stack([np.concatenate(pair) for pair in draws])
            self.shares = np.repeat([1 / half, 0], half)

    @cached_property
    def rows(self) -> Array:
        rows = np.empty(self.places.shape, order="F")
        for column, side, places in zip(rows.T, self.sides, self.places.T, strict=True):
            column[:] = side.values[places]
        return rows


def spread_rows(book: FuzzySystem, count: int, seed: int = 0) -> Array:
    """Encoded rows, spread at random over the inputs' ranges, and evenly along each."""
    random = np.random.default_rng(seed)
    rows = np.empty((count, len(book.inputs)), order="F")
    for column, variable in zip(rows.T, book.inputs, strict=True):
        shares = (random.permutation(count) + random.random(count)) / count
        if isinstance(variable, NumberInput):
            column[:] = variable.low + shares * (variable.high - variable.low)
        else:
            column[:] = np.floor(shares * len(variable.categories))
    return rows


def boxes(book: FuzzySystem, output: int, cells: Cells, holes: Mask) -> Iterator[str]:
    """Where a classical output has no value, a box at a time, until `holes` is all covered."""
    rules = [r for place in book.conclusions[output].acting if (r := book.rules[place]).weight]
    holding = {
        condition: truth > 0
        for name, side in zip(book.input_names, cells.sides, strict=True)
        if name in book.conditions_on
        for condition, truth in book.truths_on(name, side.values).items()
    }
    # An OR rule fires wherever one of its conditions would alone.
    needs = [
        need
        for rule in rules
        for need in ([rule.conditions] if rule.connective == "and" else zip(rule.conditions))
    ]
    # For each input, (needs, stretches): where the need's conditions on it are above 0.
    supports = [np.ones((len(needs), len(side.values)), dtype=bool) for side in cells.sides]
    for place, need in enumerate(needs):
        for condition in need:
            supports[book.place_of(condition.input)][place] &= holding[condition]

    left = holes.copy()
    while left.any():
        seed = cells.places[np.where(left, cells.shares, -1).argmax()]
        box = [np.arange(len(s.values)) == at for s, at in zip(cells.sides, seed, strict=True)]
        # Sides that can span their whole range go first, since they then need no words.
        for whole_only in (True, False):
            for side, at in enumerate(seed):
                others = (r[:, b].any(axis=1) for r, b in zip(supports, box, strict=True))
                meets = np.all([m for place, m in enumerate(others) if place != side], axis=0)
                fires = (supports[side] & np.reshape(meets, (-1, 1))).any(axis=0)
                if not (whole_only and fires.any()):
                    box[side] = ~fires & (fires.cumsum() == fires.cumsum()[at]) | box[side]
        left &= ~np.all([own[at] for own, at in zip(box, cells.places.T, strict=True)], axis=0)
        sides = zip(cells.sides, box, strict=True)
        yield " and ".join(side.text(own) for side, own in sides if not own.all())

"""The shapes of terms. A term is a word for part of an input's range, such as `low`.

A shape is built from a `profile`: a curve over the distance z = (x - position) / scale.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.checks import LARGEST, require_finite

Sides: TypeAlias = Literal["bell", "flat_below", "flat_above"]


@dataclass(frozen=True)
class Gaussian:
    """exp(-((x - centre) / width)²). A flat side stays at 1 past the centre."""

    name: str
    centre: float
    width: float
    shape: Sides = "bell"
    pinned: bool = False

    def __post_init__(self) -> None:
        _require_placed(self.name, self.centre, self.width)
        if self.width < 1 / LARGEST:
            raise FuzzywebError(f"The width of {self.name!r} must be above zero.")

    @staticmethod
    def profile(z: Array) -> Array:
        return np.exp(-np.square(z))

    @staticmethod
    def slope(z: Array, profile: Array) -> Array:
        return -2 * z * profile

    def membership(self, values: Array) -> Array:
        # At 30 widths the curve is exactly 0, and the square cannot overflow.
        below = 0 if self.shape == "flat_below" else -30
        above = 0 if self.shape == "flat_above" else 30
        return self.profile(np.clip((values - self.centre) / self.width, below, above))

    @classmethod
    def arranged(cls, terms: Iterable[Self]) -> tuple[Self, ...]:
        return tuple(sorted(terms, key=lambda term: term.centre))


@dataclass(frozen=True)
class Triangle:
    """1 at its knot, `centre`, and 0 from its neighbours' knots, `left` and `right`, outwards.

    The outer two terms of an input stay at 1, so its terms add up to 1 everywhere.
    """

    name: str
    centre: float
    pinned: bool = False
    left: float = -math.inf
    right: float = math.inf

    def __post_init__(self) -> None:
        _require_placed(self.name, self.centre)

    @staticmethod
    def profile(z: Array) -> Array:
        """One rising edge. A triangle is the difference of two."""
        return np.clip(z, 0, 1)

    @staticmethod
    def slope(z: Array, profile: Array) -> Array:
        return ((z > 0) & (z < 1)).astype(z.dtype)

    def membership(self, values: Array) -> Array:
        return self.through(self, values)

    def through(self, last: "Triangle", values: Array) -> Array:
        """The sum of the terms from this one to `last`: a trapezoid."""
        return self._edge(values, self.left, self.centre, 1) - self._edge(
            values, last.centre, last.right, 0
        )

    def _edge(self, values: Array, start: float, end: float, if_flat: float) -> Array:
        if math.isinf(end - start):
            return np.full(np.shape(values), float(if_flat))
        return self.profile((np.clip(values, start, end) - start) / (end - start))

    @classmethod
    def arranged(cls, terms: Iterable[Self]) -> tuple[Self, ...]:
        """In order, each reaching to its neighbours' knots."""
        ordered = sorted(terms, key=lambda term: term.centre)
        knots = [-math.inf, *(term.centre for term in ordered), math.inf]
        for term, following in pairwise(ordered):
            if following.centre - term.centre < 1 / LARGEST:
                raise FuzzywebError(f"{term.name!r} and {following.name!r} are at the same value.")
        return tuple(
            replace(term, left=left, right=right)
            for term, left, right in zip(ordered, knots, knots[2:], strict=False)
        )


Term: TypeAlias = Gaussian | Triangle


def _require_placed(name: str, *numbers: float) -> None:
    require_finite(f"The numbers of the term {name!r}", *numbers)
    if not name.strip():
        raise FuzzywebError("A term needs a name.")

"""The terms that training learns. A term is a word for part of an input's range, such as `low`.

`shapes.py` has those of classical systems. A learned shape is built from a `profile`: a curve
over the distance z = (x - position) / scale. It has the `openings` that tell its TERM lines from
others', and a `legend` for the printed book. A subclass with its own profile is a new shape.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.checks import LARGEST, require_term
from fuzzyweb.rules.shapes import Reach, Role, Shape

Sides: TypeAlias = Literal["bell", "flat_below", "flat_above"]

_WORDS = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("low", "medium_low", "medium_high", "high"),
    5: ("very_low", "low", "medium", "high", "very_high"),
    6: ("very_low", "low", "medium_low", "medium_high", "high", "very_high"),
    7: ("very_low", "low", "medium_low", "medium", "medium_high", "high", "very_high"),
}

WORD_PLACES = {
    "very_low": (0, 0.2),
    "low": (0, 0.4),
    "medium_low": (0.15, 0.55),
    "medium": (0.3, 0.7),
    "medium_high": (0.45, 0.85),
    "high": (0.6, 1),
    "very_high": (0.8, 1),
}
"""Where a word's rows must lie on average, as a share of the way through their column."""


def term_words(count: int) -> tuple[str, ...]:
    """The standard names of so many terms, from least to most."""
    return _WORDS.get(count) or tuple(f"level_{place + 1}" for place in range(count))


@dataclass(frozen=True)
class Gaussian:
    """exp(-((x - centre) / width)²). A flat side stays at 1 past the centre."""

    adds_up: ClassVar[bool] = False
    openings: ClassVar[tuple[str, ...]] = ("centre", "center")
    legend: ClassVar[str] = "A term is exp(-((x - centre) / width)^2), and 1 on a flat side."
    half_height: ClassVar[float] = math.sqrt(math.log(2))  # the z at which the profile is 0.5
    labels: ClassVar[tuple[str, ...]] = ("centre", "width")
    roles: ClassVar[tuple[Role, ...]] = ("place", "width")
    ascending: ClassVar[tuple[tuple[int, int], ...]] = ()

    name: str
    centre: float
    width: float
    shape: Sides = "bell"
    pinned: bool = False

    def __post_init__(self) -> None:
        require_term(self.name, self.centre, self.width)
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

    @property
    def numbers(self) -> tuple[float, ...]:
        return self.centre, self.width

    @property
    def places(self) -> list[float]:
        return [self.centre]

    def with_numbers(self, numbers: Iterable[float]) -> Self:
        centre, width = map(float, numbers)
        return replace(self, centre=centre, width=width)

    @classmethod
    def arranged(cls, terms: Iterable[Self]) -> tuple[Self, ...]:
        return tuple(sorted(terms, key=lambda term: term.centre))

    @classmethod
    def spaced(cls, names: Sequence[str], centres: Sequence[float]) -> tuple[Self, ...]:
        """Terms at ascending centres. Evenly spaced neighbours cross at about a half."""
        widths = [float(f"{0.6 * gap:.3g}") for gap in np.gradient(centres)]
        sides: list[Sides] = ["bell"] * len(names)
        sides[0], sides[-1] = "flat_below", "flat_above"
        return tuple(map(cls, names, centres, widths, sides))

    def reach(self) -> Reach:
        decimals = 2 - math.floor(math.log10(self.width))
        below, above = (
            round(self.centre + side * self.half_height * self.width, decimals) for side in (-1, 1)
        )
        half = (
            -math.inf if self.shape == "flat_below" else below,
            math.inf if self.shape == "flat_above" else above,
        )
        return Reach(half, (self.centre, self.centre), (-math.inf, math.inf))


@dataclass(frozen=True)
class Triangle:
    """1 at its knot, `centre`, and 0 from its neighbours' knots, `left` and `right`, outwards.

    The outer two terms of an input stay at 1, so its terms add up to 1 everywhere.
    """

    adds_up: ClassVar[bool] = True
    openings: ClassVar[tuple[str, ...]] = ("at",)
    legend: ClassVar[str] = (
        "A term is 1 at its value and falls in a straight line to 0 at its neighbours'."
    )

    name: str
    centre: float
    pinned: bool = False
    left: float = -math.inf
    right: float = math.inf

    def __post_init__(self) -> None:
        require_term(self.name, self.centre)

    @staticmethod
    def profile(z: Array) -> Array:
        """One rising edge. A triangle is the difference of two."""
        return np.clip(z, 0, 1)

    @staticmethod
    def slope(z: Array, profile: Array) -> Array:
        return ((z > 0) & (z < 1)).astype(z.dtype)

    @property
    def places(self) -> list[float]:
        return [self.centre]

    @property
    def value_name(self) -> str:
        """A name for a term that no word is true of."""
        low, high = self.reach().half
        word, value = ("under", high) if low == -math.inf else ("about", self.centre)
        word, value = ("over", low) if high == math.inf else (word, value)
        return f"{word}_{value + 0.0!r}".removesuffix(".0")

    def membership(self, values: Array) -> Array:
        return self.through(self, values)

    def through(self, last: "Triangle", values: Array) -> Array:
        """The sum of the terms from this one to `last`: a trapezoid."""
        if math.isinf(self.left) and math.isinf(last.right):
            return np.ones(np.shape(values))
        risen = 1 if math.isinf(self.left) else self._edge(values, self.left, self.centre)
        if math.isinf(last.right):
            return np.asarray(risen)
        return risen - self._edge(values, last.centre, last.right)

    def _edge(self, values: Array, start: float, end: float) -> Array:
        return self.profile((values - start) / (end - start))

    def reach(self, last: "Triangle | None" = None) -> Reach:
        """Of this term, or of the sum of those from this one to `last`."""
        last = last or self
        half = _midway(self.left, self.centre), _midway(last.centre, last.right)
        return Reach(half, (self.centre, last.centre), (self.left, last.right))

    @classmethod
    def spaced(cls, names: Sequence[str], centres: Sequence[float]) -> tuple[Self, ...]:
        return cls.arranged(map(cls, names, centres))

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


Learned: TypeAlias = Gaussian | Triangle
Term: TypeAlias = Learned | Shape
TERM_SHAPES: tuple[type[Learned], ...] = (Gaussian, Triangle)


def _midway(start: float, end: float) -> float:
    """As on paper: 0.15 between 0.1 and 0.2, where floats give 0.15000000000000002."""
    return float((Decimal(repr(float(start))) + Decimal(repr(float(end)))) / 2)

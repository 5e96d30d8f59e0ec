"""Inputs, their terms, and targets: the vocabulary that rules are written in."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fuzzyweb.errors import FuzzywebError

Array: TypeAlias = NDArray[np.floating]
Label: TypeAlias = str | int | float | bool
Shape: TypeAlias = Literal["bell", "flat_below", "flat_above"]

BLANK = ""
"""The category of an empty cell."""

UNSEEN = -1
"""The code of a category that training never met."""

LARGEST = 1e100
"""No stored number is larger, so that sums and squares stay finite."""


def require_finite(what: str, *numbers: float) -> None:
    if not all(abs(number) <= LARGEST for number in numbers):
        raise FuzzywebError(f"{what} must be finite and at most {LARGEST:g} in size.")


def require_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise FuzzywebError(f"{what} {name!r} appears {count} times.")


@dataclass(frozen=True)
class Term:
    """A fuzzy set, exp(-((x - centre) / width)²). A flat side stays at 1 past the centre."""

    name: str
    centre: float
    width: float
    shape: Shape = "bell"
    pinned: bool = False

    def __post_init__(self) -> None:
        require_finite(f"The centre and width of {self.name!r}", self.centre, self.width)
        if not self.name.strip():
            raise FuzzywebError("A term needs a name.")
        if self.width < 1 / LARGEST:
            raise FuzzywebError(f"The width of {self.name!r} must be above zero.")

    def membership(self, values: Array) -> Array:
        # At 30 widths the curve is exactly 0, and the square cannot overflow.
        below = 0 if self.shape == "flat_below" else -30
        above = 0 if self.shape == "flat_above" else 30
        distance = np.clip((values - self.centre) / self.width, below, above)
        return np.exp(-np.square(distance))


@dataclass(frozen=True)
class NumberInput:
    """A number column. Blanks and missing-value codes read as `fill`; values are clamped."""

    name: str
    low: float
    high: float
    fill: float
    terms: tuple[Term, ...] = ()
    missing_codes: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        numbers = (self.low, self.high, self.fill, *self.missing_codes)
        require_finite(f"The numbers of input {self.name!r}", *numbers)
        require_distinct(f"In {self.name!r}, the term", self.term_names)
        if not self.low < self.high:
            raise FuzzywebError(f"The range of {self.name!r} must run from low to high.")

    @property
    def term_names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    def term(self, name: str) -> Term:
        return self.terms[self.term_names.index(name)]

    def filled(self, values: Array) -> Array:
        blank = np.isnan(values)
        for code in self.missing_codes:
            blank |= values == code
        return np.where(blank, self.fill, values)

    def cleaned(self, values: Array) -> Array:
        """The values as the terms see them."""
        return np.clip(self.filled(values), self.low, self.high)

    def membership(self, term: str, cleaned: Array) -> Array:
        return self.term(term).membership(cleaned)


@dataclass(frozen=True)
class CategoryInput:
    """A text column. Its terms are its categories, and each is true or false."""

    name: str
    categories: tuple[str, ...]

    def __post_init__(self) -> None:
        require_distinct(f"In {self.name!r}, the category", self.categories)
        if not self.categories:
            raise FuzzywebError(f"{self.name!r} needs at least one category.")

    @property
    def term_names(self) -> tuple[str, ...]:
        return self.categories

    def cleaned(self, codes: Array) -> Array:
        return codes

    def membership(self, term: str, cleaned: Array) -> Array:
        return np.asarray(cleaned == self.categories.index(term), dtype=float)


@dataclass(frozen=True)
class NumberTarget:
    name: str
    low: float
    high: float

    def __post_init__(self) -> None:
        require_finite(f"The range of {self.name!r}", self.low, self.high)
        if self.low > self.high:
            raise FuzzywebError(f"The range of {self.name!r} must run from low to high.")


@dataclass(frozen=True)
class ClassTarget:
    name: str
    classes: tuple[Label, ...]

    def __post_init__(self) -> None:
        require_distinct(f"In {self.name!r}, the class", self.class_names)
        if len(self.classes) < 2:
            raise FuzzywebError(f"{self.name!r} needs at least two classes.")

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(label_text(label) for label in self.classes)


Input: TypeAlias = NumberInput | CategoryInput
Target: TypeAlias = NumberTarget | ClassTarget


def label_text(value: object) -> str:
    """A category or class as text. 4.0 is "4", since a blank turns a column of ints to floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)

"""Inputs and targets: the vocabulary that rules are written in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Mask
from fuzzyweb.rules.checks import LARGEST, require_distinct, require_finite
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.terms import Term

Label: TypeAlias = str | int | float | bool

BLANK = ""
"""The term that an empty cell belongs to."""

UNSEEN = -1
"""The code of a category that training never met."""

FAR_OUTSIDE = 0.25
"""A value this share of its input's range beyond that range is far outside it."""


@dataclass(frozen=True)
class NumberInput:
    """A number column. Its terms read a blank, a missing-value code or infinity as `fill`.

    If it `clamps`, they read a value beyond its range as the nearer end.
    """

    name: str
    low: float
    high: float
    fill: float
    terms: tuple[Term, ...] = ()
    missing_codes: tuple[float, ...] = ()
    clamps: bool = True

    def __post_init__(self) -> None:
        numbers = (self.low, self.high, self.fill, *self.missing_codes)
        require_finite(f"The numbers of input {self.name!r}", *numbers)
        if not self.low < self.high:
            raise FuzzywebError(f"The range of {self.name!r} must run from low to high.")
        terms: Any = self.terms
        if len(set(map(type, terms))) > 1:
            if any(term.adds_up for term in terms):
                raise FuzzywebError(f"The terms of {self.name!r} must all have one shape.")
        elif terms and not isinstance(terms[0], Shape):
            object.__setattr__(self, "terms", terms[0].arranged(terms))
        require_distinct(f"In {self.name!r}, the term", self.term_names)

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    @property
    def order(self) -> tuple[str, ...]:
        """The terms that AT LEAST and AT MOST count along. They must add up to 1."""
        return self.term_names if self.terms and self.terms[0].adds_up else ()

    def has_term(self, name: str) -> bool:
        return name == BLANK or name in self.term_names

    def term(self, name: str) -> Term:
        return self.terms[self.term_names.index(name)]

    def is_blank(self, values: Array) -> Mask:
        blank = ~(np.abs(values) <= LARGEST)  # infinity too, as when a file is read for training
        for code in self.missing_codes:
            blank |= values == code
        return blank

    def filled(self, values: Array) -> Array:
        blank = self.is_blank(values)
        return np.where(blank, self.fill, values) if blank.any() else values

    def cleaned(self, values: Array) -> Array:
        """The values as the terms see them."""
        low, high = (self.low, self.high) if self.clamps else (-LARGEST, LARGEST)
        return self.filled(values).clip(low, high)

    def is_far_outside(self, values: Array) -> Mask:
        margin, filled = FAR_OUTSIDE * (self.high - self.low), self.filled(values)
        return (filled - self.high > margin) | (self.low - filled > margin) | is_infinite(values)

    def memberships(self, runs: Iterable[Sequence[str]], values: Array) -> Iterator[Array]:
        """How far encoded values belong to each of these: BLANK, a term, or a run of neighbours.

        An empty run gives the values themselves.
        """
        cleaned = self.cleaned(values)
        for run in runs:
            if not run or run[0] == BLANK:
                yield self.is_blank(values).astype(float) if run else cleaned
                continue
            first: Any = self.term(run[0])
            last = self.term(run[-1])
            yield first.membership(cleaned) if first is last else first.through(last, cleaned)

    def membership(self, terms: Sequence[str], values: Array) -> Array:
        return next(self.memberships([terms], values))


@dataclass(frozen=True)
class CategoryInput:
    """A text column. Its terms are its categories, and each is true or false.

    If `ordered`, they run from least to most, apart from BLANK.
    """

    name: str
    categories: tuple[str, ...]
    ordered: bool = False

    def __post_init__(self) -> None:
        require_distinct(f"In {self.name!r}, the category", self.categories)
        if not self.categories:
            raise FuzzywebError(f"{self.name!r} needs at least one category.")

    @property
    def term_names(self) -> tuple[str, ...]:
        return self.categories

    @cached_property
    def order(self) -> tuple[str, ...]:
        return tuple(name for name in self.categories if name != BLANK) if self.ordered else ()

    @cached_property
    def codes(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.categories)}

    def has_term(self, name: str) -> bool:
        return name in self.codes

    def cleaned(self, codes: Array) -> Array:
        return codes

    def memberships(self, sets: Iterable[Sequence[str]], codes: Array) -> Iterator[Array]:
        places = np.fmax(codes, UNSEEN).astype(np.intp)
        for categories in sets:
            truths = np.zeros(len(self.categories) + 1)  # the last is read by UNSEEN
            truths[[self.codes[category] for category in categories]] = 1
            yield truths[places]

    def membership(self, terms: Sequence[str], codes: Array) -> Array:
        return next(self.memberships([terms], codes))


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

    @cached_property
    def class_names(self) -> tuple[str, ...]:
        return tuple(label_text(label) for label in self.classes)


Input: TypeAlias = NumberInput | CategoryInput
Target: TypeAlias = NumberTarget | ClassTarget


def is_infinite(values: Array) -> Mask:
    """Or too large to be a measurement, as the 1.8e308 that some programs write for infinity."""
    return np.abs(values) > LARGEST


def label_text(value: object) -> str:
    """A category or class as text. 4.0 is "4", since a blank turns a column of ints to floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)

"""Checks that every part of a rule book shares."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array

LARGEST = 1e100
"""No stored number is larger, so that sums and squares stay finite."""

MOST_RULES = 10_000
"""In a text or a fuzzy system's file."""


def require_finite(what: str, *numbers: float) -> None:
    if not all(abs(number) <= LARGEST for number in numbers):
        raise FuzzywebError(f"{what} must be finite and at most {LARGEST:g} in size.")


def require_term(name: str, *numbers: float) -> None:
    require_finite(f"The numbers of the term {name!r}", *numbers)
    if not name.strip():
        raise FuzzywebError("A term needs a name.")


def as_weights(given: Any) -> Array:
    try:
        return np.array(given, float)
    except (TypeError, ValueError) as error:
        raise FuzzywebError("Every weight must be a number.") from error


def require_distinct(what: str, names: Iterable[str | int]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise FuzzywebError(f"{what} {name!r} appears {count} times.")

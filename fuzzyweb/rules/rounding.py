"""Round learned numbers to the digits worth printing. The rounded numbers are the model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.rules.variables import (
    Array,
    NumberInput,
    NumberTarget,
    Target,
    Term,
    round_to_span,
)


def rounded_term(variable: NumberInput, term: Term) -> Term:
    """The width sets the digits, so one wild value in the column does not coarsen them."""
    centre = min(max(round_to_span(term.centre, term.width), variable.low), variable.high)
    return replace(term, centre=centre, width=round_to_span(term.width, term.width))


def rounded_weight(weight: float) -> float:
    return round_to_span(weight, weight, digits=2)


def rounded_values(targets: Sequence[Target], values: Array, spreads: Array) -> list[float]:
    """Values to three figures of each target's spread, or probabilities to tenths of a percent."""
    if not isinstance(targets[0], NumberTarget):
        # Rounding the running total keeps the sum at exactly 100%.
        thousandths = np.rint(1000 * np.cumsum(values) / np.sum(values))
        return [float(count) / 1000 for count in np.diff(thousandths, prepend=0)]
    return [
        _rounded_within(float(value), float(spread), target.low, target.high)
        for target, value, spread in zip(targets, values, spreads, strict=True)
        if isinstance(target, NumberTarget)
    ]


def _rounded_within(value: float, spread: float, low: float, high: float) -> float:
    """Round inwards at the ends of the range, where plain rounding would step outside it."""
    unit = 10 ** (np.floor(np.log10(spread)) - 2)
    options = [
        round_to_span(min(max(value, low), high) + step, spread) for step in (0, unit, -unit)
    ]
    return next((option for option in options if low <= option <= high), low)

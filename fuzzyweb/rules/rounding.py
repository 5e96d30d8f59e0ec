"""Round learned numbers to the digits worth printing. The rounded numbers are the model."""

import math
from collections.abc import Sequence
from decimal import MAX_PREC, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from itertools import pairwise

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.variables import NumberTarget, Target

_RANGE_DIGITS = 5


def round_to_span(value: float, span: float, digits: int = 3) -> float:
    """To `digits` figures of `span`, however large `value` is."""
    return round(float(value), decimals_for(span, digits)) + 0.0 if span > 0 else float(value)


def rounded_range(low: float, high: float, *, outwards: bool) -> tuple[float, float]:
    """Five figures of the span, and at least three of each end, which may be far smaller."""
    ways = (ROUND_FLOOR, ROUND_CEILING) if outwards else (ROUND_CEILING, ROUND_FLOOR)
    decimals = decimals_for(high - low, _RANGE_DIGITS)
    low, high = (
        _directed(end, max(decimals, decimals_for(abs(end) or 1, 3)), way)
        for end, way in zip((low, high), ways, strict=True)
    )
    return low, high


def rounded_values(targets: Sequence[Target], values: Array, spreads: Array) -> list[float]:
    """Values to three figures of each target's spread, or probabilities to tenths of a percent."""
    if not isinstance(targets[0], NumberTarget):
        # Rounding the running total keeps the sum at exactly 100%.
        totals = [0, *np.rint(1000 * values.cumsum() / values.sum()).tolist()]
        return [(after - before) / 1000 for before, after in pairwise(totals)]
    return [
        _rounded_within(value, spread, target.low, target.high)
        for target, value, spread in zip(targets, values.tolist(), spreads.tolist(), strict=True)
        if isinstance(target, NumberTarget)
    ]


def _rounded_within(value: float, span: float, low: float, high: float) -> float:
    """Round inwards at the ends of the range, where plain rounding would step outside it."""
    rounded = round_to_span(value, span)
    if rounded < low:
        return min(_directed(low, decimals_for(span, 3), ROUND_CEILING), high)
    if rounded > high:
        return max(_directed(high, decimals_for(span, 3), ROUND_FLOOR), low)
    return rounded


def decimals_for(span: float, digits: int) -> int:
    """The decimals that show so many significant `digits` of `span`."""
    return digits - 1 - math.floor(math.log10(span))


def _directed(value: float, decimals: int, way: str) -> float:
    exact = Context(prec=MAX_PREC, rounding=way)
    return float(exact.quantize(Decimal(repr(float(value))), Decimal(f"1e{-decimals}"))) + 0.0

"""Tell a typo from a heavy tail: a typo lies beyond a gap that the tail does not explain."""

import math

import numpy as np

from fuzzyweb.rules.arrays import Array

MOST_WILD = 4
"""At each end of a column. More values than this could support a rule, and so count as real."""

_ROWS_PER_WILD = 15
_LEAST_JUMP = math.log(4)
_JUMP_IN_TAILS = 7.0  # a true tail makes such a jump once in e⁷ tables
_TAIL = 30


def usual_range(ascending: Array) -> tuple[float, float]:
    """The least and greatest of sorted values, without the wild ones."""
    median, last = ascending[len(ascending) // 2], len(ascending) - 1
    ends = ascending[: MOST_WILD + _TAIL], ascending[::-1][: MOST_WILD + _TAIL]
    most = min(MOST_WILD, len(ascending) // _ROWS_PER_WILD)
    # The other end sets the scale too, or a column with a floor would have nothing but wild lows.
    low = _count_wild(median - ends[0], (ascending[last - most] - median) / 2, most)
    high = _count_wild(ends[1] - median, (median - ascending[most]) / 2, most)
    return float(ascending[low]), float(ascending[last - high])


def wild_places(values: Array) -> tuple[tuple[int, int], ...]:
    """The (row, column) of each wild value."""
    if not len(values):
        return ()
    low, high = np.transpose([usual_range(np.sort(column)) for column in values.T])
    return tuple((int(r), int(c)) for r, c in np.argwhere((values < low) | (values > high)))


def _count_wild(distances: Array, least_distance: float, most: int) -> int:
    """`distances` from the median, largest first.

    In a power-law tail, k times the kth gap between logarithms is exponential, with a mean that
    the rest of the tail shows (Hill's estimator).
    """
    logs = np.log(distances[distances > 0])
    for count in range(min(most, len(logs) - 2), 0, -1):
        rest = logs[count : count + max(len(logs) // 2, 2)]
        tail = float(np.mean(rest[:-1] - rest[-1]))
        usual = max(distances[count], least_distance)
        if math.log(distances[count - 1] / usual) > max(_LEAST_JUMP, _JUMP_IN_TAILS * tail):
            return count
    return 0

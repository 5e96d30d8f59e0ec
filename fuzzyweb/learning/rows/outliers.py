"""Tell a typo from a heavy tail: a typo lies beyond a gap that the tail does not explain."""

import math

import numpy as np

from fuzzyweb.learning.constants import LIMIT, TYPO
from fuzzyweb.rules.arrays import Array


def usual_range(ascending: Array, most: int = TYPO.most) -> tuple[float, float]:
    """The least and greatest of sorted values, without up to `most` wild ones at each end."""
    median, last = ascending[len(ascending) // 2], len(ascending) - 1
    ends = ascending[: most + TYPO.tail], ascending[::-1][: most + TYPO.tail]
    most = min(most, len(ascending) // TYPO.rows_each)
    # The other end sets the scale too, or a column with a floor would have nothing but wild lows.
    low = _count_wild(median - ends[0], (ascending[last - most] - median) / 2, most)
    high = _count_wild(ends[1] - median, (median - ascending[most]) / 2, most)
    return float(ascending[low]), float(ascending[last - high])


def wild_places(rows: Array, values: Array, weights: Array | None) -> tuple[tuple[int, int], ...]:
    """The (row, target) of each wild value that no rule could explain. Weight 0 plays no part."""
    counts = np.ones(len(values), bool) if weights is None else weights > 0
    places = []
    for target, column in enumerate(values.T):
        low, high = usual_range(np.sort(column[counts]))
        for wild in (counts & (column < low), counts & (column > high)):
            if wild.sum() < LIMIT.rows or not _stand_apart(rows[wild], rows[counts]):
                places += [(row, target) for row in np.flatnonzero(wild).tolist()]
    return tuple(sorted(places))


def _stand_apart(few: Array, rows: Array) -> bool:
    """Whether two conditions can take in these few rows, and hardly any other."""
    few, rows = np.nan_to_num(few, nan=np.inf), np.nan_to_num(rows, nan=np.inf)
    among = (rows >= few.min(axis=0)) & (rows <= few.max(axis=0))
    return bool(among[:, np.argsort(among.sum(axis=0))[:2]].all(axis=1).sum() <= len(few) + 1)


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
        if math.log(distances[count - 1] / usual) > max(TYPO.least_jump, TYPO.jump_in_tails * tail):
            return count
    return 0

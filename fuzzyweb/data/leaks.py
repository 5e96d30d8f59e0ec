"""Target leakage: an input that is a copy of the target, or inputs that add up to it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fuzzyweb.data.resemblance import RowSample, adjacent_pairs, group_pairs
from fuzzyweb.rules.arrays import Array

FEWEST_ROWS = 30

_COPY = 0.995  # a correlation, by value or by rank
_MISSES = 0.02  # of those that the rows would show in a random order
_MOST_PARTS, _SUM_ERROR, _SUM_ROWS = 12, 1e-4, 5000


def leaks(
    sample: RowSample, inputs: Sequence[str], targets: Sequence[str]
) -> list[tuple[str, ...]]:
    """Each is one input, or the parts of a sum."""
    if len(sample.rows) < FEWEST_ROWS:
        return []
    found: list[tuple[str, ...]] = []
    for target in (t for t in targets if sample.classify or sample.column(t).dtype.kind in "if"):
        copies = [name for name in inputs if _is_copy(sample, name, target)]
        found += [(name,) for name in copies]
        if not sample.classify:
            numbers = [n for n in inputs if n not in copies and sample.column(n).dtype.kind in "if"]
            found += filter(None, [_parts(sample, numbers, target)])
    return list(dict.fromkeys(found))


def _is_copy(sample: RowSample, name: str, target: str) -> bool:
    column, answers = sample.column(name), sample.column(target)
    is_number = column.dtype.kind in "if"
    if is_number and not sample.classify:
        x, y = column.to_numpy(float), answers.to_numpy(float)
        known = np.flatnonzero(np.isfinite(x + y))[:: len(x) // _SUM_ROWS + 1]
        if np.isfinite(x).mean() < 0.9 or len(known) < FEWEST_ROWS:
            return False
        pair = pd.DataFrame({"x": x[known], "y": y[known]})
        # By value, one wild row could make any two columns agree.
        by_rank, by_value = (
            abs(pair.corr(way).to_numpy()[0, 1]) for way in ("spearman", "pearson")
        )
        return bool(by_rank >= _COPY or (by_value >= _COPY and by_rank >= 0.9))
    # Rows with the same value, or for a number the next value, nearly always have one answer.
    codes, own = sample.codes(name), sample.codes(target)
    codes = np.where(codes < 0, codes.max() + 1, codes)
    shuffled = codes * len(codes) + np.random.default_rng(0).permutation(len(codes))
    pairs = adjacent_pairs(shuffled) if is_number else group_pairs(codes)
    shares = np.bincount(own) / len(own)
    by_chance = (1 - shares @ shares) * pairs.shape[1]
    misses = np.count_nonzero(own[pairs[0]] != own[pairs[1]]) - is_number * (len(shares) - 1)
    is_told = pairs.shape[1] > len(codes) / 2 and by_chance >= 5 * len(shares)
    return bool(is_told and misses <= _MISSES * by_chance)


def _parts(sample: RowSample, numbers: Sequence[str], target: str) -> tuple[str, ...]:
    """Inputs whose sum or mean, with any signs, is the target. They are found one by one."""
    stride = len(sample.rows) // _SUM_ROWS + 1
    table = np.column_stack(
        [sample.column(n).to_numpy(float)[::stride] for n in (*numbers, target)]
    )
    is_full = np.isfinite(table).mean(axis=0) >= 0.9
    table = table[np.isfinite(table[:, is_full]).all(axis=1)]
    if len(table) < FEWEST_ROWS or not is_full[-1]:
        return ()
    table = np.where(is_full, table, 0)
    table /= np.abs(table[:, -1]).max() or 1
    table -= table.mean(axis=0)
    whole, left, chosen = float(np.square(table[:, -1]).sum()), table.copy(), list[int]()
    while len(chosen) < min(_MOST_PARTS, len(numbers), len(table) // 5) and whole:
        sizes = np.square(left[:, :-1]).sum(axis=0)
        sizes[sizes <= 1e-12 * np.square(table[:, :-1]).sum(axis=0)] = np.inf
        chosen.append(best := int((np.square(left[:, -1] @ left[:, :-1]) / sizes).argmax()))
        left -= np.outer(left[:, best], left[:, best] @ left / sizes[best])
        if np.square(left[:, -1]).sum() <= _SUM_ERROR * whole:
            return tuple(numbers[place] for place in sorted(_alike_parts(table, chosen)))
    return ()


def _alike_parts(table: Array, chosen: list[int]) -> list[int]:
    """Those that count, if they all count the same."""
    slopes = np.abs(np.linalg.lstsq(table[:, chosen], table[:, -1])[0])
    counts = slopes * table[:, chosen].std(axis=0) > 0.01 * table[:, -1].std()
    is_plain = counts.sum() > 1 and np.ptp(slopes[counts]) < 0.03 * slopes[counts].max()
    return np.compress(counts, chosen).tolist() if is_plain else []

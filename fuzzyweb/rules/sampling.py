"""A small stand-in for a table, for measurements that predict many times over."""

from dataclasses import replace

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.system import FuzzySystem

_FEWEST_ROWS, _MOST_ROWS = 2000, 20_000


def sampled(book: FuzzySystem, rows: Array, weights: Array | None) -> tuple[FuzzySystem, Array]:
    """The book with only the inputs that it uses, and shuffled rows of those that count alike.

    A row is drawn in proportion to its weight. A small table is repeated whole.
    """
    totals = np.cumsum(np.ones(len(rows)) if weights is None else weights)
    if not len(rows) or totals[-1] <= 0:
        raise FuzzywebError("There are no rows to measure the rules on.")
    count = min(len(rows) * -(-_FEWEST_ROWS // len(rows)), _MOST_ROWS)
    random = np.random.default_rng(0)
    # One draw from each of `count` equal stretches, so that no pattern in the row order matters.
    draws = (np.arange(count) + random.random(count)) * (totals[-1] / count)
    chosen = random.permutation(np.searchsorted(totals[:-1], draws, side="right"))
    used = np.array([book.place_of(variable.name) for variable in book.used_inputs], dtype=int)
    narrowed = replace(book, inputs=book.used_inputs, off=(), monotone={})
    return narrowed, np.asfortranarray(rows[np.ix_(chosen, used)].astype(float))

"""Name learned terms by where their rows lie, so that each word means what people mean by it."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from fuzzyweb.learning.constants import TERM
from fuzzyweb.learning.rows.axes import NumberAxis
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.terms import WORD_PLACES, Term
from fuzzyweb.rules.variables import NumberInput

_WORDS, (_LOWEST, _HIGHEST) = list(WORD_PLACES), np.transpose([*WORD_PLACES.values()])


def covered(axis: NumberAxis, variable: NumberInput) -> Array:
    """(terms, values): the share of the rows that has each value, as far as the term holds it."""
    places = np.arange(len(variable.terms))
    knots = axis.scaled(np.array([term.centre for term in variable.terms]))
    distances = np.abs(np.interp(axis.values, knots, places) - places[:, None])
    return np.maximum(1 - distances, 0) * axis.shares


def worded(axis: NumberAxis, variable: NumberInput) -> tuple[Term, ...]:
    """Each gets the nearest word that is true of it, plain words first, or else its value."""
    terms: Any = variable.terms
    count, rows = len(terms), covered(axis, variable)
    # Rows of one value could stand anywhere from the first of their ranks to the last.
    last = axis.shares.cumsum()
    least, most = np.array([last - axis.shares, last]) @ rows.T / (rows.sum(axis=1) + 1e-30)
    is_true = most[:, None] >= _LOWEST + TERM.word_margin * (_LOWEST > 0)
    is_true &= least[:, None] <= _HIGHEST - TERM.word_margin * (_HIGHEST < 1) + 1e-9
    is_true[rows.sum(axis=1) == 0] = False
    is_true[0] &= _LOWEST == 0  # an outer term holds on to the end
    is_true[-1] &= _HIGHEST == 1
    costs = np.square((least + most)[:, None] - _LOWEST - _HIGHEST)
    costs += [0.1 * ("_" in word) for word in _WORDS]
    by_value = np.full((count, count), 10.0) + np.isin(range(count), (0, count - 1))[:, None]
    chosen = linear_sum_assignment(np.hstack([np.where(is_true, costs, np.inf), by_value]))[1]
    return tuple(
        replace(term, name=_WORDS[place] if place < len(_WORDS) else term.value_name)
        for term, place in zip(terms, chosen, strict=True)
    )

"""The least that a sum of effects can be, exactly.

Between neighbouring knots, such a sum is linear in each input. So it is least at a combination of
knots and categories, which variable elimination finds without listing them all.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.rule import Condition
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import NumberInput

_LARGEST_TABLE = 8_000_000


class TooEntangledError(Exception):
    """The rules join so many inputs that the search would take too long."""


class _Table(NamedTuple):
    """A number for each combination of the states of some inputs, which are in sorted order."""

    inputs: tuple[str, ...]
    numbers: Array


def least_sum(
    book: FuzzySystem,
    effects: Sequence[tuple[float, Sequence[Condition]]],
    values: Mapping[str, Array],
) -> tuple[float, dict[str, float]]:
    """The least sum of amounts times their conditions, and which of each input's encoded `values`
    gives it. Of values that the conditions cannot tell apart, that is the first."""
    states, conditions = {}, [condition for _, own in effects for condition in own]
    for name in {condition.input for condition in conditions}:
        truths = [c.truth(book.input(name), values[name]) for c in conditions if c.input == name]
        firsts = np.unique(np.transpose(truths), axis=0, return_index=True)[1]
        states[name] = values[name][np.sort(firsts)]
    least, where = _minimum([_table(book, *effect, states) for effect in effects])
    return least, {name: float(states[name][state]) for name, state in sorted(where.items())}


def knots(variable: NumberInput) -> Array:
    """From least to most, with the ends of its range."""
    centres = [variable.low, *(term.centre for term in variable.terms), variable.high]
    return np.unique(np.clip(centres, variable.low, variable.high))


def _table(
    book: FuzzySystem, change: float, conditions: Sequence[Condition], states: dict[str, Array]
) -> _Table:
    conditions = sorted(conditions, key=lambda condition: condition.input)
    _require_small(len(states[condition.input]) for condition in conditions)
    numbers = np.array(change)
    for condition in conditions:
        truths = condition.truth(book.input(condition.input), states[condition.input])
        numbers = np.multiply.outer(numbers, truths)
    return _Table(tuple(condition.input for condition in conditions), numbers)


def _minimum(tables: list[_Table]) -> tuple[float, dict[str, int]]:
    """The least sum of the tables, and each input's state there."""
    names = sorted({name for table in tables for name in table.inputs})
    if not names:
        return float(sum(table.numbers for table in tables)), {}

    def joined_with(name: str) -> dict[str, int]:
        return {
            other: size
            for table in tables
            if name in table.inputs
            for other, size in zip(table.inputs, table.numbers.shape, strict=True)
        }

    name = min(names, key=lambda name: math.prod(joined_with(name).values()))
    sizes = dict(sorted(joined_with(name).items()))
    _require_small(sizes.values())
    total = np.zeros([*sizes.values()])
    for table in (table for table in tables if name in table.inputs):
        total += table.numbers.reshape([sizes[n] if n in table.inputs else 1 for n in sizes])
    axis, rest = [*sizes].index(name), tuple(other for other in sizes if other != name)
    untouched = [table for table in tables if name not in table.inputs]
    least, where = _minimum([*untouched, _Table(rest, np.asarray(total.min(axis=axis)))])
    where[name] = int(total.argmin(axis=axis)[tuple(where[other] for other in rest)])
    return least, where


def _require_small(sizes: Iterable[int]) -> None:
    if math.prod(sizes) > _LARGEST_TABLE:
        raise TooEntangledError

"""Check, exactly, that a book of effects keeps its `monotone` promises.

The score is linear in each input between neighbouring knots. So it is enough to look at each step
from one knot to the next, with every other input at each of its own knots or categories. The
worst such combination is found by variable elimination, without listing them all.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.spelling import change_text, grouped_text, listed, name_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, Input

_ROUNDING = 1e-12  # of the rules' own sizes: 0.1 + 0.2 - 0.3 is no fall
_LARGEST_TABLE = 2_000_000


class _Table(NamedTuple):
    """A number for each combination of the states of some inputs, which are in sorted order."""

    inputs: tuple[str, ...]
    numbers: Array


class _TooEntangledError(Exception):
    pass


def monotone_breaks(book: FuzzySystem) -> list[str]:
    """A sentence for each promise that is broken, which says where, and by which rules."""
    if book.class_target:
        outputs = {
            f"the odds of {term_text(book.output_names[1])}": np.diff(book.consequents)[:, 0]
        }
    else:
        outputs = dict(zip(map(name_text, book.output_names), book.consequents.T, strict=True))
    found = (
        _first_break(book, name, sign, output, effects)
        for name, sign in book.monotone.items()
        for output, effects in outputs.items()
    )
    return [sentence for sentence in found if sentence]


def _first_break(book: FuzzySystem, name: str, sign: int, output: str, effects: Array) -> str:
    variable, points = book.input(name), _knots(book.input(name))
    rules, steps = [], []
    for rule, effect in zip(book.rules, effects, strict=False):
        for condition in (c for c in rule.conditions if c.input == name):
            rules.append(rule)
            steps.append(sign * effect * np.diff(condition.truth(variable, points)))
    if np.min(steps, initial=0) >= 0:
        return ""
    others = [[c for c in rule.conditions if c.input != name] for rule in rules]
    states = _states(book, [condition for conditions in others for condition in conditions])
    promise = f"{output} should never {'fall' if sign > 0 else 'rise'} with {name_text(name)}"
    for changes, ends in zip(np.transpose(steps), pairwise(points), strict=True):
        if changes.min() >= 0:
            continue
        against = _rules_text(
            rule for rule, change in zip(rules, changes, strict=True) if change < 0
        )
        start, end = (_value_text(variable, value) for value in ends)
        try:
            pairs = zip(changes, others, strict=True)
            least, where = _minimum([_table(book, *pair, states) for pair in pairs if pair[0]])
        except _TooEntangledError:
            return (
                f"Not checked: {promise}. From {start} to {end}, {against} against that, and "
                "the rules join too many inputs to tell whether others make up for it."
            )
        if least < -_ROUNDING * np.abs(changes).max():
            link = LINKS[book.link]
            change = change_text(float(link.stated(sign * np.array(least))), link.multiplies)
            place = " and ".join(
                f"{name_text(other)} is {_value_text(book.input(other), states[other][state])}"
                for other, state in sorted(where.items())
            )
            return (
                f"Not monotone: {promise}, but the change from {start} to {end} is {change}"
                f"{place and ' where '}{place}. Here {against} the wrong way."
            )
    return ""


def _knots(variable: Input) -> Array:
    """From least to most."""
    if isinstance(variable, CategoryInput):
        return np.array([variable.codes[name] for name in variable.order], dtype=float)
    centres = [variable.low, *(term.centre for term in variable.terms), variable.high]
    return np.unique(np.clip(centres, variable.low, variable.high))


def _states(book: FuzzySystem, conditions: list[Condition]) -> dict[str, Array]:
    """For each input, one value for every way that these conditions can see it."""
    states = {}
    for name in {condition.input for condition in conditions}:
        variable = book.input(name)
        if isinstance(variable, CategoryInput):
            values = np.array([*range(len(variable.categories)), UNSEEN], dtype=float)
        else:
            values = np.append(_knots(variable), np.nan)
        truths = np.array([c.truth(variable, values) for c in conditions if c.input == name])
        states[name] = values[np.sort(np.unique(truths.T, axis=0, return_index=True)[1])]
    return states


def _table(
    book: FuzzySystem, change: float, conditions: list[Condition], states: dict[str, Array]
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
        raise _TooEntangledError


def _value_text(variable: Input, value: float) -> str:
    if isinstance(variable, CategoryInput):
        return "unseen" if value == UNSEEN else term_text(variable.categories[int(value)])
    return "blank" if np.isnan(value) else grouped_text(value)


def _rules_text(rules: Iterable[Rule]) -> str:
    numbers = [str(rule.number) for rule in rules]
    return f"rule {numbers[0]} goes" if len(numbers) == 1 else f"rules {listed(numbers)} go"

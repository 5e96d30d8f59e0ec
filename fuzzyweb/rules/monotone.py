"""Check, exactly, that a book of effects keeps its `monotone` promises.

The score is linear in each input between neighbouring knots. So it is enough to look at each step
from one knot to the next, at the worst combination of the other inputs.
"""

from itertools import pairwise

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.extremes import TooEntangledError, knots, least_sum
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.spelling import change_text, grouped_text, name_text, rules_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, Input

_ROUNDING = 1e-12  # of the rules' own sizes: 0.1 + 0.2 - 0.3 is no fall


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
    values = {c.input: _all_values(book.input(c.input)) for own in others for c in own}
    promise = f"{output} should never {'fall' if sign > 0 else 'rise'} with {name_text(name)}"
    for changes, ends in zip(np.transpose(steps), pairwise(points), strict=True):
        if changes.min() >= 0:
            continue
        numbers = [rule.number for rule, change in zip(rules, changes, strict=True) if change < 0]
        against = f"{rules_text(numbers)} {'goes' if len(numbers) == 1 else 'go'}"
        start, end = (_value_text(variable, value) for value in ends)
        try:
            pairs = zip(changes, others, strict=True)
            least, where = least_sum(book, [pair for pair in pairs if pair[0]], values)
        except TooEntangledError:
            return (
                f"Not checked: {promise}. From {start} to {end}, {against} against that, and "
                "the rules join too many inputs to tell whether others make up for it."
            )
        if least < -_ROUNDING * np.abs(changes).max():
            link = LINKS[book.link]
            change = change_text(float(link.stated(sign * np.array(least))), link.multiplies)
            place = " and ".join(
                f"{name_text(other)} is {_value_text(book.input(other), value)}"
                for other, value in where.items()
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
    return knots(variable)


def _all_values(variable: Input) -> Array:
    if isinstance(variable, CategoryInput):
        return np.array([*range(len(variable.categories)), UNSEEN], dtype=float)
    return np.append(knots(variable), np.nan)


def _value_text(variable: Input, value: float) -> str:
    if isinstance(variable, CategoryInput):
        return "unseen" if value == UNSEEN else term_text(variable.categories[int(value)])
    return "blank" if np.isnan(value) else grouped_text(value)

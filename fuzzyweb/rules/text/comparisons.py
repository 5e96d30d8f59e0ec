"""The terms that a comparison such as `heat > 30` stands for. It holds by half at its number."""

import math
from dataclasses import replace
from typing import Any

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rounding import round_to_span
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.structure import Structure
from fuzzyweb.rules.terms import Gaussian, Learned, Triangle
from fuzzyweb.rules.variables import NumberInput

_EDGE = 0.02  # of the range, on each side of the number
_MOST_WHOLE = 20  # values: among more, it hardly matters on which side the number itself falls


def holds_whole_numbers(book: Structure, variable: NumberInput) -> bool:
    """Training gives such an input whole knots. A range of 0 to 1 shows nothing."""
    own: Any = book.input(variable.name)
    numbers = [own.low, own.high, *(term.centre for term in own.terms)]
    return 1 < variable.high - variable.low <= _MOST_WHOLE and not any(n % 1 for n in numbers)


def tells_rows_apart(variable: NumberInput, sign: str, number: float) -> bool:
    end = variable.low if sign in (">", "<=") else variable.high
    return variable.low < number < variable.high or number == end


def with_comparison(
    variable: NumberInput, shape: type[Learned], sign: str, number: float, is_whole: bool
) -> tuple[NumberInput, Condition]:
    """The input with pinned terms for this comparison, and the condition on them."""
    rises, is_past = sign.startswith(">"), sign in (">", "<=")  # the number is under the edge
    below = math.floor(number) if is_past else math.ceil(number) - 1
    middle = below + 0.5 if is_whole else number
    if not tells_rows_apart(variable, sign, middle):
        span = f"{number_text(variable.low)} to {number_text(variable.high)}"
        raise FuzzywebError(
            f"{name_text(variable.name)} runs from {span}, so {sign} {number_text(number)} would "
            "tell no rows apart."
        )
    knots = [variable.low, variable.high, *(t.centre for t in variable.terms if t.adds_up)]
    gaps = (abs(middle - knot) / 2 for knot in knots if knot != middle)
    half_width = min(_EDGE * (variable.high - variable.low), *gaps)
    unit = 10.0 ** math.floor(math.log10(half_width))
    half_width = 0.5 if is_whole else unit * math.floor(half_width / unit)
    names = [f"{word}_{number_text(middle)}" for word in ("under", "over")]
    if issubclass(shape, Gaussian):
        if middle in (variable.low, variable.high):  # many rows may lie just there
            middle += half_width * (3 if is_past else -3)
        width = round_to_span(half_width / shape.half_height, half_width)
        centre = round_to_span(middle + (half_width if rises else -half_width), half_width)
        term = shape(names[rises], centre, width, "flat_above" if rises else "flat_below", True)
        others = (old for old in variable.terms if old.name != term.name)
        return replace(variable, terms=(*others, term)), Condition(variable.name, (term.name,))
    ends = [round_to_span(middle + side * half_width, half_width) for side in (-1, 1)]
    if middle in knots:  # the edge then begins or ends there, as the sign says
        ends[not is_past] = middle
    variable, edge = _with_edge(variable, shape, middle, ends, names)
    return variable, Condition(variable.name, (edge[rises],), "at_least" if rises else "at_most")


def _with_edge(
    variable: NumberInput, shape: type[Triangle], middle: float, ends: list[float], names: list[str]
) -> tuple[NumberInput, list[str]]:
    """With two neighbouring terms that cross at `middle`, and their names."""
    terms = {term.centre: term for term in variable.terms}
    for lower, upper in zip(variable.terms, variable.terms[1:], strict=False):
        if isinstance(upper, Triangle) and upper.reach().half[0] == middle:
            ends = [lower.centre, upper.centre]
    for end, name in zip(ends, names, strict=True):
        free = name + "_" * (name in variable.term_names)
        terms[end] = replace(terms.get(end) or shape(free, end), pinned=True)
    return replace(variable, terms=tuple(terms.values())), [terms[end].name for end in ends]


def reworded(rule: Rule, before: NumberInput, after: NumberInput) -> Rule:
    """An outer term still reaches to the end of the range, in the fewest words."""

    def own(condition: Condition) -> Condition:
        if condition.input != after.name or not after.order:
            return condition
        for relation, end in (("at_least", -1), ("at_most", 0)):
            was_outer = condition.relation == "is" and before.order[end:][:1] == condition.terms
            if was_outer or condition.relation == relation:
                is_outer = after.order[end] == condition.term
                return replace(condition, relation="is" if is_outer else relation)  # type: ignore[arg-type]
        return condition

    return replace(rule, conditions=tuple(map(own, rule.conditions)))

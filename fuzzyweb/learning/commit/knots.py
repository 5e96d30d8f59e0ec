"""Earned terms: an input has only the knots that its conditions need, and may gain more."""

from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from fuzzyweb.learning.constants import TERM
from fuzzyweb.learning.model import Literal, Model, Terms
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.learning.rows.axes import NumberAxis

Edge: TypeAlias = tuple[float, float]
Move: TypeAlias = Callable[[Literal], Literal]

_HALVES: list[Edge] = [(0, 0.5), (0.5, 1)]
_QUARTERS: list[Edge] = [(0, 0.25), (0.25, 0.5), (0.5, 0.75), (0.75, 1)]


def edges_in(problem: Problem, model: Model, input: int) -> set[Edge]:
    """The edges of an input that conditions use."""
    literals = (c for c in model.literals if c.input == input and not problem.is_crisp(c))
    knots = [term.numbers[0] for term in model.terms.get(input, ())]
    upper = (k for c in literals for k in (c.terms[0], c.terms[-1] + 1) if 0 < k < len(knots))
    return {(knots[k - 1], knots[k]) for k in upper}


def possible_edges(axis: NumberAxis, used: Collection[Edge]) -> list[Edge]:
    """Those in use, their halves, and some in each stretch between them: more in a long one."""
    knots = sorted({knot for edge in used for knot in edge})
    first, last = axis.values[[0, -1]].tolist()
    knots = [first] * all(first < k for k in knots) + knots + [last] * all(k < last for k in knots)
    edges, positions = sorted(used), axis.position(np.array(knots)).tolist()
    for (low, high), (start, end) in zip(pairwise(knots), pairwise(positions), strict=True):
        length, parts = end - start, _HALVES
        if (low, high) not in used:
            tails = [tail / length for tail in TERM.tails if 2 * tail < length]
            parts = [(0, 1), *[*_HALVES, (0.25, 0.75)] * (length >= 0.1)]
            parts += _QUARTERS * (length >= 0.6)
            parts += [(0, tail) for tail in tails if start == 0]
            parts += [(1 - tail, 1) for tail in tails if end == 1]
        shares = np.array(parts)
        ends = axis.nearest_value(start + shares * length)
        ends[shares == 0], ends[shares == 1] = low, high
        edges += [(a, b) for a, b in ends.tolist() if low <= a < b <= high]
    return list(dict.fromkeys(edges))


def edges_around(axis: NumberAxis, used: Collection[Edge], value: float) -> list[Edge]:
    """Those of narrow terms at a value, which stop at any knot in their way."""
    edges, knots = [], [knot for edge in used for knot in edge]
    for reach in TERM.tails:
        low, high = axis.value(axis.position(value) + np.array([-reach, reach]) / 3).tolist()
        low = max([low, *(knot for knot in knots if knot <= value)])
        high = min([high, *(knot for knot in knots if knot >= value)])
        edges += [(low, value), (value, high)] * (low < value < high)
    return list(dict.fromkeys(edges))


def with_knots(
    problem: Problem, model: Model, input: int, knots: Sequence[float], known: Terms
) -> tuple[Model, int]:
    """The model with these neighbouring knots on an input, and the place of the first of them.

    A condition whose edge is split takes the half that the new one does not.
    """
    old, axis = model.terms.get(input, ()), problem.number_axes[input]
    by_knot = {knot: problem.shape.placed(axis, knot) for knot in knots}
    by_knot |= {term.numbers[0]: term for term in known if term.numbers[0] in by_knot}
    by_knot |= {term.numbers[0]: term for term in old}
    ordered = sorted(by_knot)

    def upper_knot(knot: int) -> int:
        low, high = old[knot - 1].numbers[0], old[knot].numbers[0]
        return ordered.index(high) if low in knots else ordered.index(low) + 1

    def moved(literal: Literal) -> Literal:
        first, last = literal.terms[0], literal.terms[-1]
        if first > 0 and last < len(old) - 1:
            first, last = (ordered.index(old[k].numbers[0]) for k in (first, last))
        elif first > 0:
            first, last = upper_knot(first), len(ordered) - 1
        else:
            last = upper_knot(last + 1) - 1
        return literal._replace(terms=tuple(range(first, last + 1)))

    terms = tuple(by_knot[knot] for knot in ordered)
    return with_terms(problem, model, input, terms, moved), ordered.index(knots[0])


def tidied(problem: Problem, model: Model) -> Model:
    """Without the inputs and knots that no condition needs."""
    needed: dict[int, set[int]] = {}
    for input, terms, _ in (c for c in set(model.literals) if not problem.is_crisp(c)):
        places = needed.setdefault(input, set())
        for k in (terms[0], terms[-1] + 1):
            places.update((k - 1, k) * (0 < k < len(model.terms[input])))
    model = model._replace(terms={input: model.terms[input] for input in sorted(needed)})
    for input, places in needed.items():
        if problem.earns_terms(input) and len(places) < len(model.terms[input]):
            model = _keeping(problem, model, input, sorted(places))
    return model


def _keeping(problem: Problem, model: Model, input: int, places: Sequence[int]) -> Model:
    def moved(literal: Literal) -> Literal:
        return literal._replace(terms=tuple(i for i, p in enumerate(places) if p in literal.terms))

    return with_terms(problem, model, input, (*(model.terms[input][p] for p in places),), moved)


def with_terms(problem: Problem, model: Model, input: int, terms: Terms, moved: Move) -> Model:
    """The model with other terms on an input, and its conditions on them `moved`."""

    def reworded(c: Literal) -> Literal:
        return moved(c) if c.input == input and not problem.is_crisp(c) else c

    rules = tuple(rule._replace(literals=(*map(reworded, rule.literals),)) for rule in model.rules)
    return Model({**model.terms, input: terms}, rules, model.base)

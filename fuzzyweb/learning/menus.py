"""The conditions that a rule may take on each input, with their truths and prices."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.learning import knots
from fuzzyweb.learning.axes import CategoryAxis, NumberAxis
from fuzzyweb.learning.conditions import Conditions
from fuzzyweb.learning.conversion import starting_terms
from fuzzyweb.learning.losses import Derivatives
from fuzzyweb.learning.model import BLANK_TERM, Literal, Model, Terms
from fuzzyweb.learning.problem import Problem
from fuzzyweb.rules.arrays import Array

_SINGLES = 4  # categories offered alone, for each of the outputs that the input explains best
_OUTPUTS = 3
_MOST_CUTS = 16


class Offer(NamedTuple):
    """A literal, or a condition on `knots` that the input may not have yet.

    Two knots make an edge, which may be `falling`, and three make a middle term.
    `key` stays the same when tuning moves the knots a little.
    """

    input: int
    key: Hashable
    literal: Literal | None = None
    knots: tuple[float, ...] = ()
    falling: bool = False
    terms: Terms = ()

    def added(self, problem: Problem, model: Model) -> Model:
        """The model with this condition in its last rule."""
        literal, input = self.literal, self.input
        if literal is None:
            model, first = knots.with_knots(problem, model, input, self.knots, self.terms)
            last = first + 1 if len(self.knots) == 3 else len(model.terms[input]) - 1
            run = range(first + 1) if self.falling else range(first + 1, last + 1)
            literal = Literal(input, tuple(run))
        elif self.terms:
            model = model._replace(terms={**model.terms, input: self.terms})
        rule = model.rules[-1]
        literals = tuple(sorted([*rule.literals, literal]))
        return model._replace(rules=(*model.rules[:-1], rule._replace(literals=literals)))


class Menu(NamedTuple):
    """`directions` are those of `Problem.direction`."""

    offers: list[Offer]
    truths: Array
    prices: Array
    directions: Array

    @classmethod
    def joined(cls, menus: Sequence["Menu"]) -> "Menu":
        offers, *arrays = zip(*menus, strict=True)
        return cls([offer for some in offers for offer in some], *map(np.concatenate, arrays))


def number_menu(problem: Problem, model: Model, input: int, own: Literal | None = None) -> Menu:
    """`own` is the condition to be replaced. `model` no longer has it, but has its terms."""
    if problem.earns_terms(input):
        axis, used = problem.number_axes[input], knots.edges_in(problem, model, input)
        owned = knots.edges_of(own, model.terms[input]) if own and not problem.is_crisp(own) else []
        menu = _knot_menu(problem, model, input, used, [*knots.offered_edges(axis, used), *owned])
    else:
        terms = model.terms.get(input) or starting_terms(problem, input)
        menu = _literal_menu(problem, problem.shape.literals(input, len(terms)), terms)
    if not problem.number_axes[input].has_blanks:
        return menu
    blanks = [Literal(input, (BLANK_TERM,), negated) for negated in (False, True)]
    return Menu.joined([menu, _literal_menu(problem, blanks)])


def peak_menu(problem: Problem, model: Model, input: int, row: int) -> Menu:
    """Narrow terms around one row."""
    axis, used = problem.number_axes[input], knots.edges_in(problem, model, input)
    edges = knots.edges_around(axis, used, float(problem.inputs.x[input, row]))
    return _knot_menu(problem, model, input, used, edges)


def category_menu(problem: Problem, model: Model, input: int, derivatives: Derivatives) -> Menu:
    in_use = [literal for literal in model.literals if literal.input == input]
    literals = category_literals(problem, input, derivatives)
    return _literal_menu(problem, list(dict.fromkeys([*literals, *in_use])))


def category_literals(problem: Problem, input: int, derivatives: Derivatives) -> list[Literal]:
    """The categories that stand out, and the best cuts of them all, ranked by mean residual."""
    axis, codes = problem.axes[input], problem.inputs.codes(input)
    assert isinstance(axis, CategoryAxis)
    count = len(axis.variable.categories)
    if count <= 2:
        return [Literal(input, (code,)) for code in range(count)]
    sums, masses = (
        np.array([np.bincount(codes, row, count + 1)[:count] for row in part])
        for part in derivatives[:2]
    )
    sums -= masses * (sums.sum(axis=1) / (masses.sum(axis=1) + 1e-9))[:, None]
    gains = np.square(sums) / (masses + 0.1)
    sets: list[Sequence[int]] = []
    for output in np.argsort(-gains.sum(axis=1))[:_OUTPUTS]:
        sets += [[code] for code in np.argsort(-gains[output])[:_SINGLES].tolist()]
        if count > 3 and not axis.variable.ordered:
            sets += _best_cuts(sums[output], masses[output])
    order = axis.order
    cuts = range(1, len(order), len(order) // _MOST_CUTS + 1)
    runs = [Literal(input, tuple(part)) for cut in cuts for part in (order[:cut], order[cut:])]
    literals = [_shortest(input, codes, negated, count) for codes in sets for negated in (0, 1)]
    return list(dict.fromkeys([*runs, *literals]))


def opposite(problem: Problem, model: Model, literal: Literal) -> Literal:
    """The condition whose truth is 1 minus this one's, without NOT where that is as short."""
    input, terms, negated = literal
    axis = problem.axes[input]
    if negated or terms == (BLANK_TERM,):
        return Literal(input, terms, not negated)
    count = len(model.terms.get(input) or axis.variable.term_names)
    others = tuple(sorted(set(range(count)) - set(terms)))
    if isinstance(axis, NumberAxis) or len(axis.order) == count:
        is_outer = terms[0] == 0 or terms[-1] == count - 1
        return Literal(input, others) if is_outer else Literal(input, terms, True)
    return _shortest(input, terms, True, count)


def _best_cuts(sums: Array, masses: Array) -> list[list[int]]:
    """The lowest categories and the highest, each up to its best cut in the first half."""
    present = np.flatnonzero(masses > 0)
    ranked = present[np.argsort(sums[present] / (masses[present] + 1e-3))]
    cuts = []
    for end in (ranked, ranked[::-1]) if len(ranked) > 1 else ():
        half = end[: len(end) // 2]
        mass = masses[half].cumsum()
        gains = np.square(sums[half].cumsum()) / (mass * (masses.sum() - mass) + 1e-9)
        cuts.append(half[: gains.argmax() + 1].tolist())
    return cuts


def _shortest(input: int, codes: Sequence[int], negated: int, count: int) -> Literal:
    """NOT is kept only where it makes the list much shorter."""
    if negated and count - len(codes) <= len(codes) + 1:
        return Literal(input, tuple(sorted(set(range(count)) - set(codes))))
    return Literal(input, tuple(sorted(codes)), bool(negated))


def _literal_menu(problem: Problem, literals: list[Literal], terms: Terms = ()) -> Menu:
    input = literals[0].input
    if terms:
        compiled = Conditions(problem, {input: terms}, literals)
        truths = compiled.truths(compiled.start, compiled.read(problem.inputs)).values
    else:
        truths = np.array([problem.inputs.truth(literal) for literal in literals])
    model = Model({input: terms}, (), np.empty(0))
    return Menu(
        [Offer(input, literal, literal, terms=terms) for literal in literals],
        truths,
        np.array([problem.prices.of_literal(literal, model) for literal in literals]),
        np.array([problem.direction(literal, len(terms)) for literal in literals], float),
    )


def _knot_menu(
    problem: Problem, model: Model, input: int, used: set[knots.Edge], offered: list[knots.Edge]
) -> Menu:
    axis, prices, terms = problem.number_axes[input], problem.prices, model.terms.get(input, ())
    edges = list(dict.fromkeys(offered))
    existing = {knot for edge in used for knot in edge}
    positions = {knot: axis.position(knot) for edge in edges for knot in edge}
    lengths = [positions[high] - positions[low] for low, high in edges]

    # Each condition is a rising edge less another. Places -1 and -2 are always 0 and always 1.
    pairs = [pair for edge in range(len(edges)) for pair in ((edge, -1), (-2, edge))]
    pairs += [
        (rise, fall)
        for rise, (_, top) in enumerate(edges)
        for fall, (start, _) in enumerate(edges)
        if top == start and 0.4 * lengths[rise] <= lengths[fall] <= 2.5 * lengths[rise]
    ]
    offers, kept, costs, directions = [], [], [], []
    for rise, fall in pairs:
        is_middle = min(rise, fall) >= 0
        edge = edges[rise if rise >= 0 else fall]
        places = (*edge, edges[fall][1]) if is_middle else edge
        count = len(existing.union(places))
        if count > problem.most_terms or (is_middle and problem.signs[input]):
            continue
        key = (
            input,
            rise < 0,
            *(round(10 * positions[knot]) for knot in places),
            round(math.log(lengths[max(rise, fall)] + 1e-9)),
        )
        offers.append(Offer(input, key, None, places, rise < 0, terms))
        kept.append((rise, fall))
        added = prices.of_terms(count) - prices.of_terms(len(existing))
        costs.append(added + prices.middle * is_middle)
        directions.append(problem.signs[input] * (-1 if rise < 0 else 1))

    low, high = np.reshape(edges, (-1, 2)).T[:, :, None]
    rising = np.empty((len(edges) + 2, problem.inputs.n_rows), np.float32)
    rising[-2], rising[-1] = 1, 0
    distance = problem.inputs.x[input] - low.astype(np.float32)
    distance *= (1 / (high - low).clip(1e-25)).astype(np.float32)
    rising[:-2] = problem.shape.term.profile(distance)
    rises, falls = np.array(kept, np.intp).reshape(-1, 2).T
    of_edges = prices.sharpness * np.array(
        [*(0 if e in used else _sharpness(axis, e) for e in edges), 0, 0]
    )
    truths = rising[rises] - rising[falls]
    return Menu(
        offers,
        truths,
        prices.condition + of_edges[rises] + of_edges[falls] + costs,
        np.array(directions, float),
    )


def own_sharpness(problem: Problem, rest: Model, literal: Literal) -> float:
    """What the sharpness of a condition's edges costs, where no other rule shares them."""
    if problem.is_crisp(literal) or not problem.earns_terms(literal.input):
        return 0
    axis, used = problem.number_axes[literal.input], knots.edges_in(problem, rest, literal.input)
    edges = knots.edges_of(literal, rest.terms[literal.input])
    return problem.prices.sharpness * sum(
        _sharpness(axis, edge) for edge in edges if edge not in used
    )


def _sharpness(axis: NumberAxis, edge: knots.Edge) -> float:
    return math.log1p(axis.unit(edge[1]) / (edge[1] - edge[0]))

"""What new rules can be made of, around one fit: stems from its rules, and menus for its inputs."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.knots import tidied
from fuzzyweb.learning.losses import Derivatives
from fuzzyweb.learning.menus import (
    Menu,
    Offer,
    category_menu,
    number_menu,
    own_sharpness,
    peak_menu,
)
from fuzzyweb.learning.model import Literal, Model
from fuzzyweb.learning.problem import agreed
from fuzzyweb.learning.screening import SEARCHED
from fuzzyweb.learning.tuning import Linearisation
from fuzzyweb.rules.arrays import Array

CLASSES_TRIED, CLASSES_EXPLORED = 12, 3
INPUTS_JOINED = 4


class Stem(NamedTuple):
    """Some conditions, to which one more may be added. `direction` is as in `Problem.direction`."""

    literals: tuple[Literal, ...]
    strength: Array
    price: float
    subject: int | None = None
    offers: tuple[Offer, ...] = ()
    direction: float = 0

    @property
    def inputs(self) -> list[int]:
        return [literal.input for literal in self.literals] + [offer.input for offer in self.offers]


class Candidates:
    """`unused_menus` are those of inputs that no rule names. They outlast a fit."""

    def __init__(self, fit: Fit, unused_menus: dict[int, Menu]) -> None:
        self.fit, self.unused_menus, self._problem = fit, unused_menus, fit.problem
        self._menus: dict[int, Menu] = {}

    @cached_property
    def linearisation(self) -> Linearisation:
        return Linearisation(self.fit)

    @cached_property
    def subjects(self) -> list[int | None]:
        """The classes that are fitted worst, where a rule speaks for one."""
        if not self._problem.loss.has_subjects:
            return [None]
        misfit = np.abs(self.linearisation.derivatives.residual).sum(axis=1)
        return np.argsort(-misfit)[:CLASSES_TRIED].tolist()

    def menu(self) -> Menu:
        return self._joined(self.fit.model, {})

    def menu_without(self, place: int, vacancy: Linearisation) -> Menu:
        """With a rule left out, its own inputs have more room, and other categories stand out."""
        problem, model, own = self._problem, self.fit.model, {}
        rest = model.without(place)
        for position, literal in enumerate(model.rules[place].literals):
            if literal.input in problem.number_axes:
                own[literal.input] = number_menu(problem, rest, literal.input, literal)
                continue
            others = np.delete(self.fit.factors[place], position, axis=0).prod(axis=0)
            within = Derivatives(
                vacancy.newton_residual * others, vacancy.variances * np.square(others)
            )
            own[literal.input] = category_menu(problem, model, literal.input, within)
        return self._joined(rest, own)

    def _joined(self, model: Model, own: dict[int, Menu]) -> Menu:
        in_use, inputs = model.inputs, range(len(self._problem.axes))
        menus = [own.get(input) or self._menu_of(input) for input in inputs]
        is_new = np.repeat([i not in in_use for i in inputs], [len(menu.offers) for menu in menus])
        menu, price = Menu.joined(menus), self._problem.prices.of_new_input(len(in_use))
        return menu._replace(prices=menu.prices + price * is_new)

    def _menu_of(self, input: int) -> Menu:
        problem, model = self._problem, self.fit.model
        is_number = input in problem.number_axes
        known = self.unused_menus if is_number and input not in model.terms else self._menus
        if input not in known:
            known[input] = (
                number_menu(problem, model, input)
                if is_number
                else category_menu(problem, model, input, problem.loss.derivatives(self.fit.scores))
            )
        return known[input]

    def stems(self) -> list[Stem]:
        """No condition at all, and the stems of every rule."""
        stems = [Stem((), self.fit.strengths[-1], 0, subject) for subject in self.subjects]
        for place, rule in enumerate(self.fit.model.rules):
            if rule.subject in self.subjects:
                prices = [self._problem.prices.of_literal(c, self.fit.model) for c in rule.literals]
                stems += self._stems_of(place, prices)
        return list({(stem.literals, stem.subject): stem for stem in stems}.values())

    def own_stems(self, place: int) -> list[Stem]:
        """One rule's, priced with the inputs and terms that it alone needs. The last is whole."""
        problem, model, prices = self._problem, self.fit.model, self._problem.prices
        rest = model.without(place)
        terms_left, in_use = tidied(problem, rest).terms, rest.inputs

        def price(literal: Literal) -> float:
            counts = (len(terms.get(literal.input, ())) for terms in (model.terms, terms_left))
            with_rule, without = map(prices.of_terms, counts)
            new_input = prices.of_new_input(len(in_use)) * (literal.input not in in_use)
            terms = with_rule - without + own_sharpness(problem, rest, literal)
            return prices.of_literal(literal, model) + new_input + terms

        return self._stems_of(place, [*map(price, model.rules[place].literals)])

    def _stems_of(self, place: int, prices: list[float]) -> list[Stem]:
        """A rule less each condition in turn, then the whole rule."""
        problem, model, factors = self._problem, self.fit.model, self.fit.factors[place]
        rule, stems = model.rules[place], []
        for left_out in range(len(prices) + 1):
            kept = [position for position in range(len(prices)) if position != left_out]
            literals = tuple(rule.literals[position] for position in kept)
            price, strength = sum(prices[k] for k in kept), factors[kept].prod(axis=0)
            direction = problem.joint_direction(model, literals)
            stems.append(Stem(literals, strength, price, rule.subject, (), direction))
        return stems

    def distant(self) -> tuple[list[Stem], Menu]:
        """For what no small step leads to: inputs that matter only together, and narrow bands.

        The stems are each half of each input, and pairs of the halves that the worst-fitted row
        lies in. The menu gains narrow terms around that row.
        """
        problem, model, menu = self._problem, self.fit.model, self.menu()
        worst = int(
            np.abs(self.linearisation.newton_residual / problem.loss.weights).max(axis=0).argmax()
        )
        inputs = np.array([offer.input for offer in menu.offers])
        imbalance = np.abs(menu.truths.mean(axis=1) - 0.5) + 0.05 * menu.prices
        searched = range(min(len(problem.axes), SEARCHED))
        halves = [
            np.flatnonzero(inputs == input)[np.argsort(imbalance[inputs == input])[:2]].tolist()
            for input in searched
        ]
        own = [max(pair, key=lambda p: menu.truths[p, worst]) for pair in halves if pair]
        groups = [*((p,) for pair in halves for p in pair), *combinations(own[:INPUTS_JOINED], 2)]
        stems = [
            Stem(
                (),
                menu.truths[list(group)].prod(axis=0),
                menu.prices[list(group)].sum(),
                subject,
                tuple(menu.offers[p] for p in group),
                agreed(menu.directions[p] for p in group),
            )
            for group in [(), *groups]
            for subject in self.subjects[:CLASSES_EXPLORED]
        ]
        earning = (i for i in searched if i in problem.number_axes and problem.earns_terms(i))
        peaks = [peak_menu(problem, model, input, worst) for input in earning]
        return stems, Menu.joined([menu, *peaks])

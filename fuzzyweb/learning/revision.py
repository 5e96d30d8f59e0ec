"""The second phase: local search over rule books. A change is kept if the cost falls."""

import math
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.knots import merged, tidied
from fuzzyweb.learning.losses import Derivatives
from fuzzyweb.learning.menus import Menu, category_menu, number_menu, own_sharpness
from fuzzyweb.learning.model import Model, RuleState
from fuzzyweb.learning.moves import Proposal, Stem, proposals
from fuzzyweb.learning.screening import SEARCHED
from fuzzyweb.learning.simplifying import straightened, without_input
from fuzzyweb.learning.tuning import Linearisation, tuned, with_values_refitted

LEAST_GAIN = 3.0  # nats that a round must win for there to be another
LEAST_GAIN_PER_ROW = 0.02
LEAST_GAIN_PER_RULE = 0.3
TRIAL_GAIN = 0.1  # of that: less from a step ends a trial's tuning

FUSS = 0.4
_LOOKED_AT = 12  # proposals, to find one that is new and allowed
_CLASSES_TRIED = 12


class Reviser:
    """Holds the current fit. A change that failed is not proposed again."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self._problem = fit, fit.problem
        self._least_gain = LEAST_GAIN + LEAST_GAIN_PER_ROW * fit.problem.prices.attention
        self._tried: set[Hashable] = set()
        self._unused_menus: dict[int, Menu] = {}
        self._menus: dict[int, Menu] = {}

    def trials(self) -> Iterator[bool]:
        """Try one change at a time, and say whether it lowered the cost."""
        if not self._problem.form.averages:
            yield from self._simplifying()
        yield from self._pruning()
        while True:
            before = self.fit.cost
            yield from self._until_failures(iter(self._grow, None))
            yield from map(self.reword, self._worth_rewording())
            if len(self.fit.model.rules) >= self._problem.max_rules or self._problem.form.averages:
                yield from self._until_failures(
                    self.reword(s, widely=True) for s in self.weakest_first()
                )
            if self._problem.form.averages:
                yield from self._simplifying()
            if self.fit.cost > before - max(
                self._least_gain, LEAST_GAIN_PER_RULE * len(self.fit.model.rules)
            ):
                return

    def weakest_first(self) -> list[int]:
        """The slots of the unpinned rules, by the cost of the model without each."""
        slots, losses = self.fit.model.slots, self._linearisation.losses_without()
        return [slots[place] for place in np.argsort(losses) if self.fit.layout.learned[place]]

    def _worth_rewording(self) -> list[int]:
        subjects, of_slot = self._subjects(), {r.slot: r.subject for r in self.fit.model.rules}
        return [slot for slot in self.weakest_first() if of_slot[slot] in subjects]

    def _until_failures(self, trials: Iterator[bool]) -> Iterator[bool]:
        allowed = self._problem.effort.failures * self._problem.detail
        for gained in trials:
            yield gained
            if (allowed := allowed - (not gained)) <= 0:
                return

    def _simplifying(self) -> Iterator[bool]:
        """Try each input in all its rules at once, since rules that balance go only together."""
        problem = self._problem
        for input in sorted({literal.input for literal in self.fit.model.literals}):
            if not problem.shape.earns_terms:
                yield self._try(without_input(problem, self.fit.model, input))
            elif len(self.fit.model.terms.get(input, ())) > 2 and problem.earns_terms(input):
                yield self._try(straightened(problem, self.fit.model, input))

    def _pruning(self) -> Iterator[bool]:
        while slots := self.weakest_first():
            yield (dropped := self._try(self.without(slots[0])))
            if not dropped:
                return

    def without(self, slot: int) -> Model:
        return tidied(self._problem, self.fit.model.without(self.fit.model.slots.index(slot)))

    def grown(self, hope: float = math.inf) -> Model | None:
        """The model with the best new rule: a variation on one it has, or on new inputs."""
        problem, model = self._problem, self.fit.model
        had = {rule.number - 1 for rule in problem.book.rules}
        free = set(range(problem.n_slots)) - set(model.slots) - problem.off_slots
        if len(model.rules) >= problem.max_rules or not free:
            return None
        menu, slot = self._menu(model), min(free, key=lambda slot: (slot in had, slot))
        weight = min(float(np.median(self.fit.total)), 1)
        for stems in (self._stems, lambda: self._coarse_stems(menu)):
            found, _ = proposals(self._linearisation, stems(), menu, len(model.literals), weight)
            if grown := self._first_new(found, hope, model, slot):
                return grown
        return None

    def _grow(self) -> bool | None:
        grown = self.grown(self._problem.effort.hope)
        return None if grown is None else self._try(grown)

    def reword(self, slot: int, widely: bool = False, may_drop: bool = True) -> bool:
        """Drop a rule, or change one of its conditions or, `widely`, put any rule in its place."""
        fit, prices, place = self.fit, self._problem.prices, self.fit.model.slots.index(slot)
        rule, rest = fit.model.rules[place], fit.model.without(place)
        vacancy, smaller = (
            Linearisation(fit.without(place), not self._problem.form.averages),
            tidied(self._problem, rest),
        )
        saved = fit.layout.price - prices.of(smaller) + fit.support_prices[place]
        saved += sum(own_sharpness(self._problem, rest, literal) for literal in rule.literals)
        expected = vacancy.fit.cost - vacancy.recoverable - saved
        if (
            may_drop
            and expected < fit.cost + min(self._problem.effort.hope, 30)
            and self._try(smaller)
        ):
            return True

        own_stems = self._stems_of(place, rest)
        stems = [*own_stems, *self._stems(skip=place)] if widely else own_stems
        menu = self._menu(rest, vacancy, place)
        found, cost = proposals(
            vacancy, stems, menu, len(rest.literals), math.exp(rule.log_weight), own_stems[-1]
        )
        found = (_with_values_of(rule, proposal) for proposal in found)
        return self._try(
            self._first_new(
                found, cost + self._problem.effort.hope - FUSS * self._least_gain, rest, slot
            )
        )

    def _first_new(
        self, found: Iterator[Proposal], limit: float, model: Model, slot: int
    ) -> Model | None:
        for proposal in islice(found, _LOOKED_AT):
            if proposal.cost > limit:
                break
            if (key := (slot in self.fit.model.slots and slot + 1, proposal.key)) in self._tried:
                continue
            self._tried.add(key)
            changed = proposal.added(self._problem, model, slot)
            if _wordings(changed) != _wordings(self.fit.model) and self._is_allowed(changed):
                return changed
        return None

    def _is_allowed(self, model: Model) -> bool:
        distinct = len(_wordings(model)) == len(model.rules)
        return distinct and not self._problem.is_switched_off(model.rules[-1])

    def _try(self, model: Model | None) -> bool:
        if model is None:
            return False
        problem = self._problem
        trial = with_values_refitted(Fit.of(problem, merged(problem, model)))
        trial = tuned(
            trial, problem.effort.trial_steps, self.fit.cost, TRIAL_GAIN * self._least_gain
        )
        if gained := trial.cost < self.fit.cost:
            self.fit, self._menus = trial, {}
            vars(self).pop("_linearisation", None)
        return gained

    @cached_property
    def _linearisation(self) -> Linearisation:
        return Linearisation(self.fit)

    def _menu(self, model: Model, vacancy: Linearisation | None = None, place: int = 0) -> Menu:
        """Of every input. Those of the rule at `place`, which left the vacancy, are made anew."""
        problem, whole, menus = self._problem, self.fit.model, []
        own = whole.rules[place].literals if vacancy else ()
        own_inputs, in_use = [c.input for c in own], {c.input for c in model.literals}
        for input in range(len(problem.axes)):
            if vacancy and input in own_inputs:
                menu = self._own_menu(model, vacancy, place, own_inputs.index(input))
            elif input in problem.number_axes:
                known = self._menus if input in whole.terms else self._unused_menus
                menu = known[input] = known.get(input) or number_menu(problem, whole, input)
            else:
                if input not in self._menus:
                    derivatives = problem.loss.derivatives(self.fit.scores)
                    self._menus[input] = category_menu(problem, whole, input, derivatives)
                menu = self._menus[input]
            is_new = input not in in_use
            menus.append(
                menu._replace(
                    prices=menu.prices + problem.prices.of_new_input(len(in_use)) * is_new
                )
            )
        return Menu.joined(menus)

    def _own_menu(self, rest: Model, vacancy: Linearisation, place: int, position: int) -> Menu:
        problem, literal = self._problem, self.fit.model.rules[place].literals[position]
        if literal.input in problem.number_axes:
            return number_menu(problem, rest, literal.input, literal)
        others = np.delete(self.fit.factors[place], position, axis=0).prod(axis=0)
        within = Derivatives(vacancy.leftover * others, vacancy.variances * np.square(others))
        return category_menu(problem, self.fit.model, literal.input, within)

    def _stems_of(self, place: int, rest: Model | None = None) -> list[Stem]:
        """A rule less each condition in turn, then the whole rule.

        With `rest`, prices include the inputs and terms that only this rule needs.
        """
        problem, model, factors = self._problem, self.fit.model, self.fit.factors[place]
        rule, prices = model.rules[place], problem.prices
        costs = [prices.of_literal(literal, model) for literal in rule.literals]
        if rest:
            terms, in_use = tidied(problem, rest).terms, {c.input for c in rest.literals}
            for position, (input, _, _) in enumerate(rule.literals):
                counts = (len(each.get(input, ())) for each in (model.terms, terms))
                with_rule, without = (prices.of_terms(input, count) for count in counts)
                costs[position] += (
                    with_rule - without + prices.of_new_input(len(in_use)) * (input not in in_use)
                )
                costs[position] += own_sharpness(problem, rest, rule.literals[position])
        stems = []
        for left_out in range(len(rule.literals) + 1):
            kept = [position for position in range(len(rule.literals)) if position != left_out]
            literals = tuple(rule.literals[position] for position in kept)
            price, strength = sum(costs[k] for k in kept), factors[kept].prod(axis=0)
            low, high = problem.limits(model, rule._replace(literals=literals))
            direction = 0 if problem.form.averages else _direction(low, high)
            stems.append(Stem(literals, strength, price, rule.subject, None, direction))
        return stems

    def _stems(self, skip: int | None = None) -> list[Stem]:
        places = (place for place in range(len(self.fit.model.rules)) if place != skip)
        subjects = self._subjects()
        own = (p for p in places if self.fit.model.rules[p].subject in subjects)
        stems = [Stem((), self.fit.strengths[-1], 0, subject) for subject in subjects]
        stems += [stem for place in own for stem in self._stems_of(place)]
        return list({(stem.literals, stem.subject): stem for stem in stems}.values())

    def _coarse_stems(self, menu: Menu) -> list[Stem]:
        """Each half of each input, since two inputs may matter only together."""
        inputs = np.array([offer.input for offer in menu.offers])
        imbalance = np.abs(menu.truths.mean(axis=1) - 0.5) + 0.05 * menu.prices
        halves = [
            place
            for input in range(min(len(self._problem.axes), SEARCHED))
            for place in np.flatnonzero(inputs == input)[np.argsort(imbalance[inputs == input])[:2]]
        ]
        return [
            Stem((), menu.truths[p], menu.prices[p], subject, menu.offers[p], menu.directions[p])
            for subject in self._subjects()[:3]
            for p in halves
        ]

    def _subjects(self) -> list[int | None]:
        """The classes that are fitted worst, where a rule speaks for one."""
        if not self._problem.loss.has_subjects:
            return [None]
        misfit = np.abs(self._linearisation.derivatives.residual).sum(axis=1)
        return np.argsort(-misfit)[:_CLASSES_TRIED].tolist()


def _direction(low: object, high: object) -> float:
    return math.nan if low == high else (low == 0) - (high == 0)


def _wordings(model: Model) -> set[Hashable]:
    """Knots count too, since an edge elsewhere is another condition under the same name."""
    return {
        (rule.literals, rule.subject, *(model.terms.get(c.input) for c in rule.literals))
        for rule in model.rules
    }


def _with_values_of(rule: RuleState, proposal: Proposal) -> Proposal:
    """A reworded effect starts at its old size, which one Newton step from 0 would fall short of."""
    if proposal.stem.subject != rule.subject or rule.values @ proposal.values <= 0:
        return proposal
    return proposal._replace(values=max(rule.values, proposal.values, key=np.linalg.norm))

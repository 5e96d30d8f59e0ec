"""A model run on the training rows, and the one cost that judges it, in nats:

cost = minus log likelihood + prices of rules, conditions and terms + priors
"""

from collections import Counter
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.learning.constants import LIMIT, PRICE, PRIOR, TUNE
from fuzzyweb.learning.cost.conditions import Conditions, Truths
from fuzzyweb.learning.cost.limits import Limits
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.explaining.agreement import Agreement


class Parts(NamedTuple):
    """Views of one vector. `values` is (rules, outputs)."""

    terms: np.ndarray
    log_weights: np.ndarray
    values: np.ndarray


class Dependencies(NamedTuple):
    """Of one output. `mix` is (curves, rules, conditions). `places` are among free parameters."""

    rules: Indices | slice
    mix: Array
    curves: Indices | slice
    terms: Indices
    weights: Indices
    values: Indices
    places: Indices


class Layout:
    """A model's numbers as one vector: terms, log weights, then values. The base rule is last."""

    def __init__(self, problem: Problem, model: Model) -> None:
        self.problem, self.model, rules = problem, model, model.rules
        self.length = max((len(rule.literals) for rule in rules), default=1)
        padding = (None,) * self.length
        literals = [each for rule in rules for each in (*rule.literals, *padding)[: self.length]]
        self.conditions = conditions = Conditions(problem, model.terms, literals)
        self.read = conditions.read(problem.inputs)
        self.price = problem.prices.of(model)
        self.learned = np.array([rule.slot not in problem.pins for rule in rules], dtype=bool)
        values = np.array([*(rule.values for rule in rules), model.base])
        weights = np.array([*(rule.log_weight for rule in rules), problem.base_log_weight])
        self.n_terms, self.n_rules = len(conditions.start), len(rules)
        self.start = np.concatenate([conditions.start, weights, values.ravel()])
        self.lower, self.upper, self.home = self.start.copy(), self.start.copy(), self.start.copy()
        self.precision = np.zeros(len(self.start))
        terms = slice(self.n_terms)
        self.home[terms], self.precision[terms] = conditions.home, conditions.precision
        self.upper[terms] += conditions.free
        self._free_rules(values)
        self.free = np.flatnonzero(self.lower < self.upper)
        self.n_free_shape = int(np.searchsorted(self.free, self.n_terms + self.n_rules + 1))
        """The free terms and weights, which come before the free values."""
        self.free_values = self.unpack(self.lower < self.upper).values[:-1].nonzero()

    def _free_rules(self, values: Array) -> None:
        problem, loss, averages = self.problem, self.problem.loss, self.problem.form.averages
        vectors = self.lower, self.upper, self.home, self.precision
        lower, upper, home, precision = map(self.unpack, vectors)
        for place, rule in enumerate(self.model.rules):
            if problem.pins.get(rule.slot) == "whole":
                continue
            outputs = slice(None) if rule.subject is None else rule.subject
            bounds = problem.bounds(self.model, rule)
            lower.values[place, outputs], upper.values[place, outputs] = bounds
            if averages:
                lower.log_weights[place], upper.log_weights[place] = LIMIT.lightest, 0
                if problem.has_classes:
                    held = np.argsort(-values[place])[TUNE.classes_per_case :]
                    lower.values[place, held] = upper.values[place, held] = values[place, held]
        home.log_weights[:-1], precision.log_weights[:-1] = 0, PRIOR.weight
        home.values[:-1], precision.values[:-1] = averages * loss.null, loss.value_precision
        if not averages and not problem.base_is_pinned:
            lower.values[-1], upper.values[-1] = -np.inf, np.inf
            home.values[-1], precision.values[-1] = loss.null, loss.value_precision * PRIOR.start

    @cached_property
    def shared(self) -> Indices:
        """For each condition on an input that several name: its rule, its position there, its
        input, and its line of `ScaledRows.numbers`. Only these can argue."""
        named, is_crisp = Counter(c.input for c in self.model.literals), self.problem.is_crisp
        found = [
            (place, position, literal.input, -1 if is_crisp(literal) else literal.input)
            for place, rule in enumerate(self.model.rules)
            for position, literal in enumerate(rule.literals)
            if named[literal.input] > 1
        ]
        return np.array(found, np.intp).reshape(-1, 4).T

    def unpack(self, vector: np.ndarray) -> Parts:
        middle = self.n_terms + self.n_rules + 1
        values = vector[middle:].reshape(self.n_rules + 1, -1)
        return Parts(vector[: self.n_terms], vector[self.n_terms : middle], values)

    @cached_property
    def dependencies(self) -> list[Dependencies]:
        conditions, numbered = self.conditions, np.full(len(self.start), -1)
        numbered[self.free] = np.arange(len(self.free))
        of_terms, of_weights, of_values = self.unpack(numbered)
        shape = conditions.n_curves, self.n_rules, self.length
        mix = conditions.mix[:, : conditions.n_curves].T.reshape(shape)
        touches = (conditions.position != 0) | (conditions.scale != 0)
        subjects = np.array([rule.subject for rule in self.model.rules])
        weights, dependencies = np.flatnonzero(of_weights >= 0), []
        for output, of_value in enumerate(of_values.T):
            rules: Indices | slice = slice(self.n_rules)
            curves: Indices | slice = slice(None)
            if self.problem.loss.has_subjects:
                rules = np.flatnonzero(subjects == output)
                curves = np.flatnonzero(mix[:, rules].any(axis=(1, 2)))
            terms = np.flatnonzero(touches[curves].any(axis=0) & conditions.free)
            values = np.flatnonzero(of_value >= 0)
            places = np.concatenate([of_terms[terms], of_weights[weights], of_value[values]])
            own = mix[curves][:, rules]
            dependencies.append(Dependencies(rules, own, curves, terms, weights, values, places))
        return dependencies


class Fit:
    """With `closed`, the rule at that place is left out, though its price is still counted.

    `like` is a fit with the same terms, whose work on them is used again.
    """

    def __init__(
        self, layout: Layout, vector: Array, closed: int | None = None, like: "Fit | None" = None
    ) -> None:
        self.layout, self.vector, self.problem = layout, vector, layout.problem
        problem, kind = layout.problem, layout.read.dtype
        numbers, log_weights, self.values = layout.unpack(vector)
        self._on_terms: dict[str, Any] = like._on_terms if like else {}
        conditions, n_rows = layout.conditions, layout.read.shape[1]
        self.truths: Truths = like.truths if like else conditions.truths(numbers, layout.read)
        self.factors = self.truths.values.reshape(layout.n_rules, layout.length, n_rows)
        self.strengths = np.empty((layout.n_rules + 1, n_rows), kind)
        self.strengths[-1] = 1
        self.factors.prod(axis=1, out=self.strengths[:-1])
        self.weights = np.exp(log_weights, dtype=kind)[:, None]
        if closed is not None:
            self.weights[closed] = 0
        is_plain = closed is None and not problem.form.averages
        self.shares = self.strengths if is_plain else self.strengths * self.weights
        self.total = problem.form.defuzzifier.total(self.shares)
        if problem.form.averages:
            self.shares /= self.total
            self.shares += 1e-15  # keeps later products from turning denormal and slow
        self.scores = self.values.T.astype(kind) @ self.shares
        self.error = problem.loss.error(self.scores)
        squares = (layout.precision * np.square(vector - layout.home))[layout.free]
        self.prior_stretch = np.sqrt(1 + squares / PRIOR.bend**2)
        self.cost = problem.loss.nats(self.error, problem.evidence) + layout.price
        self.cost += conditions.sharpness(numbers) + PRIOR.bend**2 * (self.prior_stretch - 1).sum()
        if problem.form.averages:
            is_partial = problem.has_classes & (self.values[:-1] % 1 != 0)
            self.cost += PRICE.detail * (np.count_nonzero(log_weights[:-1]) + is_partial.sum() / 2)

    @classmethod
    def of(cls, problem: Problem, model: Model) -> "Fit":
        layout = Layout(problem, model)
        return cls(layout, layout.start.clip(layout.lower, layout.upper))

    @property
    def loss(self) -> float:
        return self.problem.loss.mean(self.error)

    @cached_property
    def model(self) -> Model:
        numbers, log_weights, values = self.layout.unpack(self.vector)
        rules = zip(self.layout.model.rules, values, log_weights.tolist(), strict=False)
        tuned = tuple(rule._replace(values=v, log_weight=w) for rule, v, w in rules)
        return Model(self.layout.conditions.terms_at(numbers), tuned, values[-1])

    @property
    def others(self) -> Array:
        """For each condition of each rule, the product of the rule's other conditions."""
        if "others" not in self._on_terms:
            products = self._on_terms["others"] = np.ones_like(self.factors)
            for place, other in permutations(range(self.layout.length), 2):
                products[:, place] *= self.factors[:, other]
        return self._on_terms["others"]

    @property
    def _agreement(self) -> Agreement | None:
        (rules, positions, inputs, lines), rows = self.layout.shared, self.problem.inputs
        if len(rules) and self.problem.must_agree and "agreement" not in self._on_terms:
            self._on_terms["agreement"] = Agreement(
                self.layout.n_rules,
                rules,
                inputs,
                self.factors[rules, positions],
                self.others[rules, positions],
                rows.numbers[lines],
                rows.outermost[:, lines],
                self.problem.sample.counts,
                lambda nearest: np.array([nearest, rows.farther[[[0], [1]], inputs, nearest]]),
            )
        return self._on_terms.get("agreement")

    @cached_property
    def limits(self) -> Limits:
        is_on = self.weights[:-1] > 0
        at = self.factors, self.strengths, self.values[:-1] * is_on, self.scores
        return Limits(self.problem, self._agreement, self.layout.learned & is_on[:, 0], *at)

    def without(self, place: int) -> "Fit":
        return Fit(self.layout, self.vector, place, self)

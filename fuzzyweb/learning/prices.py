"""What a model's size costs, in nats. A rule, a condition or a term is kept only if it earns that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzyweb.learning.axes import Axis, NumberAxis
from fuzzyweb.learning.model import BLANK_TERM, Literal, Model
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.forms import FormName

FORBIDDEN = 1e7
"""The price of each rule or condition past a ceiling."""

SET_PRICE = 0.6  # times the log of the number of sets of categories of that size
NOT_PRICE = 0.5  # IS NOT is harder to read
FEW_ROWS = 30  # prices are doubled at this many rows, where chance explains most
ROW_PRICE = 0.0002  # of a condition, for each row: no detail is bought that a reader would not see
CROWDING = 0.001  # the same, added as the book's conditions near their ceiling
SUPPORT_SHARE, SUPPORT_ROWS = 0.01, 10
"""A rule that fits fewer rows than these, by half, pays for it."""


@dataclass(frozen=True)
class Tariff:
    """A form's prices, and its automatic ceilings."""

    rule: float  # times log(rows)
    condition: float
    interaction: float  # times log(inputs), for each condition after a rule's first
    input: float  # times log(inputs), for each input in use
    middle: float  # more for a middle term, which fits noise more easily
    knot: float
    support: float  # times the log of how many times too few rows a rule fits
    max_rules: int
    rules_per_class: float
    max_conditions: int
    conditions_per_rule: float  # on average, in a full book
    search_steps: int


TARIFFS: dict[FormName, Tariff] = {
    "effects": Tariff(0.25, 0.5, 0.5, 0.25, 0.5, 0.5, 3.0, 16, 2.0, 3, 2.375, 240),
    "cases": Tariff(1.1, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 12, 1.0, 4, 3.5, 400),
}


class Prices:
    start = 0.1

    def __init__(
        self,
        tariff: Tariff,
        axes: Sequence[Axis],
        n_inputs: int,
        evidence: float,
        dimensions: float,
        ceilings: tuple[int, int],
        pinned: frozenset[int],
    ) -> None:
        self._axes, self._pinned = axes, pinned
        self.max_rules, self.max_conditions = ceilings
        self._budget = int(tariff.conditions_per_rule * max(self.max_rules, tariff.max_rules))
        caution, choice = 1 + FEW_ROWS / evidence, math.log(n_inputs + 1)
        self.caution = caution
        values = tariff.rule + 0.2 * min(dimensions - 1, 5)
        self.rule = caution * values * math.log(evidence + 1)
        self.condition = caution * tariff.condition + ROW_PRICE * evidence
        self.interaction = caution * tariff.interaction * choice
        self.input = caution * tariff.input * choice
        self.middle, self.knot = caution * tariff.middle, caution * tariff.knot
        self._crowding, self._support = CROWDING * evidence, tariff.support
        self.typical_crowding = self._crowding / 2

    def of(self, model: Model) -> float:
        price = sum(self.of_terms(input, len(terms)) for input, terms in model.terms.items())
        for rule in model.rules:
            price += self.of_rule(len(rule.literals), rule.slot in self._pinned)
            price += sum(self.of_literal(literal, model) for literal in rule.literals)
        literals = model.literals
        price += self.input * len({literal.input for literal in literals})
        excess = max(len(model.rules) - self.max_rules, 0)
        return price + FORBIDDEN * excess + float(self.of_crowding(len(literals)))

    def of_rule(self, length: int, pinned: bool = False) -> float:
        excess = max(length - self.max_conditions, 0) * (not pinned)
        return self.rule + self.interaction * (length - 1) + FORBIDDEN * excess

    def of_terms(self, input: int, count: int) -> float:
        return self.knot * max(count - 2, 0)

    def of_literal(self, literal: Literal, model: Model) -> float:
        axis, terms = self._axes[literal.input], literal.terms
        price = self.condition + NOT_PRICE * literal.negated
        if isinstance(axis, NumberAxis):
            if terms[0] in (0, BLANK_TERM):
                return price
            return price + self.middle * (terms[-1] < len(model.terms[literal.input]) - 1)
        count, size = len(axis.variable.categories), len(terms)
        if axis.variable.ordered:
            size = 1
        sets = math.lgamma(count + 1) - math.lgamma(size + 1) - math.lgamma(count - size + 1)
        return price + SET_PRICE * (sets - math.log(2))

    def of_crowding(self, n_conditions: Array | int) -> Array:
        fullness = np.divide(n_conditions, self._budget)
        excess = np.maximum(n_conditions - self._budget, 0)
        return self._crowding * n_conditions * fullness**3 / 4 + FORBIDDEN * excess

    def of_support(self, strengths: Array) -> Array:
        """For each of (rules, rows) strengths."""
        if not self._support:
            return np.zeros(len(strengths))
        n_rows = strengths.shape[1]
        wanted = max(min(SUPPORT_ROWS, n_rows / 10), SUPPORT_SHARE * n_rows)
        fitted = (strengths >= 0.5) @ np.ones(n_rows, np.float32)
        return self._support * np.square(np.log(np.minimum((fitted + 0.01) / wanted, 1)))

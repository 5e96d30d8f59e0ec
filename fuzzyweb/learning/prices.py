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

SET_PRICE = 0.45  # times the log of the number of sets of categories of that size
OCCAM, NARROW_PRIOR = 0.5, 1.5
NOT_PRICE = 0.5  # IS NOT is harder to read
FEW_ROWS = 30  # prices are doubled at this many rows, where chance explains most
ROW_PRICE = 0.0006  # of a condition, for each row: no detail is bought that a reader would not see
SUPPORT_SHARE, SUPPORT_ROWS = 0.01, 10
"""A rule that fits fewer rows than these by half, or all but so few, pays for it."""


@dataclass(frozen=True)
class Tariff:
    """A form's prices, and its automatic ceilings."""

    rule: float  # times log(rows)
    few_rows: float  # over rows, for each rule
    condition: float
    interaction: float  # times log(inputs), for each condition after a rule's first
    per_row: float  # the same, for each row: a reader pays for an interaction however sure it is
    input: float  # times the log of the number of ways to choose the inputs in use
    middle: float  # more for a middle term, which fits noise more easily
    knot: float
    support: float  # times the log of how many times too few rows a rule fits
    max_rules: int
    rules_per_class: float
    max_conditions: int
    conditions_per_rule: float  # on average, in a full book
    search_steps: int
    trial_steps: int
    crowding: float
    hope: float  # a change is tried if it is expected to lose fewer nats than this


TARIFFS: dict[FormName, Tariff] = {
    "effects": Tariff(
        0.1, 50, 0.3, 1.0, 0.003, 0.7, 1.0, 1.0, 3.0, 16, 2.0, 3, 2.375, 180, 3, 0.001, 2.0
    ),
    "cases": Tariff(
        1.1, 0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 12, 1.0, 4, 4, 400, 12, 0.005, 1000.0
    ),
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
        stake: float,
        value_precision: float,
        ceilings: tuple[int, int],
        pinned: frozenset[int],
    ) -> None:
        self._axes, self._pinned = axes, pinned
        self.max_rules, self.max_conditions = ceilings
        self._budget = int(tariff.conditions_per_rule * max(self.max_rules, tariff.max_rules))
        caution, choice = 1 + FEW_ROWS / evidence, math.log(n_inputs + 1)
        values = tariff.rule + 0.2 * min(dimensions - 1, 5)
        self.rule = values * math.log(evidence + 1) + tariff.few_rows / evidence
        self.rule += OCCAM * max(math.log(NARROW_PRIOR / value_precision), 0)
        # A reader pays for a condition however sure it is. A higher ceiling asks for more detail.
        self.reading = evidence * stake * min(tariff.max_rules / self.max_rules, 1) ** 2
        self.condition = caution * tariff.condition + ROW_PRICE * self.reading
        self.interaction = caution * tariff.interaction * choice + tariff.per_row * self.reading
        self._n_inputs, self._input = n_inputs, tariff.input
        self.middle, self.knot = caution * tariff.middle, caution * tariff.knot
        self._crowding, self._support = tariff.crowding * evidence, tariff.support
        self.typical_crowding = self._crowding / 2

    def of(self, model: Model) -> float:
        price = sum(self.of_terms(input, len(terms)) for input, terms in model.terms.items())
        for rule in model.rules:
            price += self.of_rule(len(rule.literals), rule.slot in self._pinned)
            price += sum(self.of_literal(literal, model) for literal in rule.literals)
        literals = model.literals
        price += self.of_inputs(len({literal.input for literal in literals}))
        excess = max(len(model.rules) - self.max_rules, 0)
        return price + FORBIDDEN * excess + float(self.of_crowding(len(literals)))

    def of_inputs(self, count: int) -> float:
        """Of choosing so many: the first few of many inputs are dear, as one may fit by chance."""
        return self._input * _log_choices(self._n_inputs, min(count, self._n_inputs // 2))

    def of_new_input(self, count: int) -> float:
        return self.of_inputs(count + 1) - self.of_inputs(count)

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
        return price + SET_PRICE * (_log_choices(count, size) - math.log(2))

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
        fitted = (strengths >= 0.5).view(np.uint8).sum(axis=1, dtype=np.uint32)
        fitted = np.minimum(fitted, n_rows - fitted)
        return self._support * np.square(np.log(np.minimum((fitted + 0.01) / wanted, 1)))


def _log_choices(count: int, chosen: int) -> float:
    return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)

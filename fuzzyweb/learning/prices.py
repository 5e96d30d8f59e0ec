"""What a model's size costs, in nats. A rule, condition or term is kept only if it earns that.

Some prices guard against chance, and barely grow with the rows. Others are for the reader's
attention, and grow in step with the rows, so that a large table does not buy endless detail.
"""

import math
from collections.abc import Collection, Sequence

import numpy as np

from fuzzyweb.learning.axes import Axis, NumberAxis
from fuzzyweb.learning.defaults import Ceilings, PriceList
from fuzzyweb.learning.losses import Loss
from fuzzyweb.learning.model import BLANK_TERM, Literal, Model
from fuzzyweb.rules.arrays import Array

FORBIDDEN = 1e7
"""The price of each rule or condition past a ceiling."""

SET_PRICE = 0.45  # times the log of the number of sets of categories of that size
LARGE_SET_PRICE, SET_ALLOWANCE = 1.1, 5.0  # or a column of ids could spell out the target
NOT_PRICE = 0.5  # IS NOT is harder to read
FEW_ROWS = 30  # conditions and terms cost double at this many rows
CONDITION_PER_ROW = 0.0004
READING_ROWS = 1500  # past this many, the reader's prices grow slowly, and the ceilings take over
SUPPORT_SHARE, SUPPORT_ROWS = 0.01, 10
"""A rule that fits fewer rows than these by half, or all but so few, pays for it."""


class Prices:
    """`rows` is how many the evidence is from. With `detail` above 1, fine structure is cheaper."""

    def __init__(
        self,
        price_list: PriceList,
        ceilings: Ceilings,
        detail: float,
        axes: Sequence[Axis],
        n_inputs: int,
        pinned: Collection[int],
        loss: Loss,
        rows: float,
    ) -> None:
        self._price_list, self._ceilings, self._axes = price_list, ceilings, axes
        self._n_inputs, self._pinned = n_inputs, pinned
        self.reader_rows = rows * loss.nats_per_row / detail**2
        """The rows, as they count for the reader's prices."""
        reading = self.reader_rows * min(READING_ROWS / rows, 1) ** 0.75
        caution = 1 + FEW_ROWS / rows
        fine = caution / detail**2

        more_outputs = 0 if loss.has_subjects else min(loss.dimensions - 1, 5)
        self.rule = (price_list.rule + 0.2 * more_outputs) * math.log(
            rows + 1
        ) + price_list.few_rows / rows
        self.condition = caution * price_list.condition + CONDITION_PER_ROW * reading
        self.interaction = fine * price_list.interaction * math.log(n_inputs + 1)
        self.interaction += price_list.interaction_per_row * reading
        self.middle, self.knot = fine * price_list.middle, fine * price_list.knot
        self.sharpness = price_list.sharpness / detail**2
        self._input = price_list.input * loss.nats_per_row
        self._deviations = loss.derivatives(loss.null_scores).residual.T
        self.crowding = price_list.crowding * rows

    def of(self, model: Model) -> float:
        price = sum(self.of_terms(len(terms)) for terms in model.terms.values())
        for rule in model.rules:
            price += self.of_rule(len(rule.literals), rule.slot in self._pinned)
            price += sum(self.of_literal(literal, model) for literal in rule.literals)
        price += self.of_inputs(len(model.inputs))
        excess = max(len(model.rules) - self._ceilings.rules, 0)
        return price + FORBIDDEN * excess + float(self.of_crowding(len(model.literals)))

    def of_inputs(self, count: int) -> float:
        """Of choosing so many: the first few of many inputs are dear, as one may fit by chance."""
        return self._input * _log_choices(self._n_inputs, min(count, self._n_inputs // 2))

    def of_new_input(self, count: int) -> float:
        return self.of_inputs(count + 1) - self.of_inputs(count)

    def of_rule(self, length: int, pinned: bool = False) -> float:
        excess = max(length - self._ceilings.conditions, 0) * (not pinned)
        return self.rule + self.interaction * (length - 1) + FORBIDDEN * excess

    def of_terms(self, count: int) -> float:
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
        choice = _log_choices(count, size) - math.log(2)
        return price + max(SET_PRICE * choice, LARGE_SET_PRICE * choice - SET_ALLOWANCE)

    def of_crowding(self, n_conditions: Array | int) -> Array:
        budget = int(self._ceilings.conditions_per_rule * self._ceilings.rules + 1e-9)
        fullness = np.divide(n_conditions, budget)
        excess = np.maximum(n_conditions - budget, 0)
        return self.crowding * n_conditions * fullness**3 / 4 + FORBIDDEN * excess

    def of_contrary(self, strengths: Array, values: Array) -> Array:
        """For each effect whose rows, taken alone, lie the other way."""
        return self._price_list.contrary * (np.vecdot(strengths @ self._deviations, values) < 0)

    def of_support(self, strengths: Array) -> Array:
        """For each of (rules, rows) strengths."""
        if not self._price_list.support:
            return np.zeros(len(strengths))
        n_rows = strengths.shape[1]
        wanted = max(min(SUPPORT_ROWS, n_rows / 10), SUPPORT_SHARE * n_rows)
        fitted = (strengths >= 0.5).view(np.uint8).sum(axis=1, dtype=np.uint32)
        fitted = np.minimum(fitted, n_rows - fitted)
        return self._price_list.support * np.square(np.log(np.minimum((fitted + 0.01) / wanted, 1)))


def _log_choices(count: int, chosen: int) -> float:
    return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)

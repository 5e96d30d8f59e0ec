"""What a model's size costs, in nats. A rule, condition or term is kept only if it earns that.

Some prices guard against chance, and barely grow with the rows. Others are for the reader's
attention, and grow in step with the rows, so that a large table does not buy endless detail.
"""

import math
from collections.abc import Collection, Sequence

from fuzzyweb.learning.constants import EFFECTS, PRICE, ROWS
from fuzzyweb.learning.model import Literal, Model
from fuzzyweb.learning.rows.axes import Axis, NumberAxis
from fuzzyweb.learning.rows.losses import Loss

FORBIDDEN = 1e7
"""The price of each rule or condition past a ceiling."""


class Prices:
    """`rows` is how many the evidence is from. With `detail` above 1, fine structure is cheaper.

    The `ceilings` are on rules, on a rule's conditions, and on all conditions.
    """

    def __init__(
        self,
        defaults: type[EFFECTS],
        ceilings: tuple[int, int, int],
        detail: float,
        axes: Sequence[Axis],
        n_inputs: int,
        pinned: Collection[int],
        loss: Loss,
        rows: float,
    ) -> None:
        (self._max_rules, self._max_conditions, self.budget), self._axes = ceilings, axes
        self._n_inputs, self._pinned = n_inputs, pinned
        self.reader_rows = rows * loss.nats_per_row / detail**2
        """The rows, as they count for the reader's prices."""
        # Past a sample's worth these grow slowly, and the ceilings take over.
        reading = self.reader_rows * min(ROWS.sample / rows, 1) ** 0.75
        caution = 1 + PRICE.few_rows / rows
        fine = caution / detail**2

        more_outputs = 0 if loss.has_subjects else min(loss.dimensions - 1, 5)
        self.rule = (defaults.rule + 0.2 * more_outputs) * math.log(rows + 1)
        self.rule += defaults.few_rows / rows
        self.condition = caution * defaults.condition + PRICE.condition_per_row * reading
        self.interaction = fine * defaults.interaction * math.log(n_inputs + 1)
        self.interaction += defaults.interaction_per_row * reading
        self.knot, self.first_rule = fine * defaults.knot, PRICE.first_rule + len(loss.null)
        self.sharpness = PRICE.sharpness / detail**2
        self._input = defaults.input * loss.nats_per_row

    def of(self, model: Model) -> float:
        price = sum(self.knot * max(len(terms) - 2, 0) for terms in model.terms.values())
        for rule in model.rules:
            price += self.of_rule(len(rule.literals), rule.slot in self._pinned)
            price += sum(self.of_literal(literal) for literal in rule.literals)
        price += self._of_inputs(len(model.inputs)) + self.first_rule * bool(model.rules)
        excess = len(model.rules) - self._max_rules, len(model.literals) - self.budget
        return price + FORBIDDEN * sum(max(each, 0) for each in excess)

    def _of_inputs(self, count: int) -> float:
        """Of choosing so many: the first few of many inputs are dear, as one may fit by chance."""
        return self._input * _log_choices(self._n_inputs, min(count, self._n_inputs // 2))

    def of_new_input(self, model: Model) -> float:
        return self._of_inputs(len(model.inputs) + 1) - self._of_inputs(len(model.inputs))

    def of_rule(self, length: int, pinned: bool = False) -> float:
        excess = max(length - self._max_conditions, 0) * (not pinned)
        return self.rule + self.interaction * (length - 1) + FORBIDDEN * excess

    def of_literal(self, literal: Literal) -> float:
        axis, terms = self._axes[literal.input], literal.terms
        price = self.condition + PRICE.negation * literal.negated
        if isinstance(axis, NumberAxis):
            return price
        count, size = len(axis.variable.categories), len(terms)
        if axis.variable.ordered:
            size = 1
        choice = _log_choices(count, size) - math.log(2)
        return price + max(PRICE.sets * choice, PRICE.large_sets * choice - PRICE.set_allowance)


def _log_choices(count: int, chosen: int) -> float:
    return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)

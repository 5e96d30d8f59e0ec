"""How good a committed model is: its error and the price of its size, in one cost.

The cost is in nats, as in the Bayesian information criterion:

    evidence/2 · log(squared error + doubt) + prices of rules and conditions + pulls

Evidence is rows times independent outputs.

Only the first term and the price of crowding grow in step with the rows. So a small table gets a
few wide rules, and a large one gets detail until its rule book would be hard to read.
"""

import numpy as np

from fuzzyweb.learning.model import Model, Sample
from fuzzyweb.learning.space import Space
from fuzzyweb.rules.arrays import Array

RULE_PRICE = 1.1  # times log(rows)
OUTPUT_PRICE = 0.2  # times log(rows), for each further independent output, up to five
CONDITION_PRICE = 0.25  # times log(the conditions there are to choose from)
BELL_PRICE = 2.0  # more for a middle term, which fits noise more easily than low or high
NOT_PRICE = 1.2  # more for IS NOT, which is harder to read
CROWDING = 0.0025  # for each row: one more condition in a book that has three for each slot

# Doubt is a share of the variance that counts as error whatever the fit.
DOUBT = 0.002  # so that a near-perfect fit buys no rules for its last digits
CLASS_DOUBT = 0.1  # so that no rules are bought to mend single mistakes

LEAST_ROWS = 40
"""Fewer rows count as this many. They could prove nothing, so a truth table would get no rules."""

# A pull is the precision of a normal prior.
CENTRE_PULL = 10.0
WIDTH_PULL = 16.0
WEIGHT_PULL = 0.3
VALUE_PULL = 0.3


class Objective:
    """The rows that models are judged on, and the prices that follow from them."""

    def __init__(self, space: Space, sample: Sample, max_conditions: int) -> None:
        self.space, self.sample, self.max_conditions = space, sample, max_conditions
        rows = max(len(sample), LEAST_ROWS)
        covariance = np.atleast_2d(np.cov(sample.y, bias=True)) + 1e-9 * np.eye(len(sample.y))
        variance = np.trace(covariance)
        # How many independent outputs there are: 1 for two classes, or for two equal targets.
        dimensions = variance**2 / np.square(covariance).sum()
        self.evidence = rows * dimensions
        self.variance = float(variance / len(sample.y))
        choices = sum(2 * len(variable.term_names) for variable in space.book.inputs)
        self.rule_price = (RULE_PRICE + OUTPUT_PRICE * min(dimensions - 1, 5)) * np.log(rows)
        self.condition_price = CONDITION_PRICE * np.log(choices)
        plain = self.condition_price + BELL_PRICE * space.is_bell
        self.literal_prices = np.concatenate([plain, plain + NOT_PRICE, [0]])
        class_doubt = CLASS_DOUBT * min(variance, 0.5) * dimensions
        self.doubt = len(sample) * (class_doubt if space.examples.has_classes else DOUBT * variance)
        self.centre_pull = CENTRE_PULL * np.exp(-2 * space.start_log_width)

    def error_cost(self, squared_error: Array | float) -> Array:
        return self.evidence / 2 * np.log(squared_error + self.doubt)

    def loss_per_nat(self, loss: float) -> float:
        """How much mean squared error one nat is worth, near `loss`."""
        return 2 * (loss + self.doubt / self.sample.y.size) / self.evidence

    def crowding_price(self, conditions: float) -> float:
        """What one more condition adds to the cost of crowding, which grows as their cube."""
        return CROWDING * len(self.sample) * (conditions / (3 * self.space.n_slots)) ** 2


class Fit:
    """A model, run on the objective's rows."""

    def __init__(self, objective: Objective, model: Model) -> None:
        self.objective, self.model = objective, model
        space, sample = objective.space, objective.sample
        self.truth, self.distance = space.literals(model.centre, model.log_width, sample)
        self.votes = self.truth[model.conditions].prod(axis=1)
        self.votes *= np.exp(model.log_weight).astype(sample.y.dtype)[:, None]
        self.votes += 1e-15  # keeps later products of votes from turning denormal and slow
        self.total, self.output = space.blend(self.votes, model.values)
        self.residual = sample.y - self.output
        self.squared_error = float(np.vdot(self.residual, self.residual))

        mentions = np.bincount(model.conditions.ravel(), minlength=space.anything + 1)
        named = mentions[: space.n_terms] + mentions[space.n_atoms :][: space.n_terms]
        self.terms = terms = np.flatnonzero(named * space.free)
        moved = model.centre - space.start_centre, model.log_width - space.start_log_width
        self.offsets = np.concatenate([moved[0][terms], moved[1][terms], model.log_weight])
        self.pulls = np.array(
            [*objective.centre_pull[terms]] + [WIDTH_PULL] * len(terms) + [WEIGHT_PULL] * len(model)
        )
        self.value_offsets = model.values - space.otherwise
        self.n_conditions = int(mentions[:-1].sum())
        self.cost = float(
            objective.error_cost(self.squared_error)
            + objective.rule_price * len(model)
            + objective.literal_prices @ mentions
            + objective.crowding_price(self.n_conditions) * self.n_conditions / 3
            + self.pulls @ np.square(self.offsets) / 2
            + VALUE_PULL * np.vdot(self.value_offsets, self.value_offsets) / 2
        )

    @property
    def loss(self) -> float:
        return self.squared_error / self.residual.size

    def without(self, rule: int) -> tuple[Array, Array]:
        """The total vote and the output of the other rules."""
        kept = np.arange(len(self.model)) != rule
        return self.objective.space.blend(self.votes[kept], self.model.values[kept])

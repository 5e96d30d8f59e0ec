"""How good a committed model is: its error and the price of its size, in one cost.

The cost is in nats, as in the Bayesian information criterion:

    rows/2 · log(squared error) + a price for each rule and condition + a pull towards the start
"""

import numpy as np

from fuzzyweb.learning.space import Model, Sample, Space
from fuzzyweb.rules.variables import Array

RULE_PRICE = 0.5
CONDITION_PRICE = 0.5
PRICE_PER_ROW = 0.001
DOUBT = 1.0
CLASS_DOUBT = 2.0
CENTRE_PULL = 2.0
WIDTH_PULL = 4.0
WEIGHT_PULL = 0.3
VALUE_PULL = 0.1


class Objective:
    def __init__(self, space: Space, sample: Sample, max_conditions: int) -> None:
        self.space, self.sample, self.max_conditions = space, sample, max_conditions
        rows = len(sample)
        self.rule_price = RULE_PRICE * np.log(rows) + PRICE_PER_ROW * rows
        choices = sum(2 * len(variable.term_names) for variable in space.book.inputs)
        self.condition_price = CONDITION_PRICE * np.log(choices) + PRICE_PER_ROW * rows
        self.doubt = CLASS_DOUBT if space.examples.has_classes else DOUBT * len(sample.y)
        self.centre_pull = CENTRE_PULL * np.exp(-2 * space.start_log_width)

    def error_cost(self, squared_error: Array | float) -> Array:
        return len(self.sample) / 2 * np.log(squared_error + self.doubt)

    def loss_per_nat(self, loss: float) -> float:
        """How much mean squared error one nat is worth, near `loss`."""
        return 2 * (loss + self.doubt / self.sample.y.size) / len(self.sample)


class Fit:
    """A model, run on the objective's rows."""

    def __init__(self, objective: Objective, model: Model) -> None:
        self.objective, self.model = objective, model
        space, sample = objective.space, objective.sample
        kind = sample.y.dtype
        self.truth, self.distance = space.literals(model.centre, model.log_width, sample)
        self.votes = self.truth[model.conditions].prod(axis=1)
        self.votes *= np.exp(model.log_weight).astype(kind)[:, None]
        self.votes += 1e-15
        self.total = self.votes.sum(axis=0) + space.otherwise_weight
        rest = (space.otherwise_weight * space.otherwise[:, None]).astype(kind)
        self.output = (model.values.T.astype(kind) @ self.votes + rest) / self.total
        self.residual = sample.y - self.output
        self.squared_error = float(np.vdot(self.residual, self.residual))

        self.mentions = np.bincount(model.conditions.ravel(), minlength=space.anything + 1)
        named = self.mentions[: space.n_terms] + self.mentions[space.n_atoms :][: space.n_terms]
        self.terms = np.flatnonzero(named * space.free)
        self.offsets = np.concatenate(
            [
                (model.centre - space.start_centre)[self.terms],
                (model.log_width - space.start_log_width)[self.terms],
                model.log_weight,
            ]
        )
        self.pulls = np.concatenate(
            [
                objective.centre_pull[self.terms],
                np.full(len(self.terms), WIDTH_PULL),
                np.full(len(model), WEIGHT_PULL),
            ]
        )
        self.value_offsets = model.values - space.otherwise
        self.cost = float(
            objective.error_cost(self.squared_error)
            + objective.rule_price * len(model)
            + objective.condition_price * self.mentions[:-1].sum()
            + self.pulls @ np.square(self.offsets) / 2
            + VALUE_PULL * np.square(self.value_offsets).sum() / 2
        )

    @property
    def loss(self) -> float:
        return self.squared_error / self.residual.size

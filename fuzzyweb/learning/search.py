"""The first phase: Adam on the soft circuit, while noise and prices decide every gate."""

import numpy as np

from fuzzyweb.learning.adam import Adam
from fuzzyweb.learning.circuit import Circuit, Pressure, gates
from fuzzyweb.learning.fit import Objective
from fuzzyweb.learning.space import LIGHTEST, Model
from fuzzyweb.rules.variables import Array

STEPS = 260
BATCH = 128
FREE_START = 0.15
RAMP_END = 0.7
NOISE = 1.0
INDECISION = 0.5
PRICE = 1.0
LEAN = 2.0
IGNORE = 1.0
TERM_RATE = 0.2
VALUE_RATE = 0.5
WEIGHT_RATE = 0.3
SWITCH_RATE = 1.0
CHOICE_RATE = 2.0
SHOWN = 0.3
"""A rule whose switch is above this is in the draft, and is kept when the search commits."""

_DECIDED = 12.0


class Search:
    def __init__(self, objective: Objective, random: np.random.Generator) -> None:
        self._objective, self._random = objective, random
        self._space = objective.space
        self.circuit = Circuit(self._space)
        self.vector = np.zeros(self.circuit.size)
        self._at = self.circuit.unpack(self.vector)
        self._adam = Adam(self.circuit.size)
        self._seed_rules()
        self._rates = self._relative_rates()
        error = self.circuit.outputs(self.vector, objective.sample) - objective.sample.y
        self.loss = float(np.mean(np.square(error)))

    def _seed_rules(self) -> None:
        """Each rule leans towards the terms of one row, and those rows lie far apart."""
        space, at, sample = self._space, self._at, self._objective.sample
        start = space.starting_model()
        at.centre[:], at.log_width[:] = start.centre, start.log_width
        truth, _ = space.literals(at.centre, at.log_width, sample)
        rows = _far_apart(truth[: space.n_atoms], space.n_slots, self._random)
        plain = (self.circuit.options < space.n_atoms)[:, None, :]
        lean = truth[:, rows][self.circuit.options].transpose(0, 2, 1)
        at.choice[:] = np.where(plain, LEAN * lean, -1) + self._random.normal(
            0, 0.1, at.choice.shape
        )
        at.choice[:, :, 0] = LEAN + np.log(IGNORE * len(space.columns) / 3)
        at.switch[:] = self._random.normal(0, 0.3, space.n_slots)
        mean = sample.y.mean(axis=1)
        at.values[:] = mean + 0.1 * (sample.y[:, rows].T - mean)
        for rule, conditions in enumerate(start.conditions):
            chosen = np.isin(self.circuit.options, conditions[conditions != space.anything])
            chosen[:, 0] = ~chosen.any(axis=1)
            firmness = _DECIDED if space.fixed_conditions[rule] else _DECIDED / 2
            at.choice[:, rule], at.switch[rule] = firmness * chosen, firmness
        at.log_weight[: len(start)], at.values[: len(start)] = start.log_weight, start.values

    def _relative_rates(self) -> Array:
        """Each parameter's share of the learning rate: none for what is pinned."""
        space, rates = self._space, np.zeros(self.circuit.size)
        of = self.circuit.unpack(rates)
        of.centre[space.free] = of.log_width[space.free] = TERM_RATE
        of.choice[:, ~space.fixed_conditions] = CHOICE_RATE
        of.switch[~space.fixed_conditions] = SWITCH_RATE
        of.log_weight[~space.fixed_values] = WEIGHT_RATE
        of.values[~space.fixed_values] = VALUE_RATE * self._objective.sample.y.std()
        return rates

    def step(self, number: int, learning_rate: float) -> None:
        space, at, sample = self._space, self._at, self._objective.sample
        if len(sample) > BATCH:
            sample = sample.take(self._random.integers(len(sample), size=BATCH))
        error, _, gradient = self.circuit.gradient(self.vector, sample, self._pressure(number))
        self.loss += (error - self.loss) * 0.2

        centre_limits = space.centre_limits(at.centre)
        self.vector -= learning_rate * self._rates * self._adam.direction(gradient)
        np.clip(at.centre, *centre_limits, out=at.centre)
        np.clip(at.log_width, *space.log_width_limits, out=at.log_width)
        free = ~space.fixed_values
        at.log_weight[free] = np.clip(at.log_weight[free], np.log(LIGHTEST), 0)
        at.values[free] = space.allowed_values(at.values[free])

    def _pressure(self, number: int) -> Pressure:
        ramp = min(max((number / STEPS - FREE_START) / (RAMP_END - FREE_START), 0), 1)
        objective = self._objective
        worth = PRICE * ramp * objective.loss_per_nat(self.loss)
        noise = NOISE * ramp * self._random.logistic(size=self._space.n_slots)
        condition = worth * objective.condition_price
        return Pressure(
            noise, worth * objective.rule_price, condition, INDECISION * ramp * condition
        )

    def switches(self) -> Array:
        return gates(self._at.switch)

    def draft(self) -> Model:
        """The rules whose switches are open, each with its likeliest conditions."""
        space, at = self._space, self._at
        chances = self.circuit.chances(at.choice)
        likeliest = chances[:, :, 1:].argmax(axis=2) + 1
        relevance = 1 - chances[:, :, 0]
        conditions = np.full((space.n_slots, space.length), space.anything)
        for rule, row in enumerate(conditions):
            most = space.length if space.fixed_conditions[rule] else self._objective.max_conditions
            inputs = np.argsort(-relevance[:, rule])[:most]
            inputs = inputs[: max(1, int((relevance[inputs, rule] > 0.5).sum()))]
            row[: len(inputs)] = np.sort(self.circuit.options[inputs, likeliest[inputs, rule]])
        slots = np.arange(space.n_slots)
        centre, log_width = at.centre.copy(), at.log_width.copy()
        model = Model(centre, log_width, conditions, at.log_weight, at.values, slots)
        return model.keeping(self.switches() > SHOWN)


def _far_apart(features: Array, count: int, random: np.random.Generator) -> list[int]:
    """k-means++ seeding: each row is drawn with a chance that grows with its distance."""
    nearest = np.full(features.shape[1], 1e9)
    rows: list[int] = []
    for _ in range(count):
        rows.append(int(random.choice(len(nearest), p=nearest / nearest.sum())))
        distance = np.square(features - features[:, rows[-1], None]).sum(axis=0)
        nearest = np.minimum(nearest, distance + 1e-9)
    return rows

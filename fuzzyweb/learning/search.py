"""The first phase: Adam on the soft circuit, while noise and prices decide every gate."""

import math

import numpy as np

from fuzzyweb.learning.adam import Adam
from fuzzyweb.learning.circuit import Circuit, Pressure, gates
from fuzzyweb.learning.fit import WIDTH_PULL, Fit, Objective
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.space import LIGHTEST
from fuzzyweb.rules.arrays import Array

STEPS = 400
BATCH = 128
WARM_UP = 40  # steps over which the learning rate rises
RAMP = (0.3, 0.85)  # the part of the search over which noise and prices rise from nothing
SHOWN = 0.3
"""A rule whose switch is above this is in the draft, and is kept when the search commits."""

# A high ceiling must not help a small table to fit its noise. Its further slots start closed.
FEWEST_RULES = 12
ROWS_PER_RULE = 40

NOISE = 0.5
PRICE = 0.6  # of a committed rule's: dropping a rule later is easier than finding one
INDECISION = 0.3  # of a condition's price
REPETITION = 0.5  # squared error, charged to a rule that repeats another
NARROWING = 0.6  # terms start narrower than they are pulled to be, so that rules differ
LEAN = 2.0  # the head start, in logits, of the terms that fit a rule's seed row

# Shares of the learning rate. Numbers must settle faster than the choices that depend on them.
TERM_RATE = 1.3
VALUE_RATE = 3.0
WEIGHT_RATE = 0.6
CHOICE_RATE = 0.7
SWITCH_RATE = 3.0
COOLING = 0.7  # how much of the numbers' rates the ramp takes away

_DECIDED = 12.0  # a logit that no noise overturns
_REPRICE_EVERY = 10


class Search:
    """`loss` is a running mean over batches."""

    def __init__(self, objective: Objective, random: np.random.Generator) -> None:
        self._objective, self._random = objective, random
        self._space = space = objective.space
        useful = len(space.book.rules) + max(FEWEST_RULES, len(objective.sample) // ROWS_PER_RULE)
        self.circuit = Circuit(space, min(space.n_slots, useful))
        self._fixed_conditions = space.fixed_conditions[:useful]
        self._fixed_values = space.fixed_values[:useful]
        self.vector = np.zeros(self.circuit.size)
        self._at = self.circuit.unpack(self.vector)
        self._adam = Adam(self.circuit.size)
        self._seed_rules()
        error = self.circuit.outputs(self.vector, objective.sample) - objective.sample.y
        self.loss = float(np.mean(np.square(error)))
        self._home = np.concatenate([space.start_centre, space.start_log_width])
        self._pulls = np.append(objective.centre_pull, [WIDTH_PULL] * space.n_terms)
        self._schedule(0)

    def _seed_rules(self) -> None:
        """Each rule leans towards the terms of one row, and those rows lie far apart."""
        space, at, sample = self._space, self._at, self._objective.sample
        start = space.starting_model()
        fresh = space.free & ~np.isin(np.arange(space.n_terms), Fit(self._objective, start).terms)
        at.centre[:], at.log_width[:] = start.centre, start.log_width + np.log(NARROWING) * fresh
        truth, _ = space.literals(at.centre, at.log_width, sample)
        rows = _far_apart(truth[: space.n_atoms], self.circuit.n_rules, self._random)
        plain = (self.circuit.options < space.n_atoms)[:, None, :]
        lean = truth[:, rows][self.circuit.options].transpose(0, 2, 1)
        at.choice[:] = self._random.normal(np.where(plain, LEAN * lean, -1), 0.1)
        # With many inputs most start ignored, or the product of their factors would vanish.
        at.choice[:, :, 0] = LEAN + np.log(len(space.columns) / 3)
        at.switch[:] = self._random.normal(0, 0.3, self.circuit.n_rules)
        mean = sample.y.mean(axis=1)
        at.values[:] = mean + 0.1 * (sample.y[:, rows].T - mean)
        for rule, conditions in enumerate(start.conditions):
            chosen = np.isin(self.circuit.options, conditions[conditions != space.anything])
            chosen[:, 0] = ~chosen.any(axis=1)
            firmness = _DECIDED if self._fixed_conditions[rule] else _DECIDED / 2
            at.choice[:, rule], at.switch[rule] = firmness * chosen, firmness
        at.log_weight[: len(start)], at.values[: len(start)] = start.log_weight, start.values

    def step(self, number: int, learning_rate: float) -> None:
        space, at, sample = self._space, self._at, self._objective.sample
        if number % _REPRICE_EVERY == 0:
            self._schedule(number)
        if len(sample) > BATCH:
            sample = sample.take(self._random.integers(len(sample), size=BATCH))
        noise = self._random.logistic(0, NOISE * self._ramp, self.circuit.n_rules)
        error, gradient = self.circuit.gradient(self.vector, sample, noise, self._pressure)
        self.loss += (error - self.loss) * 0.2
        terms = slice(len(self._home))
        gradient[terms] += self._nat * self._pulls * (self.vector[terms] - self._home)

        centre_limits = space.centre_limits(at.centre)
        rate = learning_rate * min((number + 1) / WARM_UP, 1)
        self.vector -= rate * self._rates * self._adam.direction(gradient)
        at.centre.clip(*centre_limits, out=at.centre)
        at.log_width.clip(*space.log_width_limits, out=at.log_width)
        free = ~self._fixed_values
        np.copyto(at.log_weight, at.log_weight.clip(math.log(LIGHTEST), 0), where=free)
        np.copyto(at.values, space.allowed_values(at.values), where=free[:, None])

    def _schedule(self, number: int) -> None:
        """Set the prices, and each parameter's share of the learning rate: none if it is pinned."""
        objective, space = self._objective, self._space
        self._ramp = ramp = min(max((number / STEPS - RAMP[0]) / (RAMP[1] - RAMP[0]), 0), 1)
        self._nat = nat = objective.loss_per_nat(self.loss)
        condition = objective.condition_price + objective.crowding_price(2.5 * space.n_slots)
        self._pressure = Pressure(
            rule=ramp * (PRICE * nat * objective.rule_price + REPETITION * self._repetition()),
            condition=ramp * nat * condition,
            indecision=ramp**2 * nat * condition * INDECISION,
        )
        # Adam's steps do not shrink with the gradient, so they are made to shrink with the error.
        calm = min(2 * math.sqrt(self.loss / objective.variance), 1) * (1 - COOLING * ramp)
        self._rates = np.zeros(self.circuit.size)
        of = self.circuit.unpack(self._rates)
        of.centre[space.free] = of.log_width[space.free] = calm * TERM_RATE
        of.log_weight[~self._fixed_values] = calm * WEIGHT_RATE
        of.values[~self._fixed_values] = calm * VALUE_RATE * math.sqrt(objective.variance)
        of.choice[:, ~self._fixed_conditions] = CHOICE_RATE
        # Switches barely move before the ramp, so that a rule has time to find its place.
        of.switch[~self._fixed_conditions] = SWITCH_RATE * min(0.02 + 2 * ramp, 1)

    def _repetition(self) -> Array:
        """For each rule, the chance that its conditions are those of a rule more firmly on."""
        chances, switch = self.circuit.chances(self._at.choice), self._at.switch
        same = (chances @ chances.transpose(0, 2, 1)).prod(axis=0)
        return (same * (switch[:, None] < switch)).max(axis=1)

    def switches(self) -> Array:
        return gates(self._at.switch)

    def draft(self) -> Model:
        """The rules whose switches are open, each with its likeliest conditions."""
        space, at = self._space, self._at
        chances = self.circuit.chances(at.choice)
        likeliest = np.take_along_axis(self.circuit.options, chances[:, :, 1:].argmax(2) + 1, 1).T
        relevance = 1 - chances[:, :, 0].T
        rank = (-relevance).argsort(axis=1).argsort(axis=1)
        most = np.where(self._fixed_conditions, space.length, self._objective.max_conditions)
        stated = (rank == 0) | ((relevance > 0.5) & (rank < most[:, None]))
        padding = np.full((self.circuit.n_rules, space.length), space.anything)
        conditions = np.sort(np.hstack([np.where(stated, likeliest, space.anything), padding]))
        centre, log_width, slots = (
            at.centre.copy(),
            at.log_width.copy(),
            np.arange(self.circuit.n_rules),
        )
        wordings = conditions[:, : space.length]
        model = Model(centre, log_width, wordings, at.log_weight, at.values, slots)
        return model.keeping(self.switches() > SHOWN)


def _far_apart(features: Array, count: int, random: np.random.Generator) -> list[int]:
    """k-means++ seeding: each row is drawn with a chance that grows with its distance."""
    nearest = np.full(features.shape[1], 1e9)
    rows: list[int] = []
    for _ in range(count):
        rows.append(int(random.choice(len(nearest), p=nearest / nearest.sum())))
        distance = np.square(features - features[:, rows[-1], None]).sum(axis=0)
        nearest = np.minimum(nearest, distance + np.float64(1e-9))
    return rows

"""The second phase: every gate is 0 or 1, and single changes are kept if the cost falls."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import count

import numpy as np

from fuzzyweb.learning import moves
from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.tuning import Tangent, tuned

TRIALS = 150
TRIAL_STEPS = 4
LEAST_GAIN = 0.5  # nats that a round must win for there to be another
FAILURES = 2  # in one round, before it gives up growing rules, or swapping them
PROBATION_ROUNDS = 1
"""Rounds in which a new rule that does not pay yet may stay, to see if rewording makes it pay."""


class Reviser:
    """Holds the current fit. A wording that failed in a slot is not proposed there again."""

    def __init__(self, fit: Fit, random: np.random.Generator) -> None:
        self.fit, self._random = fit, random
        self._space = fit.objective.space
        self._tried: defaultdict[int | None, set[moves.Wording]] = defaultdict(set)

    def trials(self) -> Iterator[bool]:
        """Try one change at a time, and say whether it lowered the cost."""
        for number in count():
            before, probation = self.fit.cost, number < PROBATION_ROUNDS
            room = self._space.n_slots - len(self.fit.model)
            yield from _until_failures(self._grow(probation) for _ in range(room))
            yield from map(self.reword, self._random.permutation(self.weakest_first()))
            yield from _until_failures(map(self._swap, self.weakest_first()))
            yield self._drop_input()
            if not probation and self.fit.cost > before - LEAST_GAIN:
                return

    def weakest_first(self) -> list[int]:
        """The slots of the unpinned rules, by the error that the model has without each."""
        slots, y = self.fit.model.slots.tolist(), self.fit.objective.sample.y
        errors = [np.square(y - self.fit.without(rule)[1]).sum() for rule in range(len(slots))]
        return [slots[r] for r in np.argsort(errors) if not self._space.fixed_conditions[slots[r]]]

    def reword(self, slot: int) -> bool:
        rule = self.fit.model.rule_in(slot)
        return self._try(moves.reworded(self._tangent, rule, self._tried[slot]))

    def _grow(self, probation: bool) -> bool:
        credit = 2.5 * self.fit.objective.rule_price if probation else 0
        return self._try(moves.grown(self._tangent, self._tried[None]), credit=credit)

    def _swap(self, slot: int) -> bool:
        """Drop a rule or, if it is missed, put the best other rule in its place."""
        model, rule = self.fit.model, self.fit.model.rule_in(slot)
        smaller = tuned(Fit(self.fit.objective, model.without(rule)), TRIAL_STEPS, self.fit.cost)
        if smaller.cost < self.fit.cost:
            self._adopt(smaller)
            return True
        self._tried[None].add(tuple(model.conditions[rule].tolist()))
        return self._try(moves.grown(Tangent(smaller), self._tried[None]))

    def _drop_input(self) -> bool:
        objective, models = self.fit.objective, moves.with_an_input_less(self.fit)
        best = min(models, key=lambda model: Fit(objective, model).cost, default=None)
        return self._try(best, steps=2 * TRIAL_STEPS)

    def _try(self, model: Model | None, steps: int = TRIAL_STEPS, credit: float = 0) -> bool:
        if model is None:
            return False
        cost = self.fit.cost
        trial = tuned(Fit(self.fit.objective, model), steps, cost + credit)
        if trial.cost < cost + credit:
            self._adopt(trial)
        return trial.cost < cost

    def _adopt(self, fit: Fit) -> None:
        self.fit = fit
        vars(self).pop("_tangent", None)

    @cached_property
    def _tangent(self) -> Tangent:
        return Tangent(self.fit)


def _until_failures(trials: Iterator[bool]) -> Iterator[bool]:
    failures = 0
    for gained in trials:
        yield gained
        failures += not gained
        if failures == FAILURES:
            return

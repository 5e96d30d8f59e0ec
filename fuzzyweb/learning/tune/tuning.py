"""Steps on a model's terms, weights and values, which keep its rules within their limits."""

import numpy as np

from fuzzyweb.learning.constants import TUNE
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.tune.linearisation import Linearisation


def refitted(fit: Fit, limited: bool = True) -> Fit:
    """With a Newton step on the values alone. Terms can mimic values, and so must wait."""
    if len(fit.layout.free) == fit.layout.n_free_shape:
        return fit
    at = Linearisation(fit, values_only=True)
    step, promise = at.step(limited=limited)
    if limited and fit.limits.argues.any():
        return at.taking(step)
    # Far from its least, a log loss is no square, and the whole step can overshoot.
    shorter = (
        at.taking(step / 2**n) for n in range(TUNE.attempts if promise > TUNE.far_gain else 1)
    )
    return next((stepped for stepped in shorter if stepped.cost <= fit.cost), fit)


def tuned(fit: Fit, steps: int, goal: float = np.inf, least_gain: float = TUNE.least_gain) -> Fit:
    """Up to `steps` steps; fewer once they gain little, or too little to get below `goal`.

    Where a step would take a rule past a limit, the terms of its inputs are held from then on.
    """
    damping, held, rows = TUNE.damping, set[int](), fit.problem.evidence
    for remaining in range(steps if len(fit.layout.free) else 0, 0, -1):
        at = Linearisation(fit)
        for _ in range(TUNE.attempts):
            step, promise = at.step(damping, held=held)
            # A step that takes away much of the error wins more than it promises.
            if promise < max(least_gain, min((fit.cost - goal) / remaining, rows / 10)):
                return fit
            free = at.taking(step)
            if free.cost >= fit.cost:
                damping = max(20 * damping, 0.05)
                continue
            trial = refitted(free) if free.limits.argues.any() else free
            if trial.cost < fit.cost and not trial.limits.broken.any():
                break
            rules = (fit.layout.model.rules[place] for place in np.flatnonzero(free.limits.broken))
            held |= {literal.input for rule in rules for literal in rule.literals}
        else:
            return fit
        gain, fit, damping = fit.cost - trial.cost, trial, damping / 4
        if gain < least_gain or fit.cost - (remaining - 1) * gain > goal:
            break
    return fit

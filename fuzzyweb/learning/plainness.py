"""The last step: drop weights and small probabilities that the data does not ask for."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.tuning import tuned

ALLOWANCE = 0.8  # nats, for each rule made plainer
ALLOWANCE_PER_ROW = 0.0002
FAINT_PROBABILITY = 0.05  # of the likeliest class's


def plainer(fit: Fit) -> Fit:
    objective, model = fit.objective, fit.model
    allowance = ALLOWANCE + ALLOWANCE_PER_ROW * len(objective.sample)
    loose = ~objective.space.fixed_values[model.slots]
    if not loose.any():
        return fit

    # Terms can often do what weights do, so all weights go at once if the terms can follow.
    goal = fit.cost + allowance * loose.sum()
    unweighted = Fit(objective, replace(model, log_weight=model.log_weight * ~loose))
    unweighted = tuned(unweighted, 20, goal, hold_weights=True)
    raised = Fit(objective, replace(model, log_weight=model.log_weight - model.log_weight.max()))
    if unweighted.cost < goal:
        fit = unweighted
    elif loose.all() and raised.cost < fit.cost + allowance:
        fit = raised

    for rule in np.flatnonzero(loose):
        trials = (Fit(objective, simpler) for simpler in _simpler(fit, rule))
        fit = next((trial for trial in trials if trial.cost < fit.cost + allowance), fit)
    return fit


def _simpler(fit: Fit, rule: np.intp) -> Iterator[Model]:
    """The rule with a weight of 1, without faint classes, or both: the plainest first."""
    model = fit.model
    log_weight, values = model.log_weight.copy(), model.values.copy()
    log_weight[rule] = 0
    if fit.objective.space.examples.has_classes:
        values[rule] *= values[rule] > FAINT_PROBABILITY * values[rule].max()
        values[rule] /= values[rule].sum()
        yield replace(model, log_weight=log_weight, values=values)
        yield replace(model, values=values)
    yield replace(model, log_weight=log_weight)

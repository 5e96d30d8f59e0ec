"""The last step: drop weights and small probabilities that the data does not ask for."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.model import Indices, Model

ALLOWANCE = 0.6  # nats, for each rule made plainer
ALLOWANCE_PER_ROW = 0.0002
FAINT_PROBABILITY = 0.05


def plainer(fit: Fit) -> Fit:
    model = fit.model
    loose = np.flatnonzero(~fit.objective.space.fixed_values[model.slots])
    allowance = ALLOWANCE + ALLOWANCE_PER_ROW * len(fit.objective.sample)
    for rules in (loose, *loose[np.argsort(-model.log_weight[loose]), None]):
        for simpler in _simpler(fit, rules):
            trial = Fit(fit.objective, simpler)
            if trial.cost < fit.cost + allowance * len(rules):
                fit = trial
                break
    return fit


def _simpler(fit: Fit, rules: Indices) -> Iterator[Model]:
    """The rules with weights of 1, without faint classes, or both: the plainest first."""
    model = fit.model
    log_weight, values = model.log_weight.copy(), model.values.copy()
    log_weight[rules] = 0
    if fit.objective.space.examples.has_classes:
        likely = values[rules] > FAINT_PROBABILITY * values[rules].max(axis=1, keepdims=True)
        values[rules] *= likely / (values[rules] * likely).sum(axis=1, keepdims=True)
        yield replace(model, log_weight=log_weight, values=values)
        yield replace(model, values=values)
    yield replace(model, log_weight=log_weight)

"""Closed-form derivatives against central differences, in float64."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import entr, expit

from fuzzyweb.learning.circuit import STRETCH, Circuit, Pressure
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.fit import Fit, Objective
from fuzzyweb.learning.learner import objective_for
from fuzzyweb.learning.model import Model, Sample
from fuzzyweb.learning.tuning import Tangent
from fuzzyweb.settings import Settings

RULES = 5


@pytest.fixture(params=["one target", "two targets", "three classes"])
def objective(request):
    random = np.random.default_rng(1)
    inputs = pd.DataFrame(random.random((60, 3)), columns=["a", "b", "c"])
    inputs["kind"] = random.choice(["p", "q", "r"], 60)
    targets = {
        "one target": {"y": inputs.a * inputs.b},
        "two targets": {"y": inputs.a * inputs.b, "z": 100 * inputs.c},
        "three classes": {"y": random.choice(["u", "v", "w"], 60)},
    }[request.param]
    classify = request.param == "three classes"
    examples = Examples.from_frames(inputs, pd.DataFrame(targets), classify=classify)
    short = objective_for(examples, Settings(max_rules=RULES), None, random)
    exact = Sample(*(part.astype(float) for part in vars(short.sample).values()))
    return Objective(short.space, exact, short.max_conditions)


def central_differences(function, at, step=1e-6):
    nudges = step * np.eye(len(at))
    return np.array([(function(at + n) - function(at - n)) / (2 * step) for n in nudges])


@pytest.mark.parametrize("charged", [False, True])
def test_the_circuits_gradient(objective, charged):
    random, sample = np.random.default_rng(2), objective.sample
    circuit = Circuit(objective.space, RULES)
    vector = random.normal(0, 0.5, circuit.size)
    circuit.unpack(vector).centre[:] += objective.space.start_centre
    circuit.unpack(vector).switch[:2] = -5, 5  # one gate clipped at each end
    noise = random.normal(0, 0.3, RULES)
    pressure = Pressure(random.random(RULES) * charged, 0.03 * charged, 0.02 * charged)

    def loss(vector):
        at, noisy = circuit.unpack(vector), vector.copy()
        circuit.unpack(noisy).switch[:] += noise
        chances = circuit.chances(at.choice)
        is_open = expit(at.switch - np.log(STRETCH / (1 + STRETCH)))
        conditions = chances[:, :, 1:].sum(axis=(0, 2))
        charges = is_open @ (pressure.rule + pressure.condition * conditions)
        error = np.mean((circuit.outputs(noisy, sample) - sample.y) ** 2)
        return error + charges + pressure.indecision * entr(chances).sum()

    _, gradient = circuit.gradient(vector, sample, noise, pressure)
    expected = central_differences(loss, vector)
    np.testing.assert_allclose(gradient, expected, atol=1e-7)
    assert all(np.abs(part).max() > 1e-5 for part in circuit.unpack(expected))


def test_the_committed_models_gradient(objective):
    random, space = np.random.default_rng(3), objective.space
    negated, nothing = space.n_atoms, space.anything
    wordings = [[0, 4], [2, negated + 4], [1, 9], [negated + 8, negated + 10], [6, nothing]]
    model = Model(
        space.start_centre + random.normal(0, 0.1, space.n_terms),
        space.start_log_width + random.normal(0, 0.2, space.n_terms),
        np.pad(wordings, [(0, 0), (0, 2)], constant_values=nothing),
        -random.random(RULES),
        random.dirichlet(np.ones(len(objective.sample.y)), RULES) - 0.1 * np.arange(RULES)[:, None],
        np.arange(RULES),
    )
    fit = Fit(objective, model)
    shape, values = Tangent(fit).downhill_from(fit.residual[None])

    def slope(field):
        def cost(flat):
            changed = flat.reshape(getattr(model, field).shape)
            return Fit(objective, replace(model, **{field: changed})).cost

        return central_differences(cost, getattr(model, field).ravel())

    by_shape = [slope("centre")[fit.terms], slope("log_width")[fit.terms], slope("log_weight")]
    np.testing.assert_allclose(-shape[0], np.concatenate(by_shape), atol=1e-5)
    np.testing.assert_allclose(-values[0].T.ravel(), slope("values"), atol=1e-5)

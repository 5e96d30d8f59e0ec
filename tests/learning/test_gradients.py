"""Closed-form derivatives against central differences, in float64, for every form and loss."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import entr, expit

from fuzzyweb.learning.commit.moves import distinct
from fuzzyweb.learning.cost.fit import Fit, Layout
from fuzzyweb.learning.problem.conversion import model_of
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.search.circuit import STRETCH, Pressure
from fuzzyweb.learning.search.search import Search
from fuzzyweb.learning.tune.linearisation import Linearisation
from fuzzyweb.settings import Settings

TASKS = [
    *(f"{form} {task}" for form in ("effects", "cases") for task in ("1", "2", "two", "three")),
    "effects log",
]


@pytest.fixture(params=TASKS)
def problem(request):
    form, task = request.param.split()
    random = np.random.default_rng(1)
    inputs = pd.DataFrame(random.random((60, 3)), columns=["a", "b", "c"])
    inputs["kind"] = random.choice(["p", "q", "r"], 60)
    targets = {
        "1": {"y": inputs.a * inputs.b},
        "log": {"y": np.exp(inputs.a * inputs.b)},
        "2": {"y": inputs.a * inputs.b, "z": 100 * inputs.c},
        "two": {"y": random.choice(["u", "v"], 60)},
        "three": {"y": random.choice(["u", "v", "w"], 60)},
    }[task]
    inputs.loc[::7, "c"] = np.nan
    examples = Examples.from_frames(
        inputs, pd.DataFrame(targets), classify=task[0] == "t", weights=1 + random.random(60)
    )
    link = "log" if task == "log" else "identity"
    return Problem(examples, Settings(max_rules=5, form=form, link=link), None)


@pytest.fixture
def search(problem):
    """At a random point, so that no row lies on a knot and no gate is flat."""
    random = np.random.default_rng(2)
    search = Search(problem, model_of(problem), random)
    at = search.circuit.unpack(search.vector)
    at.terms[:] += random.normal(0, 0.01, at.terms.shape)
    at.choice[:] = random.normal(0, 1.5, at.choice.shape)
    at.switch[:] = random.uniform(0, 1.5, at.switch.shape)
    at.values[:-1] += random.normal(0, 0.2, at.values[:-1].shape) * (at.values[:-1] != 0)
    at.log_weight[:-1] = -random.random(5) * problem.form.averages
    return search


def central_differences(function, vector, places, step=1e-6):
    nudges = step * np.eye(len(vector))[places]
    return np.array([function(vector + n) - function(vector - n) for n in nudges]) / (2 * step)


def test_the_circuits_gradient(problem, search):
    circuit, loss = search.circuit, problem.loss
    read = circuit.conditions.read(problem.inputs).astype(float)
    pressure = Pressure(rule=np.linspace(1, 2, 5), condition=0.7, indecision=0.3)

    def nats(vector):
        at = circuit.unpack(vector)
        chances = circuit.chances(at.choice)
        is_open = expit(at.switch + np.log((1 + STRETCH) / STRETCH))
        prices = pressure.rule + pressure.condition * (1 - chances[:, :, 0]).sum(axis=0)
        charges = is_open @ prices + pressure.indecision * entr(chances).sum()
        return loss.nats(loss.error(circuit.scores(vector, read)), problem.evidence) + charges

    precision = loss.precision(loss.error(circuit.scores(search.vector, read)), problem.evidence)
    _, gradient = circuit.gradient(search.vector, read, loss, precision, np.zeros(5), pressure)
    moves = np.ones(circuit.size, bool)
    circuit.unpack(moves).log_weight[-1] = False
    expected = central_differences(nats, search.vector, np.flatnonzero(moves))
    assert np.abs(expected).max() > 0.1
    assert gradient[moves] == pytest.approx(expected, rel=1e-4, abs=1e-5)


@pytest.fixture
def fit(problem, search):
    layout = Layout(problem, distinct(problem, search.draft(search.vector)))
    layout.read = layout.read.astype(float)
    assert layout.n_terms > 0
    assert layout.length > 1
    return Fit(layout, layout.start)


@pytest.mark.parametrize("values_only", [False, True])
def test_the_tuners_jacobian(fit, values_only):
    at = Linearisation(fit, values_only)
    expected = central_differences(lambda v: Fit(fit.layout, v).scores, fit.vector, at.free)
    for output, (places, jacobian) in enumerate(at.blocks):
        dense = np.zeros_like(expected[:, output])
        dense[places] = jacobian
        assert dense == pytest.approx(expected[:, output] * at.reach[:, None], abs=1e-5)


def test_the_gradient_of_the_whole_cost(fit):
    at = Linearisation(fit)
    expected = central_differences(lambda v: Fit(fit.layout, v).cost, fit.vector, at.free)
    assert -at.downhill == pytest.approx(expected * at.reach, rel=1e-4, abs=1e-4)

"""The last phase: Levenberg-Marquardt steps on a model's terms, weights and values."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtrs

from fuzzyweb.learning.fit import Fit, Layout
from fuzzyweb.rules.arrays import Array, Indices

DAMPING = 0.003  # a share of the curvature's diagonal
TRUST = 3.0  # nats that a term's large step is charged, since a curve is straight only nearby
_ATTEMPTS = 3
_HELD = 1e6  # how many times stiffer than the data a parameter at its limit is
_ROUNDING = 2e-5  # of the curvature's diagonal, added to it because its sums are in float32


class Block(NamedTuple):
    """One output's derivatives, (parameters, rows), by the free parameters at `places`."""

    places: Indices
    jacobian: Array


class Linearisation:
    """The cost made quadratic around a fit (Gauss-Newton), over the free parameters.

    Each parameter is measured in large steps of its own, `reach`, so that all are alike in size.
    """

    def __init__(self, fit: Fit) -> None:
        self.fit, layout, problem = fit, fit.layout, fit.problem
        free, n_terms = layout.free, layout.n_terms
        lower, upper, reach = layout.lower.copy(), layout.upper.copy(), np.ones(len(fit.vector))
        lower[:n_terms], upper[:n_terms], reach[:n_terms] = layout.conditions.limits(
            fit.vector[:n_terms]
        )
        self.blocks = list(_blocks(fit, reach[:n_terms]))
        self.derivatives = residual, curvature, coupling = problem.loss.derivatives(fit.scores)
        self.precision = problem.loss.precision(fit.error, problem.evidence)

        self._reach = reach = reach[free]
        self._lower, self._upper = ((end - fit.vector)[free] / reach for end in (lower, upper))
        downhill, hessian = np.zeros(len(free)), np.zeros((len(free), len(free)))
        self.coupled = None if coupling is None else np.zeros((len(free), len(coupling.T)), "f")
        for output, (places, jacobian) in enumerate(self.blocks):
            downhill[places] += jacobian @ residual[output]
            hessian[places[:, None], places] += (jacobian * curvature[output]) @ jacobian.T
            if coupling is not None and self.coupled is not None:
                self.coupled[places] += jacobian * coupling[output]
        rounding = _ROUNDING * hessian.diagonal()
        if self.coupled is not None:
            hessian -= self.coupled @ self.coupled.T
        prior = layout.precision[free] * reach
        self._downhill = self.precision * downhill - prior * (fit.vector - layout.home)[free]
        self._hessian = self.precision * hessian
        gradient, sharpness = layout.conditions.sharpness_derivatives(fit.vector[:n_terms])
        terms = free[: np.searchsorted(free, n_terms)]
        of_terms, steps = slice(len(terms)), reach[: len(terms)]
        self._downhill[of_terms] -= gradient[terms] * steps
        self._hessian[of_terms, of_terms] += sharpness[terms][:, terms] * np.outer(steps, steps)
        self._scale = self._hessian.diagonal() + 1
        at_limit = np.where(self._downhill > 0, self._upper < 1e-4, self._lower > -1e-4)
        self._diagonal = self.precision * rounding + prior * reach + TRUST * (free < n_terms)
        self._diagonal += _HELD * self._scale * at_limit

    @cached_property
    def variances(self) -> Array:
        """(outputs, rows): the curvature by each score alone."""
        _, curvature, coupling = self.derivatives
        return curvature if coupling is None else np.maximum(curvature - np.square(coupling), 0)

    def losses_without(self) -> Array:
        """For each rule, about what the cost would rise by without it, once the rest had moved."""
        fit, layout = self.fit, self.fit.layout
        if fit.problem.form.averages:
            return np.array([fit.without(place).cost for place in range(layout.n_rules)])
        # Wald's statistic: a value's square over its variance.
        variances = np.ones(len(fit.vector))
        variances[layout.free] = np.square(self.whitened(np.eye(len(layout.free)))).sum(axis=0)
        losses = (np.square(fit.values) / layout.unpack(variances)[2]).sum(axis=1)[:-1] / 2
        prices = fit.problem.prices
        lengths = np.array([len(rule.literals) for rule in layout.model.rules])
        return losses - fit.support_prices - (prices.condition + prices.interaction) * lengths

    def _matrix(self, damping: float) -> Array:
        matrix = self._hessian.copy()
        matrix.flat[:: len(matrix) + 1] += self._diagonal + damping * self._scale
        return matrix

    @cached_property
    def _factor(self) -> Array:
        return dpotrf(self._matrix(0), lower=True)[0]

    def whitened(self, vectors: Array, back: bool = False) -> Array:
        """L⁻¹ · vectors, or with `back` L⁻ᵀ · vectors, where the Hessian is L Lᵀ."""
        return dtrtrs(self._factor, vectors, lower=True, trans=back)[0] if len(vectors) else vectors

    @cached_property
    def recoverable(self) -> float:
        """The cost that a Newton step would win."""
        return float(np.square(self.whitened(self._downhill)).sum() / 2)

    @cached_property
    def leftover(self) -> Array:
        """(outputs, rows): the residual that a Newton step would leave."""
        step = self.whitened(self.whitened(self._downhill), back=True).astype(np.float32)
        residual, curvature, coupling = self.derivatives
        leftover = residual - curvature * np.array([step[p] @ by for p, by in self.blocks])
        if coupling is not None and self.coupled is not None:
            leftover += coupling * (step @ self.coupled)
        return leftover

    def stepped(self, damping: float) -> Fit:
        """A parameter that would cross a limit is held there, and the rest are solved for again."""
        fit, layout = self.fit, self.fit.layout
        matrix, downhill = self._matrix(damping), self._downhill.copy()
        rows, slack = self._constraints
        for _ in range(_ATTEMPTS):
            wanted = dposv(matrix, downhill)[1]
            step = wanted.clip(self._lower, self._upper)
            stiffness = _HELD * self._scale * (np.abs(step - wanted) > 1e-3)
            broken = np.flatnonzero(rows @ wanted + slack < -1e-3)
            if not len(broken) and not stiffness.any():
                break
            matrix.flat[:: len(matrix) + 1] += stiffness
            downhill += stiffness * step
            if len(broken):
                stiff = 1e3 * self._scale.max() * rows[broken].T
                matrix += stiff @ rows[broken]
                downhill -= stiff @ slack[broken]
        vector = fit.vector.copy()
        vector[layout.free] += np.nan_to_num(step) * self._reach
        numbers, _, values = layout.unpack(vector)
        numbers[:] = layout.conditions.legal(numbers)
        if fit.problem.form.averages:
            moved = (values != fit.values).any(axis=1)
            values[moved] = fit.problem.loss.allowed(values[moved])
        return Fit(layout, vector)

    @cached_property
    def _constraints(self) -> tuple[Array, Array]:
        """rows @ step + slack must stay at least 0."""
        layout = self.fit.layout
        if (given := layout.conditions.constraints) is None:
            return np.empty((0, len(layout.free))), np.empty(0)
        rows, terms = np.zeros((len(given), len(layout.free))), layout.free < layout.n_terms
        rows[:, terms] = given[:, layout.free[terms]] * self._reach[terms]
        sizes = np.linalg.norm(rows, axis=1)
        return rows / sizes[:, None], given @ self.fit.vector[: layout.n_terms] / sizes


def tuned(fit: Fit, steps: int, goal: float = np.inf, least_gain: float = 0.2) -> Fit:
    """Up to `steps` steps; fewer once they gain little, or too little to get below `goal`."""
    damping = DAMPING
    for remaining in reversed(range(steps if len(fit.layout.free) else 0)):
        linearisation = Linearisation(fit)
        for _ in range(_ATTEMPTS):
            trial = linearisation.stepped(damping)
            if trial.cost < fit.cost:
                break
            damping = max(20 * damping, 0.05)
        else:
            return fit
        gain, fit, damping = fit.cost - trial.cost, trial, damping / 4
        if gain < least_gain or fit.cost - remaining * gain > goal:
            break
    return fit


def _blocks(fit: Fit, reach: Array) -> Iterator[Block]:
    """The chain rule, from each output back through rules, conditions and curves."""
    layout, conditions, truths = fit.layout, fit.layout.conditions, fit.truths
    kind, n_rows = fit.scores.dtype, fit.scores.shape[1]
    others, slopes = _products_of_the_others(fit.factors), conditions.slopes(truths)
    by_distance = -truths.inverse_scale[:, None] * reach
    by_position, by_scale = (
        (part * by_distance).T.astype(kind) for part in (conditions.position, conditions.scale)
    )
    anchor, values = fit.problem.form.anchor(fit.scores), fit.values.astype(kind)
    for output, (rules, mix, curves, terms, weighted, valued, places) in enumerate(_plans(layout)):
        pulls = values[:, output, None] - anchor[output]
        by_strength = pulls[rules] * fit.weights[rules] / fit.total
        by_curve = mix @ (others[rules] * by_strength[:, None]).reshape(-1, n_rows)
        by_curve *= slopes[curves]
        by_terms = by_position[terms][:, curves] @ by_curve
        by_terms += by_scale[terms][:, curves] @ (by_curve * truths.distance[curves])
        by_weights = fit.shares[weighted] * pulls[weighted]
        yield Block(places, np.concatenate([by_terms, by_weights, fit.shares[valued]]))


def _plans(layout: Layout) -> list[tuple[np.ndarray, ...]]:
    """For each output, the rules, curves and parameters that it depends on."""
    if "plans" not in vars(layout):
        conditions, rules = layout.conditions, layout.model.rules
        mix = conditions.mix[:, : conditions.n_curves]
        mix = mix.reshape(layout.n_rules, layout.length, conditions.n_curves)
        numbered = np.full(len(layout.start), -1)
        numbered[layout.free] = np.arange(len(layout.free))
        of_terms, of_weights, of_values = layout.unpack(numbered)
        touches = (conditions.position != 0) | (conditions.scale != 0)
        weighted, plans = np.flatnonzero(of_weights >= 0), []
        for output, of_value in enumerate(of_values.T):
            own = np.flatnonzero([rule.subject in (None, output) for rule in rules])
            own_mix = mix[own].reshape(len(own) * layout.length, conditions.n_curves)
            curves = np.flatnonzero(own_mix.any(axis=0))
            terms = np.flatnonzero(touches[curves].any(axis=0) & conditions.free)
            valued = np.flatnonzero(of_value >= 0)
            places = np.concatenate([of_terms[terms], of_weights[weighted], of_value[valued]])
            plans.append((own, own_mix.T[curves], curves, terms, weighted, valued, places))
        vars(layout)["plans"] = plans
    return vars(layout)["plans"]


def _products_of_the_others(factors: Array) -> Array:
    """For each condition of each rule, the product of the rule's other conditions."""
    products, after = np.ones_like(factors), factors[:, -1]
    for place in range(1, factors.shape[1]):
        np.multiply(products[:, place - 1], factors[:, place - 1], out=products[:, place])
    for place in reversed(range(factors.shape[1] - 1)):
        products[:, place] *= after
        after = after * factors[:, place] if place else after
    return products

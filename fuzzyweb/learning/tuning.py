"""The last phase: Levenberg-Marquardt steps on a model's terms, weights and values."""

from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtrs

from fuzzyweb.learning import jacobian
from fuzzyweb.learning.fit import Fit
from fuzzyweb.rules.arrays import Array

DAMPING = 0.003  # a share of the curvature's diagonal
TRUST = 3.0  # nats that a term's large step is charged, since a curve is straight only nearby
_ATTEMPTS, _SOLVES = 3, 6
_HELD = 1e6  # how many times stiffer than the data a parameter at its limit is
_ROUNDING = 2e-5  # of the curvature's diagonal, added to it because its sums are in float32


class Linearisation:
    """The cost made quadratic around a fit (Gauss-Newton), over the free parameters.

    Each parameter is measured in large steps of its own, `reach`, so that all are alike in size.
    """

    def __init__(self, fit: Fit, values_only: bool = False) -> None:
        self.fit, layout, problem = fit, fit.layout, fit.problem
        self.free = free = layout.free[layout.n_free_shape if values_only else 0 :]
        self._n_terms = n_terms = int(np.searchsorted(free, layout.n_terms))
        vector, numbers, terms = fit.vector[free], fit.vector[: layout.n_terms], free[:n_terms]
        lower, upper, reach = layout.lower[free], layout.upper[free], np.ones(len(free))
        if values_only:
            self.blocks = list(jacobian.by_values(fit))
        else:
            limits = layout.conditions.limits(numbers)
            lower[:n_terms], upper[:n_terms], reach[:n_terms] = (part[terms] for part in limits)
            self.blocks = list(jacobian.by_all(fit, limits.reach))
        self.derivatives = residual, curvature, coupling = problem.loss.derivatives(fit.scores)
        self.precision = problem.loss.precision(fit.error, problem.evidence)

        self.reach = reach
        self._lower, self._upper = (lower - vector) / reach, (upper - vector) / reach
        downhill, hessian = np.zeros(len(free)), np.zeros((len(free), len(free)))
        self.coupled = None if coupling is None else np.zeros((len(free), len(coupling.T)), "f")
        for output, (places, by) in enumerate(self.blocks):
            downhill[places] += by @ residual[output]
            hessian[places[:, None], places] += (by * curvature[output]) @ by.T
            if coupling is not None and self.coupled is not None:
                self.coupled[places] += by * coupling[output]
        rounding = _ROUNDING * hessian.diagonal()
        if self.coupled is not None:
            hessian -= self.coupled @ self.coupled.T
        prior = layout.precision[free] * reach / fit.prior_stretch[len(layout.free) - len(free) :]
        self.downhill = self.precision * downhill - prior * (vector - layout.home[free])
        self._hessian = self.precision * hessian
        self._diagonal = self.precision * rounding + prior * reach
        if n_terms:
            gradient, sharpness = layout.conditions.sharpness_derivatives(numbers)
            steps = reach[:n_terms]
            self.downhill[:n_terms] -= gradient[terms] * steps
            self._hessian[:n_terms, :n_terms] += sharpness[terms][:, terms] * steps * steps[:, None]
            self._diagonal[:n_terms] += TRUST
        self._scale = self._hessian.diagonal() + 1
        at_limit = np.where(self.downhill > 0, self._upper < 1e-4, self._lower > -1e-4)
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
        variances[self.free] = np.square(self.whitened(np.eye(len(self.free)))).sum(axis=0)
        losses = (np.square(fit.values) / layout.unpack(variances).values).sum(axis=1)[:-1] / 2
        prices = fit.problem.prices
        lengths = np.array([len(rule.literals) for rule in layout.model.rules])
        return losses - fit.rule_prices - (prices.condition + prices.interaction) * lengths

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
        return float(np.square(self.whitened(self.downhill)).sum() / 2)

    @cached_property
    def newton_residual(self) -> Array:
        """(outputs, rows): the residual that a Newton step would leave."""
        step = self.whitened(self.whitened(self.downhill), back=True).astype(np.float32)
        residual, curvature, coupling = self.derivatives
        newton_residual = residual - curvature * np.array([step[p] @ by for p, by in self.blocks])
        if coupling is not None and self.coupled is not None:
            newton_residual += coupling * (step @ self.coupled)
        return newton_residual

    def stepped(self, damping: float) -> Fit:
        """A parameter that would cross a limit is held there, and the rest are solved for again."""
        fit, layout = self.fit, self.fit.layout
        matrix, downhill = self._matrix(damping), self.downhill.copy()
        rows, slack = self._constraints
        for _ in range(_SOLVES):
            wanted = dposv(matrix, downhill)[1]
            step = np.minimum(np.maximum(wanted, self._lower), self._upper)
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
        largest = np.abs(step[self._n_terms :]).max(initial=0)
        if largest > fit.problem.loss.longest_step:
            step *= fit.problem.loss.longest_step / largest
        vector = fit.vector.copy()
        vector[self.free] += step * self.reach
        numbers, _, values = layout.unpack(vector)
        numbers[:] = layout.conditions.legal(numbers)
        if fit.problem.form.averages:
            moved = (values != fit.values).any(axis=1)
            values[moved] = fit.problem.loss.allowed(values[moved])
        return Fit(layout, vector, truths=None if self._n_terms else fit.truths)

    @cached_property
    def _constraints(self) -> tuple[Array, Array]:
        """rows @ step + slack must stay at least 0."""
        layout, n_terms = self.fit.layout, self._n_terms
        if (given := layout.conditions.constraints) is None or not n_terms:
            return np.empty((0, len(self.free))), np.empty(0)
        rows = np.zeros((len(given), len(self.free)))
        rows[:, :n_terms] = given[:, self.free[:n_terms]] * self.reach[:n_terms]
        sizes = np.linalg.norm(rows, axis=1)
        return rows / sizes[:, None], given @ self.fit.vector[: layout.n_terms] / sizes


def with_values_refitted(fit: Fit) -> Fit:
    """After a change of wording. Terms can mimic values, so a joint first step would go astray."""
    if len(fit.layout.free) == fit.layout.n_free_shape:
        return fit
    return min(fit, Linearisation(fit, values_only=True).stepped(0), key=lambda fit: fit.cost)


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

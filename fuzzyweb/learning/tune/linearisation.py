"""The cost made quadratic around a fit (Gauss-Newton), and the best step that it allows."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtrs
from scipy.optimize import nnls

from fuzzyweb.learning.cancelling import stop_if_unwanted
from fuzzyweb.learning.constants import TUNE
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.tune import jacobian
from fuzzyweb.rules.arrays import Array

_HELD = 1e6  # how many times stiffer than the data a parameter is that may not move
_NEAR = 0.1  # of a large step
_ROUNDING = 2e-5  # of the curvature's diagonal, added to it because its sums are in float32


class Linearisation:
    """Over the free parameters, each measured in large steps of its own, `reach`."""

    def __init__(self, fit: Fit, values_only: bool = False) -> None:
        stop_if_unwanted()  # all long work comes by here often
        self.fit, layout, problem = fit, fit.layout, fit.problem
        self.free = free = layout.free[layout.n_free_shape if values_only else 0 :]
        self._n_terms = n_terms = int(free.searchsorted(layout.n_terms))
        vector, numbers, terms = fit.vector[free], fit.vector[: layout.n_terms], free[:n_terms]
        lower, upper, reach = layout.lower[free], layout.upper[free], np.ones(len(free))
        if values_only:
            self.blocks = list(jacobian.by_values(fit))
        else:
            bounds = layout.conditions.bounds(numbers)
            lower[:n_terms], upper[:n_terms], reach[:n_terms] = (part[terms] for part in bounds)
            self.blocks = list(jacobian.by_all(fit, bounds.reach))
        self.derivatives = residual, curvature, coupling = problem.loss.derivatives(fit.scores)
        self.precision, self.reach = problem.loss.precision(fit.error, problem.evidence), reach
        self._lower = np.maximum((lower - vector) / reach, -problem.loss.longest_step)
        self._upper = np.minimum((upper - vector) / reach, problem.loss.longest_step)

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
        diagonal = self.precision * rounding + prior * reach
        if n_terms:
            gradient, sharpness = layout.conditions.sharpness_derivatives(numbers)
            steps = reach[:n_terms]
            self.downhill[:n_terms] -= gradient[terms] * steps
            self._hessian[:n_terms, :n_terms] += sharpness[terms][:, terms] * steps * steps[:, None]
            diagonal[:n_terms] += TUNE.trust
        self._scale = self._hessian.diagonal() + 1
        self._hessian.flat[:: len(free) + 1] += diagonal

    @cached_property
    def variances(self) -> Array:
        """(outputs, rows): the curvature by each score alone."""
        _, curvature, coupling = self.derivatives
        return curvature if coupling is None else np.maximum(curvature - np.square(coupling), 0)

    def losses_without(self) -> Array:
        """For each rule, about what the cost would rise by without it, once the rest had moved."""
        fit, layout, prices = self.fit, self.fit.layout, self.fit.problem.prices
        if fit.problem.form.averages:
            return np.array([fit.without(place).cost - fit.cost for place in range(layout.n_rules)])
        # Wald's statistic: a value's square over its variance.
        variances = np.ones(len(fit.vector))
        variances[self.free] = np.square(self.whitened(np.eye(len(self.free)))).sum(axis=0)
        losses = (np.square(fit.values) / layout.unpack(variances).values).sum(axis=1)[:-1] / 2
        literals = (rule.literals for rule in layout.model.rules)
        return losses - [sum(map(prices.of_literal, r)) + prices.of_rule(len(r)) for r in literals]

    @cached_property
    def _factor(self) -> Array:
        """Cholesky's, with whatever presses on a bound or a limit held there."""
        rows, slack = self._constraints
        held = rows[(np.abs(slack) < 1e-4) & (rows @ self.downhill < 0)]
        stiffness = _HELD * np.square(held) @ self._scale
        return dpotrf(self._hessian + held.T * stiffness @ held, lower=True)[0]

    def whitened(self, vectors: Array, back: bool = False) -> Array:
        """L⁻¹ · vectors, or with `back` L⁻ᵀ · vectors, where the Hessian is L Lᵀ."""
        return dtrtrs(self._factor, vectors, lower=True, trans=back)[0] if len(vectors) else vectors

    @cached_property
    def newton_residual(self) -> Array:
        """(outputs, rows): the residual that a Newton step would leave."""
        step = self.whitened(self.whitened(self.downhill), back=True).astype(np.float32)
        residual, curvature, coupling = self.derivatives
        newton_residual = residual - curvature * np.array([step[p] @ by for p, by in self.blocks])
        if coupling is not None and self.coupled is not None:
            newton_residual += coupling * (step @ self.coupled)
        return newton_residual

    def step(
        self, damping: float = 0, limited: bool = True, held: Collection[int] = ()
    ) -> tuple[Array, float]:
        """The best step, and the gain that it promises. The terms of `held` inputs stay put."""
        stiffness = damping * self._scale
        if held:
            inputs = self.fit.layout.conditions.owners[self.free[: self._n_terms]]
            stiffness[: self._n_terms] += _HELD * self._scale.max() * np.isin(inputs, [*held])
        matrix = self._hessian + np.diag(stiffness)
        step = constrained_minimum(
            matrix, self.downhill, *(self._constraints if limited else self._bounds)
        )
        step = np.minimum(np.maximum(step, self._lower), self._upper)
        return step, float(step @ (self.downhill - matrix @ step / 2))

    def taking(self, step: Array) -> Fit:
        fit, layout, vector = self.fit, self.fit.layout, self.fit.vector.copy()
        vector[self.free] += step * self.reach
        numbers, _, values = layout.unpack(vector)
        numbers[:] = layout.conditions.legal(numbers)
        if fit.problem.form.averages:
            moved = (values != fit.values).any(axis=1)
            values[moved] = fit.problem.loss.allowed(values[moved])
        return Fit(layout, vector, like=None if self._n_terms else fit)

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        """rows @ step + slack must stay at least 0."""
        each, slack = np.eye(len(self.free)), np.concatenate([-self._lower, self._upper])
        return np.concatenate([each, -each])[slack < np.inf], slack[slack < np.inf]

    @cached_property
    def _constraints(self) -> tuple[Array, Array]:
        """The bounds, and the limit on the overlap of cases' terms or that on effects' values."""
        fit, layout = self.fit, self.fit.layout
        slack: Array
        if (overlaps := layout.conditions.constraints) is not None:
            places, slack = self.free[: self._n_terms], overlaps @ fit.vector[: layout.n_terms]
            start, given = 0, overlaps[:, places] * self.reach[: self._n_terms]
        else:
            slack, by_rule, by_output = fit.limits.margins()
            rules, outputs = layout.free_values
            start, given = self._n_terms, by_rule[:, rules] * by_output[:, outputs]
        sizes = np.sqrt(np.vecdot(given, given))
        rows, moves = np.zeros((np.count_nonzero(sizes), len(self.free))), sizes > 0
        rows[:, start : start + given.shape[1]] = given[moves] / sizes[moves, None]
        slack = np.append(self._bounds[1], slack[moves] / sizes[moves])
        return np.vstack([self._bounds[0], rows]), slack


def constrained_minimum(matrix: Array, downhill: Array, rows: Array, slack: Array) -> Array:
    """Of a constrained quadratic, by Lawson and Hanson's reduction to non-negative fitting.

    Most constraints are far from binding, so each is taken in only once a step comes near it.
    """
    factor, free, _ = dposv(matrix, downhill, lower=True)
    step, margins, taken = free, rows @ free + slack, np.zeros(len(rows), bool)
    shortfall, target = -margins, np.append(0 * free, 1)
    while (margins[~taken] < -1e-9).any():
        taken |= margins < _NEAR
        whitened = dtrtrs(factor, rows[taken].T, lower=True)[0]
        sizes = np.linalg.norm(whitened, axis=0)
        scale = (shortfall[taken] / sizes).max()
        system = np.vstack([whitened, shortfall[taken] / scale]) / sizes
        miss = system @ nnls(system, target, maxiter=30 * len(rows))[0] - target
        if miss[-1] > -1e-9:  # no step meets them all
            return free
        step = free - scale / miss[-1] * dtrtrs(factor, miss[:-1], lower=True, trans=True)[0]
        margins = rows @ step + slack
    return step

"""Damped Gauss-Newton steps on a committed model's centres, widths, weights and consequents."""

import numpy as np
from scipy.linalg.lapack import dposv

from fuzzyweb.learning.fit import VALUE_PULL, Fit
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.space import LIGHTEST
from fuzzyweb.rules.variables import Array

DAMPING = 3.0


class Tangent:
    """The model made linear around a fit.

    `shape` parameters are the used terms' centres and log widths, then the log weights.
    Consequents are eliminated output by output, so the work grows only linearly with classes.
    """

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        model, space = fit.model, fit.objective.space
        self.precision = fit.objective.evidence / (fit.squared_error + fit.objective.doubt)
        self.shares = fit.votes / fit.total
        self.jacobian = self._jacobian()
        downhill, value_downhill = self.downhill_from(fit.residual[None])
        self.downhill, self.value_downhill = downhill[0], value_downhill[0]

        terms = fit.terms
        self.position = np.concatenate(
            [model.centre[terms], model.log_width[terms], model.log_weight]
        )
        limits = zip(
            space.centre_limits(model.centre),
            space.log_width_limits,
            (np.log(LIGHTEST), 0),
            strict=True,
        )
        pinned = space.fixed_values[model.slots]
        self.lower, self.upper = (
            np.concatenate(
                [centre[terms], width[terms], np.where(pinned, model.log_weight, weight)]
            )
            for centre, width, weight in limits
        )
        self.free = _can_move(self.position, self.downhill, self.lower, self.upper)
        values, value_downhill = model.values.T, self.value_downhill
        if space.examples.has_classes:  # probability can only move from one class to another
            value_downhill -= (value_downhill * (values > 0)).sum(axis=0) / (values > 0).sum(axis=0)
        low, high = (limit[:, None] for limit in space.value_limits)
        self.free_values = _can_move(values, value_downhill, low, high) & ~pinned

        moving = self.jacobian[:, self.free]
        self._shape_curvature = self.precision * (moving @ moving.transpose(0, 2, 1)).sum(
            axis=0, dtype=float
        )
        self._coupling = (
            self.precision * (moving @ self.shares.T).astype(float) * self.free_values[:, None]
        )
        both_free = self.free_values[:, None] & self.free_values[:, :, None]
        self._value_curvature = (
            self.precision * (self.shares @ self.shares.T).astype(float) * both_free
        )

    def _jacobian(self) -> Array:
        """(outputs, shape parameters, rows)"""
        fit, model, space = self.fit, self.fit.model, self.fit.objective.space
        terms, kind = fit.terms, fit.output.dtype
        count = len(terms)
        jacobian = np.empty((len(fit.output), 2 * count + len(model), fit.output.shape[1]), kind)
        by_log_vote = jacobian[:, 2 * count :]
        np.multiply(
            self.shares,
            model.values.T.astype(kind)[:, :, None] - fit.output[:, None],
            out=by_log_vote,
        )
        plain, negated = (
            (model.conditions == literals[:, None, None]).any(axis=2).astype(kind)
            for literals in (terms, terms + space.n_atoms)
        )
        odds = fit.truth[terms] / (fit.truth[terms + space.n_atoms] + 1e-9)
        distance = fit.distance[terms]
        pull = (2 * plain @ by_log_vote - odds * (2 * negated @ by_log_vote)) * distance
        np.multiply(
            pull, np.exp(-model.log_width[terms, None]).astype(kind), out=jacobian[:, :count]
        )
        np.multiply(pull, distance, out=jacobian[:, count : 2 * count])
        return jacobian

    def downhill_from(self, residuals: Array) -> tuple[Array, Array]:
        """Minus the cost's gradient, for each of several (outputs, rows) residuals."""
        fit, by_output = self.fit, residuals.transpose(1, 0, 2)
        shape = (by_output @ self.jacobian.transpose(0, 2, 1)).sum(axis=0, dtype=float)
        values = (by_output @ self.shares.T).transpose(1, 0, 2).astype(float)
        return (
            self.precision * shape - fit.pulls * fit.offsets,
            self.precision * values - VALUE_PULL * fit.value_offsets.T,
        )

    def _solve(self, downhill: Array, value_downhill: Array, damping: float) -> tuple[Array, Array]:
        """Newton's steps for several gradients: (cases, free shape), (cases, outputs, rules)."""
        ridge = (VALUE_PULL + damping) * np.eye(len(self.shares))
        inverse = np.linalg.inv(
            self._value_curvature * (1 + 1e-5 * np.eye(len(self.shares))) + ridge
        )
        carried = self._coupling @ inverse
        curvature = self._shape_curvature - (carried @ self._coupling.transpose(0, 2, 1)).sum(
            axis=0
        )
        curvature.flat[:: len(curvature) + 1] += (
            self.fit.pulls[self.free] + damping + 1e-5 * self._shape_curvature.diagonal()
        )
        by_output = (value_downhill * self.free_values).transpose(1, 2, 0)
        reduced = downhill[:, self.free].T - (carried @ by_output).sum(axis=0)
        step = dposv(curvature, reduced)[1] if len(reduced) else reduced
        value_step = inverse @ by_output - carried.transpose(0, 2, 1) @ step
        return step.T, value_step.transpose(2, 0, 1)

    def recoverable(self, residuals: Array, damping: float) -> Array:
        """The cost that tuning would win back, were each of these the model's residual."""
        downhill, value_downhill = self.downhill_from(residuals)
        step, value_step = self._solve(downhill, value_downhill, damping)
        return (
            (step * downhill[:, self.free]).sum(axis=1)
            + (value_step * value_downhill).sum(axis=(1, 2))
        ) / 2

    def stepped(self, damping: float) -> Model:
        model, space, terms = self.fit.model, self.fit.objective.space, self.fit.terms
        step, value_step = self._solve(self.downhill[None], self.value_downhill[None], damping)
        position = self.position.copy()
        position[self.free] += step[0]
        position = np.clip(position, self.lower, self.upper)
        centre, log_width, count = model.centre.copy(), model.log_width.copy(), len(terms)
        centre[terms], log_width[terms] = position[:count], position[count : 2 * count]
        values = space.allowed_values(model.values + value_step[0].T)
        values = np.where(space.fixed_values[model.slots, None], model.values, values)
        return Model(
            centre, log_width, model.conditions, position[2 * count :], values, model.slots
        )


def tuned(fit: Fit, steps: int, goal: float = np.inf) -> Fit:
    """Up to `steps` steps; fewer once they gain little, or too little to get below `goal`."""
    damping = DAMPING
    for remaining in reversed(range(steps if len(fit.model) else 0)):
        tangent = Tangent(fit)
        for _ in range(3):
            trial = Fit(fit.objective, tangent.stepped(damping))
            if trial.cost < fit.cost:
                break
            damping *= 10
        else:
            return fit
        gain, fit, damping = fit.cost - trial.cost, trial, damping / 3
        if gain < 0.1 or fit.cost - remaining * gain > goal:
            break
    return fit


def _can_move(position: Array, downhill: Array, lower: Array, upper: Array) -> np.ndarray:
    return np.where(downhill > 0, position < upper - 1e-3, position > lower + 1e-3)

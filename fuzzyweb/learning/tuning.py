"""Damped Gauss-Newton steps on a committed model's centres, widths, weights and consequents."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from fuzzyweb.learning.fit import VALUE_PULL, Fit
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.space import LIGHTEST
from fuzzyweb.rules.arrays import Array

DAMPING = 3.0
_SOLVES = 3
_HELD = 1e12  # the stiffness of a parameter that may not move
_ROUNDING = 1e-5  # of the curvature's diagonal, added to it because its sums are in float32


class Pair(NamedTuple):
    """Something for each parameter.

    `shape` ends in the used terms' centres, their log widths, then the rules' log weights.
    `values` ends in (outputs, rules).
    """

    shape: Array
    values: Array


class Tangent:
    """The model made linear around a fit.

    Consequents are eliminated output by output, so the work grows only linearly with classes.
    """

    def __init__(self, fit: Fit, hold_weights: bool = False) -> None:
        self.fit = fit
        self.precision = fit.objective.evidence / (fit.squared_error + fit.objective.doubt)
        self._shares = shares = fit.votes / fit.total
        self._jacobian = jacobian = _jacobian(fit, shares)
        products = (jacobian @ jacobian.transpose(0, 2, 1)).sum(axis=0, dtype=float)
        self._curvature = Pair(
            self.precision * products, self.precision * (shares @ shares.T).astype(float)
        )
        self._coupling = self.precision * (jacobian @ shares.T).astype(float)
        self._downhill = self.downhill_from(fit.residual[None])

        self._position, self._lower, self._upper = _position_and_limits(fit, hold_weights)
        shape, values = self._downhill.shape[0], self._downhill.values[0]
        if fit.objective.space.examples.has_classes:
            # Probability can only move from one class to another.
            likely = self._position.values > 0
            values -= (values * likely).sum(axis=0) / likely.sum(axis=0)
        sides = zip((shape, values), self._position, self._lower, self._upper, strict=True)
        self._stiffness = Pair(*[_HELD * _is_blocked(*side) for side in sides])

    def downhill_from(self, residuals: Array) -> Pair:
        """Minus the cost's gradient, for each of several (outputs, rows) residuals."""
        fit, by_output = self.fit, residuals.transpose(1, 0, 2)
        shape = (by_output @ self._jacobian.transpose(0, 2, 1)).sum(axis=0, dtype=float)
        values = (by_output @ self._shares.T).transpose(1, 0, 2).astype(float)
        return Pair(
            self.precision * shape - fit.pulls * fit.offsets,
            self.precision * values - VALUE_PULL * fit.value_offsets.T,
        )

    def _solve(self, downhill: Pair, stiffness: Pair, damping: float) -> Pair:
        """Newton's step for each of several gradients."""
        of_shape, of_values = self._curvature
        ridge = stiffness.values + VALUE_PULL + damping + _ROUNDING * of_values.diagonal()
        inverse = np.linalg.inv(of_values + ridge[:, None] * np.eye(len(of_values)))
        carried = self._coupling @ inverse
        curvature = of_shape - (carried @ self._coupling.transpose(0, 2, 1)).sum(axis=0)
        curvature.flat[:: len(curvature) + 1] += (
            stiffness.shape + self.fit.pulls + damping + _ROUNDING * of_shape.diagonal()
        )
        by_output = downhill.values.transpose(1, 2, 0)
        reduced = downhill.shape.T - (carried @ by_output).sum(axis=0)
        step = dposv(curvature, reduced)[1] if len(reduced) else reduced
        value_step = inverse @ by_output - carried.transpose(0, 2, 1) @ step
        return Pair(step.T, value_step.transpose(2, 0, 1))

    def recoverable(self, residuals: Array, damping: float) -> Array:
        """The cost that tuning would win back, were each of these the model's residual."""
        downhill = self.downhill_from(residuals)
        step = self._solve(downhill, self._stiffness, damping)
        by_values = (step.values * downhill.values).sum(axis=(1, 2))
        return ((step.shape * downhill.shape).sum(axis=1) + by_values) / 2

    def stepped(self, damping: float) -> Model:
        """A parameter that would cross its limit stops there, and the rest are solved for again."""
        downhill, stiffness = list(self._downhill), list(self._stiffness)
        for _ in range(_SOLVES):
            steps = self._solve(Pair(*downhill), Pair(*stiffness), damping)
            reached, crossed = [], False
            for side, start in enumerate(self._position):
                wanted = start + steps[side][0]
                reached.append(wanted.clip(self._lower[side], self._upper[side]))
                stop = _HELD * (np.abs(reached[side] - wanted) > 1e-3)
                stiffness[side] = stiffness[side] + stop
                downhill[side] = downhill[side] + stop * (reached[side] - start)
                crossed |= bool(stop.any())
            if not crossed:
                break
        return _model_at(self.fit, Pair(*reached))


def tuned(fit: Fit, steps: int, goal: float = np.inf, hold_weights: bool = False) -> Fit:
    """Up to `steps` steps; fewer once they gain little, or too little to get below `goal`."""
    damping = DAMPING
    for remaining in reversed(range(steps if len(fit.model) else 0)):
        tangent = Tangent(fit, hold_weights)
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


def _jacobian(fit: Fit, shares: Array) -> Array:
    """(outputs, shape parameters, rows)"""
    model, space, terms, kind = fit.model, fit.objective.space, fit.terms, fit.output.dtype
    count = len(terms)
    jacobian = np.empty((len(fit.output), 2 * count + len(model), fit.output.shape[1]), kind)
    by_centre, by_log_width = jacobian[:, :count], jacobian[:, count : 2 * count]
    by_log_vote = jacobian[:, 2 * count :]
    values = model.values.T.astype(kind)[:, :, None]
    np.multiply(shares, values - fit.output[:, None], out=by_log_vote)
    plain, negated = (
        2 * (model.conditions == literals[:, None, None]).any(axis=2).astype(kind)
        for literals in (terms, terms + space.n_atoms)
    )
    odds = fit.truth[terms] / (fit.truth[terms + space.n_atoms] + 1e-9)
    distance = fit.distance[terms]
    pull = (plain @ by_log_vote - odds * (negated @ by_log_vote)) * distance
    np.multiply(pull, np.exp(-model.log_width[terms, None]).astype(kind), out=by_centre)
    np.multiply(pull, distance, out=by_log_width)
    return jacobian


def _position_and_limits(fit: Fit, hold_weights: bool) -> list[Pair]:
    """Where the parameters are, how low they may go, and how high."""
    model, space, terms = fit.model, fit.objective.space, fit.terms
    pinned, values = space.fixed_values[model.slots], model.values.T
    weights = [np.where(pinned | hold_weights, model.log_weight, w) for w in (np.log(LIGHTEST), 0)]
    rows = zip(
        (model.centre, *space.centre_limits(model.centre)),
        (model.log_width, *space.log_width_limits),
        (model.log_weight, *weights),
        (values, *(np.where(pinned, values, limit[:, None]) for limit in space.value_limits)),
        strict=True,
    )
    return [
        Pair(np.concatenate([centre[terms], log_width[terms], log_weight]), values)
        for centre, log_width, log_weight, values in rows
    ]


def _model_at(fit: Fit, position: Pair) -> Model:
    model, space, count = fit.model, fit.objective.space, len(fit.terms)
    centre, log_width = model.centre.copy(), model.log_width.copy()
    centre[fit.terms], log_width[fit.terms] = position.shape[: 2 * count].reshape(2, count)
    pinned = space.fixed_values[model.slots, None]
    values = np.where(pinned, model.values, space.allowed_values(position.values.T))
    log_weight = position.shape[2 * count :]
    return Model(centre, log_width, model.conditions, log_weight, values, model.slots)


def _is_blocked(downhill: Array, position: Array, lower: Array, upper: Array) -> np.ndarray:
    return np.where(downhill > 0, position > upper - 1e-3, position < lower + 1e-3)

"""Regressions whose 95% intervals allow for weights, clusters, uneven errors and few rows.

`columns` is (coefficients, rows), and must have full rank. Weights are above zero, and only their
ratios matter. Rows that share one of `clusters` are not independent.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, stdtrit

from fuzzyweb.rules.arrays import Array, Indices

_UPPER_TAIL = 0.975
_SURE = 50.0  # a log factor beyond this is as good as infinite
_RIDGE = 1e-3  # keeps a log factor finite for rows of one class, and sets it no limit
_NO_ERRORS = 0.1  # of the errors that the probabilities lead one to expect


class Estimate(NamedTuple):
    value: float
    low: float = -math.inf
    high: float = math.inf


def least_squares(
    columns: Array, outcomes: Array, weights: Array, clusters: Indices | None
) -> list[Estimate]:
    """Student's interval, with a variance that is measured cluster by cluster (CR2)."""
    roots = np.sqrt(weights)
    sandwich = _Sandwich(columns * roots, np.zeros(len(columns)))
    values = sandwich.influences @ (outcomes * roots)
    residuals = (outcomes - values @ columns) * roots
    rounding = 1e-9 * float(np.abs(outcomes).max())  # or exact rows would confirm an effect of 0
    estimates = []
    for value, influence in zip(values.tolist(), sandwich.influences, strict=True):
        freedom = _degrees_of_freedom(np.square(influence) * weights, clusters)
        # Fewer if a few errors make most of the variance. Normal ones count a third in this way.
        squares = np.square(_sums(influence * residuals, clusters)) + 1e-300
        quantile = _t_quantile(min(freedom, 3 * (_degrees_of_freedom(squares, None) + 1)))
        margin = quantile * math.sqrt(sandwich.variance(influence, residuals, clusters)) + rounding
        estimates.append(Estimate(value, value - margin, value + margin))
    return estimates


def log_working_values(columns: Array, ratios: Array, weights: Array) -> Array:
    """Outcomes on which least squares fits the log of the ratios' mean: a gamma regression.

    Their own logs would give the geometric mean, which is not what rules predict.
    """
    solver = np.linalg.solve(columns * weights @ columns.T, columns * weights)
    logs = solver @ np.log(ratios) @ columns
    for _ in range(100):
        step = solver @ (ratios * np.exp(-logs) - 1) @ columns
        logs += step / max(longest := np.abs(step).max(), 1)
        if longest < 1e-9:
            break
    return logs + ratios * np.exp(-logs) - 1


class Logistic:
    """A logistic regression, with intervals from the profile of its likelihood.

    Those are open on one side for rows of one class, where a standard error means nothing. While
    one coefficient is measured, the others are loosely held near their `stated` values: they may
    vanish or double at little cost, but cannot grow without end to explain a few rows away.
    """

    def __init__(
        self,
        columns: Array,
        offset: Array | float,
        outcomes: Array,
        weights: Array,
        clusters: Indices | None,
        stated: Array,
    ) -> None:
        self._columns, self._offset, self._outcomes = columns, offset, outcomes
        self._weights, self._clusters, self._stated = weights / weights.mean(), clusters, stated
        self._centres, self._penalties = stated, 1 / np.maximum(np.square(stated), 4)
        self._best = self._fitted(min(stated, np.zeros(len(stated)), key=self._cost))[0]

    def estimate(self, place: int) -> Estimate:
        own = np.arange(len(self._stated)) == place
        self._centres = np.where(own, 0, self._stated)
        self._penalties = np.where(own, _RIDGE, 1 / np.maximum(np.square(self._stated), 4))
        best, least, _ = self._fitted(self._best)
        p = self._probabilities(best)
        variances = np.maximum(p * (1 - p), 1e-12)
        sandwich = _Sandwich(self._columns * np.sqrt(self._weights * variances), self._penalties)
        z = self._critical_value(sandwich, place, self._outcomes - p, np.sqrt(variances))
        path = sandwich.covariance[place] / math.sqrt(sandwich.covariance[place, place])
        low, high = (
            self._profile_limit(place, best, least, side * z * path, z) for side in (-1, 1)
        )
        return Estimate(float(best[place]), low, high)

    def _critical_value(
        self, sandwich: "_Sandwich", place: int, misses: Array, deviations: Array
    ) -> float:
        """1.96 for independent rows of one weight, and more by their design effect."""
        influence, roots = sandwich.influences[place], np.sqrt(self._weights)
        parts = np.square(influence * roots)
        weighting = parts.sum() / np.square(influence).sum()
        if (clusters := self._clusters) is None:
            return _t_quantile(math.inf) * math.sqrt(weighting)
        # A rule's few clusters may agree by chance, so all rows say how alike clusters are too.
        correlation = _pairs(misses, clusters) / max(_pairs(deviations, clusters), 1e-300)
        residuals = misses / deviations * roots
        if np.square(influence * residuals).sum() < _NO_ERRORS * parts.sum():
            correlation = 1  # nothing shows how alike a cluster's rows are, so it counts as one row
        pooled = 1 + np.clip(correlation, 0, 1) * _pairs(influence * roots, clusters) / parts.sum()
        together, apart = (sandwich.variance(influence, residuals, by) for by in (clusters, None))
        # Only for rows that share a cluster is the variance a guess from few numbers.
        shared = parts[np.bincount(clusters)[clusters] > 1].sum() / parts.sum()
        quantile = _t_quantile(_degrees_of_freedom(parts, clusters) / max(shared**2, 1e-9))
        return quantile * math.sqrt(weighting * max(together / max(apart, 1e-300), pooled, 1))

    def _profile_limit(self, place: int, best: Array, least: float, step: Array, z: float) -> float:
        """Go along `step` until, with the others fitted again, the cost is up by z² / 2."""
        side = math.copysign(1, step[place])
        trial = best + step / max(abs(step[place]) / 2, 1)
        for _ in range(40):
            trial, cost, gradient = self._fitted(trial, held=place)
            risen = math.sqrt(2 * max(cost - least, 1e-12))
            move = (z - risen) * risen / max(side * gradient[place], 1e-12)
            gone = side * (trial[place] - best[place])
            trial[place] += side * np.clip(move, -gone / 2, gone + 2)
            if abs(z - risen) < 0.02 * z:
                return float(trial[place])
            if side * trial[place] > _SURE and risen < z:
                break
        return side * math.inf

    def _fitted(self, start: Array, held: int | None = None) -> tuple[Array, float, Array]:
        """The best coefficients, by damped Newton steps, with their cost and its gradient."""
        free = np.flatnonzero(np.arange(len(start)) != held)
        values, cost = start.copy(), self._cost(start)
        for _ in range(100):
            p = self._probabilities(values)
            gradient = self._columns @ (self._weights * (p - self._outcomes))
            gradient += self._penalties * (values - self._centres)
            hessian = self._columns * (self._weights * p * (1 - p)) @ self._columns.T
            hessian += np.diag(self._penalties)
            step = np.zeros(len(values))
            step[free] = -np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
            if -step @ gradient < 1e-4:
                break
            step /= max(np.abs(step).max() / 8, 1)
            while (lower := self._cost(values + step)) > cost:
                step /= 2
            values, cost = values + step, lower
        return values, cost, gradient

    def _probabilities(self, values: Array) -> Array:
        return np.asarray(expit(values @ self._columns + self._offset))

    def _cost(self, values: Array) -> float:
        log_odds = values @ self._columns + self._offset
        losses = np.logaddexp(0, log_odds) - self._outcomes * log_odds
        return float(
            self._weights @ losses + self._penalties @ np.square(values - self._centres) / 2
        )


class _Sandwich:
    """The sandwich estimator of variance. `columns` are times the roots of the weights."""

    def __init__(self, columns: Array, ridge: Array) -> None:
        unmixing = np.linalg.inv(np.linalg.cholesky(columns @ columns.T + np.diag(ridge)))
        self._basis = unmixing @ columns
        self.covariance, self.influences = unmixing.T @ unmixing, unmixing.T @ self._basis
        self._leverages = np.square(self._basis).sum(axis=0)

    def variance(self, influence: Array, residuals: Array, clusters: Indices | None) -> float:
        """A fit hides a share of each cluster's error, its leverage, which is put back."""
        leverages = self._leverages
        if clusters is not None:
            hidden = sum(np.square(_sums(influence * line, clusters)) for line in self._basis)
            leverages = hidden / np.maximum(_sums(np.square(influence), clusters), 1e-300)
        errors = _sums(influence * residuals, clusters)
        return float((np.square(errors) / np.maximum(1 - leverages, 1e-9)).sum())


def _sums(values: Array, clusters: Indices | None) -> Array:
    return values if clusters is None else np.bincount(clusters, values).astype(float)


def _pairs(values: Array, clusters: Indices) -> float:
    """The sum of the products of different rows of one cluster."""
    return float(np.square(_sums(values, clusters)).sum() - np.square(values).sum())


def _degrees_of_freedom(parts: Array, clusters: Indices | None) -> float:
    """Satterthwaite's, for a variance made of these parts: the effective clusters, less one."""
    sums = _sums(parts / parts.sum(), clusters)
    return max(float(1 / np.square(sums).sum()) - 1, 0.5)


def _t_quantile(freedom: float) -> float:
    return float(stdtrit(min(freedom, 1e9), _UPPER_TAIL))

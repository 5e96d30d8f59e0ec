"""95% intervals from the jackknife: how a score moves as each cluster of rows is left out."""

from typing import TypeAlias

import numpy as np
from scipy.special import stdtrit

from fuzzyweb.rules.arrays import Array, Indices

Interval: TypeAlias = tuple[float, float]

_UPPER_TAIL = 0.975
_LEAST_FREEDOM = 3  # with fewer, one large error would widen an interval by many decades
_LARGEST_LOG = 10


class Jackknife:
    """Weights must be above zero. Without `clusters`, each row is one."""

    def __init__(self, weights: Array, clusters: Indices | None) -> None:
        given = np.arange(len(weights)) if clusters is None else clusters
        names, self._clusters = np.unique(given, return_inverse=True)
        self._weights, self.n_clusters = weights, len(names)

    def accuracy_interval(self, accuracy: float, errors: Array) -> Interval:
        """Wilson's interval, for the number of independent rows that would vary as much."""
        variance = _variance(self._sums(errors) / self._totals())
        if 0 < accuracy < 1 and variance > 0:
            n_rows = min(_effective_count(self._weights), accuracy * (1 - accuracy) / variance)
        else:  # with no variation to measure, a cluster counts as one row
            n_rows = _effective_count(np.bincount(self._clusters, self._weights))
        prior = stdtrit(self.n_clusters - 1, _UPPER_TAIL) ** 2 / n_rows
        centre = (accuracy + prior / 2) / (1 + prior)
        margin = np.sqrt(max(0, prior * accuracy * (1 - accuracy)) + prior**2 / 4) / (1 + prior)
        low, high = np.clip([centre - margin, centre + margin], [0, accuracy], [accuracy, 1])
        return float(low), float(high)

    def r2_interval(self, r2: float, squared_errors: Array, deviations: Array) -> Interval | None:
        """Student's interval on log(1 - R²), with Satterthwaite's degrees of freedom.

        Those are few when a few rows make most of the variance, as large errors do.
        """
        if r2 == 1:
            return r2, r2
        squares, sums = self._sums(np.square(deviations)), self._sums(deviations)
        variation, unexplained = squares - sums**2 / self._totals(), self._sums(squared_errors)
        if (variation <= 1e-12 * squares.max(axis=0)).any():
            return None  # one cluster holds all of the variation
        ratios = (unexplained / variation).mean(axis=1) / (1 - r2)
        if not np.ptp(ratios):
            return r2, r2
        freedom = max(_effective_count(np.square(ratios - ratios.mean())), _LEAST_FREEDOM)
        quantile = stdtrit(min(freedom, self.n_clusters - 1), _UPPER_TAIL)
        factor = np.exp(min(quantile * np.sqrt(_variance(ratios)), _LARGEST_LOG))
        return float(1 - (1 - r2) * factor), float(1 - (1 - r2) / factor)

    def _sums(self, values: Array) -> Array:
        """(clusters, columns): the weighted sums without each cluster."""
        sums = np.column_stack([np.bincount(self._clusters, self._weights * v) for v in values.T])
        return sums.sum(axis=0) - sums

    def _totals(self) -> Array:
        return self._sums(np.ones((len(self._weights), 1)))


def _variance(estimates: Array) -> float:
    return float((len(estimates) - 1) * estimates.var())


def _effective_count(weights: np.ndarray) -> float:
    """Kish's: how many equal weights would give as steady a mean."""
    return float(weights.sum() ** 2 / np.square(weights).sum())

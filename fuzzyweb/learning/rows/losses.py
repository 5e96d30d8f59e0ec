"""Losses. Each has its value, gradient and curvature, and says what its value is worth in nats.

They take scores of the shape (outputs, rows). Two classes need only one output: the second's.
"""

import math
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.constants import PRICE, PRIOR
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.links import LINKS, LinkName
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.variables import ClassTarget, Target


class Derivatives(NamedTuple):
    """Minus the gradient by the scores, and the curvature diag(curvature) - coupling·couplingᵀ."""

    residual: Array
    curvature: Array
    coupling: Array | None = None


class Loss:
    """Set up from the training targets, which fix its units. `on` gives it rows to measure."""

    y: np.ndarray
    weights: Array
    limits: tuple[Array | float, Array | float] = (-np.inf, np.inf)  # of a case's values
    value_precision: float  # of the normal prior on a rule's values: a ridge penalty
    step = 1.0  # a large change in a value
    longest_step = 4.0  # where the loss is not a square, a Newton step can overshoot by far
    nats_per_row = 1.0  # about how many a row has to give, which sets what is a small gain
    has_subjects = False  # whether each rule speaks for one output
    dimensions = 1.0  # how many independent outputs there are

    def __init__(self, link: LinkName, mean: Array) -> None:
        self.link = LINKS[link]
        self.null = self.scaled(self.link.score_of(mean), is_level=True)

    def on(self, values: Array, weights: Array | None = None) -> Self:
        other = copy(self)
        other.y = self._targets(values)
        other.weights = np.ones(len(values), np.float32) if weights is None else weights
        return other

    def take(self, rows: Indices) -> Self:
        other = copy(self)
        other.y, other.weights = self.y[..., rows], self.weights[rows]
        return other

    @property
    def null_scores(self) -> Array:
        """Those of a model with no rules."""
        return np.repeat(self.null[:, None], len(self.weights), axis=1).astype(np.float32)

    def mean(self, error: float) -> float:
        total = float(self.weights.sum())
        return error / total if total else math.nan

    def scores_of(self, outputs: Array) -> Array:
        """The scores behind (rows, outputs) predictions."""
        stated = np.maximum(outputs, 1e-300) if self.link.multiplies else outputs
        return self.scaled(self.link.score_of(stated), is_level=True).T

    def scaled(self, values: Array, is_level: bool) -> Array:
        """A book's values in training's units. A level is a score, and not a change in one."""
        return values

    def unscaled(self, values: Array, is_level: bool) -> Array:
        return values

    def allowed(self, values: Array) -> Array:
        """The nearest values that a case may state."""
        return np.clip(values, *self.limits)

    def nats(self, error: float, evidence: float) -> float:
        """Minus the log likelihood. `evidence` is the number of rows that the error is from."""
        return error

    def precision(self, error: float, evidence: float) -> float:
        """What turns `derivatives` into those of `nats`."""
        return 1.0

    def _targets(self, values: Array) -> np.ndarray:
        raise NotImplementedError

    def error(self, scores: Array) -> float:
        raise NotImplementedError

    def derivatives(self, scores: Array) -> Derivatives:
        raise NotImplementedError


class _WithUnknownNoise(Loss):
    """nats = rows / 2 · log(error + noise floor), as in the Bayesian information criterion."""

    floor: float

    def nats(self, error: float, evidence: float) -> float:
        return evidence * self.dimensions / 2 * math.log(error + evidence * self.floor)

    def precision(self, error: float, evidence: float) -> float:
        return evidence * self.dimensions / (error + evidence * self.floor) / len(self.null)


class SquaredError(_WithUnknownNoise):
    """(y - score)², with each target in units of its standard deviation."""

    value_precision = PRIOR.amount
    floor = PRICE.noise_floor
    longest_step = math.inf

    def __init__(self, values: Array, weights: Array) -> None:
        self._centre = np.average(values, axis=0, weights=weights)
        extent = np.where(np.ptp(values, axis=0) > 0, np.ptp(values, axis=0), 1)
        centred = (values - self._centre) / extent
        covariance = (centred.T * weights) @ centred / weights.sum() + 1e-30 * np.eye(len(extent))
        deviation = np.sqrt(covariance.diagonal())
        self.spread = extent * np.where(deviation > 1e-12, deviation, 1)
        correlation = covariance / np.outer(deviation, deviation)
        self.dimensions = len(extent) ** 2 / np.square(correlation).sum()
        self.limits = self.scaled(values.min(axis=0), True), self.scaled(values.max(axis=0), True)
        super().__init__("identity", self._centre)

    def scaled(self, values: Array, is_level: bool) -> Array:
        return (values - is_level * self._centre) / self.spread

    def unscaled(self, values: Array, is_level: bool) -> Array:
        return values * self.spread + is_level * self._centre

    def _targets(self, values: Array) -> np.ndarray:
        return np.ascontiguousarray(self.scaled(values, True).T.clip(-1e9, 1e9), np.float32)

    def error(self, scores: Array) -> float:
        return float((np.square(self.y - scores) @ self.weights).sum()) / len(scores)

    def derivatives(self, scores: Array) -> Derivatives:
        curvature = self.weights[None].repeat(len(scores), axis=0)
        return Derivatives((self.y - scores) * self.weights, curvature)


class BrierScore(SquaredError):
    """Squared error on probabilities, for cases that state them."""

    def __init__(self, shares: Array) -> None:
        self._n_classes = count = len(shares)
        variance = float(shares @ (1 - shares))
        self.dimensions = variance**2 / np.square(np.diag(shares) - np.outer(shares, shares)).sum()
        self.floor = PRICE.class_noise_floor * min(variance, 0.5) * self.dimensions / count
        self.limits, self.step = (0.0, 1.0), math.sqrt(variance / count)
        Loss.__init__(self, "identity", shares)

    def scaled(self, values: Array, is_level: bool) -> Array:
        return values[..., 1:] if self._n_classes == 2 else values

    def unscaled(self, values: Array, is_level: bool) -> Array:
        return np.concatenate([1 - values, values], axis=-1) if self._n_classes == 2 else values

    def allowed(self, values: Array) -> Array:
        if self._n_classes == 2:
            return values.clip(0, 1)
        descending = -np.sort(-values, axis=-1)
        excess = (descending.cumsum(axis=-1) - 1) / np.arange(1, self._n_classes + 1)
        return np.maximum(values - excess.max(axis=-1, keepdims=True), 0)

    def _targets(self, values: Array) -> np.ndarray:
        return super()._targets((values == np.arange(self._n_classes)).astype(np.float32))


class GammaDeviance(_WithUnknownNoise):
    """2 (r - 1 - log r), with r = y / exp(score): a relative error that is least at the mean."""

    def __init__(self, values: Array, weights: Array) -> None:
        logs = SquaredError(np.log(values), weights)
        variance = float(np.square(logs.spread).mean())
        self.dimensions, self.floor = logs.dimensions, logs.floor * variance
        self.value_precision = logs.value_precision / variance
        self.step = math.sqrt(variance)
        self._centre = np.log(np.average(values, axis=0, weights=weights))
        super().__init__("log", np.exp(self._centre))

    def scaled(self, values: Array, is_level: bool) -> Array:
        return values - is_level * self._centre

    def unscaled(self, values: Array, is_level: bool) -> Array:
        return values + is_level * self._centre

    def _targets(self, values: Array) -> np.ndarray:
        logs = self.scaled(np.log(np.maximum(values, 1e-300)), True)
        return np.ascontiguousarray(logs.T, np.float32)

    def error(self, scores: Array) -> float:
        logs = np.minimum(self.y - scores, 40)
        return 2 * float((np.expm1(logs) - logs).mean(axis=0) @ self.weights)

    def derivatives(self, scores: Array) -> Derivatives:
        excess = np.expm1(np.minimum(self.y - scores, 20))
        return Derivatives(excess * self.weights, (1 + np.maximum(excess, 0)) * self.weights)


class LogisticLoss(Loss):
    """Log loss for two classes. The score is the log odds of the second."""

    value_precision = PRIOR.two_classes
    step = 2.0

    def __init__(self, shares: Array) -> None:
        self.nats_per_row = _nats_per_row(shares)
        super().__init__("softmax", shares)

    def scaled(self, values: Array, is_level: bool) -> Array:
        return values[..., 1:] - values[..., :1]

    def unscaled(self, values: Array, is_level: bool) -> Array:
        return np.concatenate([0 * values, values], axis=-1)

    def _targets(self, values: Array) -> np.ndarray:
        return (values.T == 1).astype(np.float32)

    def error(self, scores: Array) -> float:
        wrong = scores * (1 - 2 * self.y)
        return float((np.log1p(np.exp(-np.abs(wrong))) + np.maximum(wrong, 0))[0] @ self.weights)

    def derivatives(self, scores: Array) -> Derivatives:
        p = expit(scores.clip(-15, 15))
        return Derivatives((self.y - p) * self.weights, p * (1 - p) * self.weights)


class SoftmaxLoss(Loss):
    """Log loss for three classes or more."""

    value_precision = PRIOR.more_classes
    step = 2.0
    has_subjects = True

    def __init__(self, shares: Array) -> None:
        self.nats_per_row = _nats_per_row(shares)
        super().__init__("softmax", shares)

    def _targets(self, values: Array) -> np.ndarray:
        return values[:, 0].astype(np.intp)

    def error(self, scores: Array) -> float:
        shifted = scores - scores.max(axis=0)
        own = shifted[self.y, np.arange(len(self.y))]
        return float((np.log(np.exp(np.maximum(shifted, -20)).sum(axis=0)) - own) @ self.weights)

    def derivatives(self, scores: Array) -> Derivatives:
        # Far smaller probabilities would turn float32 products denormal and slow.
        p = self.link.predict(np.maximum(scores, scores.max(axis=0) - 15))
        curvature = p * self.weights
        residual = -curvature
        residual[self.y, np.arange(len(self.y))] += self.weights
        return Derivatives(residual, curvature, p * np.sqrt(self.weights))


def _nats_per_row(shares: Array) -> float:
    return 0.4 * min(-float(shares @ np.log(shares)), 1)


def loss_for(targets: Sequence[Target], link: LinkName, values: Array, weights: Array) -> Loss:
    """The loss that fits these targets under this link."""
    if isinstance(first := targets[0], ClassTarget):
        counts = np.bincount(values[:, 0].astype(np.intp), weights, len(first.classes))
        counts = np.maximum(counts, weights.min() / 100)
        of_classes = LogisticLoss if len(counts) == 2 else SoftmaxLoss
        return (BrierScore if link == "identity" else of_classes)(counts / counts.sum())
    if link == "log" and (lowest := values.min()) <= 0:
        name = name_text(targets[values.min(axis=0).argmin()].name)
        raise FuzzywebError(f"The log link needs a target above zero, but {name} has {lowest:g}.")
    return (GammaDeviance if link == "log" else SquaredError)(values, weights)

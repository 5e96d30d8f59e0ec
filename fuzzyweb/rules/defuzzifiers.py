"""Defuzzifiers: how the rules' votes become one number. A vote is weight · strength.

The weighted two combine the numbers that rules state:

    score = Σ vote · value / total,   so   ∂score / ∂vote = (value - anchor) / total

The sampled ones read a number off the union of the words that rules state.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Mask

MOST_POINTS = 10_000


@dataclass(frozen=True)
class WeightedSum:
    name: ClassVar[str] = "weighted sum"
    equation: ClassVar[str] = "sum(weight * strength * value)"

    @staticmethod
    def total(votes: Array) -> Array:
        return np.ones(1, votes.dtype)

    @staticmethod
    def anchor(scores: Array) -> Array:
        return np.zeros((len(scores), 1), scores.dtype)

    @staticmethod
    def share(vote: Array, total: Array) -> Array:
        """What one more rule's share would be, beside rules with this total."""
        return vote

    @staticmethod
    def scores(shares: Array, values: Array) -> Array:
        """(outputs, rows). Added rule by rule, so that rounding cannot break a monotone input."""
        scores = np.zeros((values.shape[1], shares.shape[1]))
        for rule, output in zip(*np.nonzero(values), strict=True):
            scores[output] += values[rule, output] * shares[rule]
        return scores


@dataclass(frozen=True)
class WeightedAverage:
    name: ClassVar[str] = "weighted average"
    equation: ClassVar[str] = "sum(weight * strength * value) / sum(weight * strength)"

    @staticmethod
    def total(votes: Array) -> Array:
        return votes.sum(axis=0)

    @staticmethod
    def anchor(scores: Array) -> Array:
        return scores

    @staticmethod
    def share(vote: Array, total: Array) -> Array:
        return vote / (vote + total)

    @staticmethod
    def scores(shares: Array, values: Array) -> Array:
        return (shares.T @ values).T


@dataclass(frozen=True)
class Sampled(ABC):
    """Looks at `points` evenly spaced values of the output's range.

    They include its ends, as in MATLAB, or are the `midpoints` of equal steps, as in fuzzylite.
    """

    name: ClassVar[str]
    equation: ClassVar[str]

    points: int = 101
    midpoints: bool = False

    def __post_init__(self) -> None:
        if not 2 <= self.points <= MOST_POINTS:
            raise FuzzywebError(f"A defuzzifier looks at 2 to {MOST_POINTS:,} points.")

    def grid(self, low: float, high: float) -> Array:
        if self.midpoints:
            return low + (np.arange(self.points) + 0.5) * ((high - low) / self.points)
        return np.linspace(low, high, self.points)

    @abstractmethod
    def defuzzify(self, x: Array, union: Array) -> Array:
        """From (rows, points) heights, which are not all 0 in any row."""


class Centroid(Sampled):
    name, equation = "centroid", "sum(x * union) / sum(union)"

    def defuzzify(self, x: Array, union: Array) -> Array:
        return np.asarray(union @ x / union.sum(axis=1))


class Bisector(Sampled):
    name, equation = "bisector", "the first x by which half of the union's sum is reached"

    def defuzzify(self, x: Array, union: Array) -> Array:
        sums = union.cumsum(axis=1)
        return np.asarray(x[(sums >= sums[:, -1:] / 2).argmax(axis=1)])


class MeanOfMaximum(Sampled):
    name, equation = "mean of maximum", "the mean x at which the union is highest"

    def defuzzify(self, x: Array, union: Array) -> Array:
        highest = _highest(union)
        return np.asarray(highest @ x / highest.sum(axis=1))


class FirstOfMaximum(Sampled):
    name, equation = "first of maximum", "the least x at which the union is highest"

    @staticmethod
    def rank(x: Array) -> Array:
        """Of the highest points, the one that ranks lowest is chosen."""
        return x

    def defuzzify(self, x: Array, union: Array) -> Array:
        return np.asarray(x[np.where(_highest(union), self.rank(x), np.inf).argmin(axis=1)])


class LastOfMaximum(FirstOfMaximum):
    name, equation = "last of maximum", "the greatest x at which the union is highest"

    @staticmethod
    def rank(x: Array) -> Array:
        return -x


class SmallestOfMaximum(FirstOfMaximum):
    """MATLAB's som and lom go by size, so of -8 and -2 the smallest is -2."""

    name, equation = "smallest of maximum", "the x nearest to 0 at which the union is highest"

    @staticmethod
    def rank(x: Array) -> Array:
        return np.abs(x)


class LargestOfMaximum(FirstOfMaximum):
    name, equation = "largest of maximum", "the x farthest from 0 at which the union is highest"

    @staticmethod
    def rank(x: Array) -> Array:
        return -np.abs(x)


def _highest(union: Array) -> Mask:
    return np.asarray(union == union.max(axis=1, keepdims=True))


Weighted: TypeAlias = WeightedSum | WeightedAverage
Defuzzifier: TypeAlias = Weighted | Sampled

DEFUZZIFIERS: dict[str, type[Defuzzifier]] = {
    kind.name: kind
    for kind in (
        *(WeightedSum, WeightedAverage, Centroid, Bisector, MeanOfMaximum),
        *(FirstOfMaximum, LastOfMaximum, SmallestOfMaximum, LargestOfMaximum),
    )
}

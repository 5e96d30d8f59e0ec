"""The two ways of combining rules. Both are zero-order Takagi-Sugeno systems:

    score = Σ vote · value / total,   where vote = weight · strength

The base rule, START or OTHERWISE, has strength 1 and is part of the sum. In either form,

    ∂score / ∂vote = (value - anchor) / total
"""

from typing import Literal, TypeAlias

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.links import LinkName
from fuzzyweb.rules.terms import Gaussian, Triangle

FormName: TypeAlias = Literal["effects", "cases"]


class Effects:
    """A weighted sum: each rule adds its value to the start. Every weight is 1."""

    shape = Triangle
    base_name = "START"
    base_weight = 1.0
    averages = False

    @staticmethod
    def links(for_classes: bool) -> tuple[LinkName, ...]:
        """The links that it allows, the usual one first."""
        return ("softmax",) if for_classes else ("identity", "log")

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


class Cases:
    """A weighted mean: each rule pulls the score towards its value."""

    shape = Gaussian
    base_name = "OTHERWISE"
    base_weight = 0.001
    averages = True

    @staticmethod
    def links(for_classes: bool) -> tuple[LinkName, ...]:
        return ("identity",)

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


Form: TypeAlias = type[Effects] | type[Cases]
FORMS: dict[FormName, Form] = {"effects": Effects, "cases": Cases}

"""Links: how the scores that rules add up to become a prediction.

Under every link but the identity, a rule states a factor, and adds its logarithm to the score.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from fuzzyweb.rules.arrays import Array

LinkName: TypeAlias = Literal["identity", "log", "softmax"]


@dataclass(frozen=True)
class Link:
    """`predict` takes (outputs, rows) scores."""

    predict: Callable[[Array], Array]
    multiplies: bool

    def score_of(self, stated: Array) -> Array:
        return np.log(stated) if self.multiplies else stated

    def stated(self, score: Array) -> Array:
        return np.exp(score) if self.multiplies else score


def _exponential(scores: Array) -> Array:
    return np.exp(np.minimum(scores, np.log(np.finfo(scores.dtype).max) / 2))


def _softmax(scores: Array) -> Array:
    """exp(score) / Σ exp(score)"""
    odds = np.exp(scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


LINKS: dict[LinkName, Link] = {
    "identity": Link(np.asarray, multiplies=False),
    "log": Link(_exponential, multiplies=True),
    "softmax": Link(_softmax, multiplies=True),
}

import math

import numpy as np

from fuzzyweb.learning.constants import SEARCH
from fuzzyweb.rules.arrays import Array


class Adam:
    """Kingma and Ba's optimiser: each parameter's step is scaled by its own recent gradients."""

    def __init__(self, size: int) -> None:
        self._sum, self._squares, self._steps = np.zeros(size), np.full(size, 1e-12), 0

    def step(self, gradient: Array, rate: float) -> Array:
        """What to subtract from the parameters."""
        self._steps += 1
        self._sum = SEARCH.memories[0] * self._sum + gradient
        self._squares = SEARCH.memories[1] * self._squares + np.square(gradient)
        to_mean, to_mean_square = ((1 - k) / (1 - k**self._steps) for k in SEARCH.memories)
        return self._sum / np.sqrt(self._squares) * (rate * to_mean / math.sqrt(to_mean_square))

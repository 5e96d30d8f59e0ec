import numpy as np

from fuzzyweb.rules.arrays import Array

_MOMENTUM, _MEMORY = 0.9, 0.99


class Adam:
    """Kingma and Ba's optimiser: each parameter's step is scaled by its own recent gradients."""

    def __init__(self, size: int) -> None:
        self._mean, self._square, self._steps = np.zeros(size), np.zeros(size), 0

    def direction(self, gradient: Array) -> Array:
        """The step to subtract, at a learning rate of 1."""
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _MEMORY) * (np.square(gradient) - self._square)
        size = np.sqrt(self._square / (1 - _MEMORY**self._steps))
        return self._mean / (1 - _MOMENTUM**self._steps) / (size + 1e-8)

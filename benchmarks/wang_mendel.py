"""Wang and Mendel's 1992 method: a fixed grid of triangles, and a rule for each occupied cell."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator


class WangMendel(BaseEstimator):
    """Inputs must lie in [0, 1]. A cell's consequent is the degree-weighted mean of its rows,
    which scores better than the original's single best row."""

    def __init__(self, n_terms: int = 3, classify: bool = False) -> None:
        self.n_terms, self.classify = n_terms, classify

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        values = np.eye(y.max() + 1)[y] if self.classify else y[:, None]
        cells = np.rint(X * (self.n_terms - 1))
        degree = (1 - np.abs(X * (self.n_terms - 1) - cells)).prod(axis=1)
        self.cells_, cell_of_row = np.unique(cells, axis=0, return_inverse=True)
        sums = [np.bincount(cell_of_row, degree * column) for column in values.T]
        self.values_ = (sums / np.bincount(cell_of_row, degree)).T
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        strength = np.ones((len(X), len(self.cells_)))
        for column, centres in zip(X.T * (self.n_terms - 1), self.cells_.T, strict=True):
            # The floor lets a row in an empty cell follow the rules that miss it least.
            strength *= np.maximum(1 - np.abs(column[:, None] - centres), 1e-3)
        outputs = strength @ self.values_ / strength.sum(axis=1, keepdims=True)
        return outputs.argmax(axis=1) if self.classify else outputs[:, 0]

"""Evidence from the rows themselves: which of them resemble each other, and what gives them away.

Rows that share a group, or are neighbours in time, have like residuals under a simple model. A
random split would then test on what training has nearly seen.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from fuzzyweb.rules.arrays import Array, Indices

FEWEST_GROUPS = 10

_RUNS, _RUN_ROWS = 10, 4000  # a large table is judged on runs of rows, which keep neighbours
_MODEL_INPUTS, _ROWS_AN_INPUT, _CLASSES = 20, 15, 8
_CHANCE = 4.0  # standard errors


class RowSample:
    """Some of the rows that have a target. `rows` has their places in the frame."""

    def __init__(
        self, frame: pd.DataFrame, inputs: Sequence[str], targets: Sequence[str], classify: bool
    ) -> None:
        rows = np.flatnonzero(frame[list(targets)].notna().all(axis=1))
        if len(rows) > _RUNS * _RUN_ROWS:
            starts = np.linspace(0, len(rows) - _RUN_ROWS, _RUNS).astype(int)
            rows = rows[np.add.outer(starts, np.arange(_RUN_ROWS)).ravel()]
        self.rows, self._frame, self.inputs, self.classify = rows, frame, inputs, classify
        self.target = np.hstack([self._scaled(name, classify) for name in targets])
        self.answers = self.codes(targets[0])
        self.consecutive = adjacent_pairs(np.arange(len(rows)))

    def column(self, name: str) -> pd.Series:
        column = self._frame[name]
        return column if len(self.rows) == len(column) else column.iloc[self.rows]

    def codes(self, name: str) -> Indices:
        """Each row's rank among the column's values, or -1 for a blank."""
        return pd.factorize(self.column(name), sort=True)[0]

    def _scaled(self, name: str, as_classes: bool = False) -> Array:
        """(rows, some): ranks, which no wild number upsets, or a column for each common value."""
        column = self.column(name)
        if as_classes or column.dtype.kind not in "if":
            codes = pd.factorize(column, use_na_sentinel=False)[0]
            values = (codes[:, None] == np.argsort(-np.bincount(codes))[:_CLASSES]).astype(float)
        else:
            values = column.rank(pct=True).fillna(0.5).to_numpy()[:, None]
        values = values - values.mean(axis=0) if len(values) else values
        return values / (np.sqrt(np.square(values).sum() / max(len(values), 1)) or 1)

    @cached_property
    def features(self) -> dict[str, Array]:
        """Of the inputs that go most with the target. One with many values could be a group."""
        strengths = {}
        for name in self.inputs:
            if self.column(name).dtype.kind in "if" or self.codes(name).max() + 1 < FEWEST_GROUPS:
                strengths[name] = float(np.square(self._scaled(name).T @ self.target).sum())
        most = min(_MODEL_INPUTS, len(self.rows) // _ROWS_AN_INPUT)
        strongest = sorted(strengths, key=lambda name: -strengths[name])[:most]
        return {name: self._scaled(name) for name in strongest}

    def residuals(self, without: Sequence[str] = ()) -> Array:
        """Of a piecewise linear fit, in units of the target's standard deviation."""
        parts = [np.ones((len(self.rows), 1))]
        for name, values in self.features.items():
            if name not in without:
                parts += [values, *[np.abs(values)] * (values.shape[1] == 1)]
        design = np.hstack(parts)
        gram = design.T @ design + 1e-3 * np.eye(design.shape[1])
        return self.target - design @ np.linalg.solve(gram, design.T @ self.target)

    def input_correlation(self, pairs: Indices, without: str) -> float:
        """How much the other number inputs are alike within these pairs, on average."""
        others = [
            own for name, own in self.features.items() if name != without and own.shape[1] == 1
        ]
        return float(np.mean([correlation(values, pairs) for values in others])) if others else 0.0


def correlation(values: Array, pairs: Indices) -> float:
    """The correlation within (2, pairs) of rows, or 0 if chance could give as much."""
    first, second = values[pairs]
    size = np.sqrt(np.square(first).sum() * np.square(second).sum())
    found = float((first * second).sum() / size) if size > 1e-9 * len(first) else 0.0
    return found if found * np.sqrt(len(first)) > _CHANCE else 0.0


def adjacent_pairs(ranks: Indices, within: Indices | None = None) -> Indices:
    """(2, pairs): each row and the next in this order, within its group. A rank of -1 has none."""
    within = np.zeros_like(ranks) if within is None else within
    order = np.lexsort([ranks, within])
    order = order[(ranks[order] >= 0) & (within[order] >= 0)]
    pairs = np.array([order[:-1], order[1:]])
    return pairs[:, within[pairs[0]] == within[pairs[1]]]


def group_pairs(groups: Indices) -> Indices:
    """Pairs of rows that share a value. They are shuffled, so that file order plays no part."""
    return adjacent_pairs(np.random.default_rng(0).permutation(len(groups)), groups)

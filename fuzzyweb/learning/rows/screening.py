"""Rank the inputs by promise, so that a wide table costs little more than a narrow one."""

import numpy as np

from fuzzyweb.learning.constants import INPUTS
from fuzzyweb.learning.rows.losses import Loss
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import Input, NumberInput


def shortlist(book: FuzzySystem, rows: Array, loss: Loss, size: int) -> list[int]:
    """The columns of the inputs that the book's rules name, then up to `size` promising ones."""
    columns = list(range(len(book.inputs)))
    named = [book.input_names.index(variable.name) for variable in book.used_inputs]
    if len(columns) > INPUTS.searched:
        root = np.sqrt(loss.weights)
        residual = (loss.derivatives(loss.null_scores).residual / root).T
        features = np.array([_features(book.inputs[c], rows[:, c], residual) for c in columns])
        features -= (features @ loss.weights / loss.weights.sum())[:, :, None]
        alone, left = _forward_selection(features * root, residual, size)
        paired = _by_interaction(features[: INPUTS.most_paired, 0], left * root[:, None])
        ranked = alone[: INPUTS.searched - INPUTS.paired] + paired[: INPUTS.paired] + alone + paired
        columns = list(dict.fromkeys(ranked))[:size]
    return list(dict.fromkeys([*named, *columns]))


def _features(variable: Input, column: Array, residual: Array) -> Array:
    """(3, rows): a slope, a bend, and the blanks."""
    if isinstance(variable, NumberInput):
        values = variable.cleaned(column)
        knots = np.unique(np.quantile(values, np.linspace(0, 1, 9)))
        slope = np.interp(values, knots, np.linspace(-1, 1, len(knots)))
        return np.array([slope, np.abs(slope), variable.is_blank(column)], np.float32)
    # Each category's mean residual over the other rows, so that many categories gain nothing.
    codes, own = column.astype(np.intp) + 1, residual[:, residual.var(axis=0).argmax()]
    counts = np.bincount(codes)
    others = (np.bincount(codes, own)[codes] - own) / (counts[codes] + 20)
    second = np.argsort(counts)[-2:]
    return np.array([codes == second[-1], codes == second[0], others * (len(counts) > 4)], "f")


def _forward_selection(features: Array, residual: Array, count: int) -> tuple[list[int], Array]:
    """Take, each time, the feature that best explains what those taken so far leave over."""
    chosen: dict[int, None] = {}
    per_input, features = features.shape[1], features.reshape(-1, features.shape[2])
    norms = np.vecdot(features, features).astype(float)
    floor, basis = 0.01 * norms + 1e-3, np.empty((0, features.shape[1]), np.float32)
    products, early = features @ residual, residual
    for step in range(2 * count):
        best = int((np.square(products).sum(axis=1) / (np.maximum(norms, 0) + floor)).argmax())
        direction = features[best] - (basis @ features[best]) @ basis
        direction /= np.linalg.norm(direction) + 1e-6
        overlaps, explained = features @ direction, direction @ residual
        residual = residual - np.outer(direction, explained)
        products, norms = products - np.outer(overlaps, explained), norms - np.square(overlaps)
        basis, early = np.vstack([basis, direction]), residual if step < INPUTS.searched else early
        chosen[best // per_input] = None
        if len(chosen) == min(count, len(features) // per_input):
            break
    return list(chosen), early


def _by_interaction(slopes: Array, residual: Array) -> list[int]:
    """Inputs by their best product with another input. XOR shows in no input alone."""
    slopes = slopes / (slopes.std(axis=1, keepdims=True) + 1e-6)
    largest = np.argsort(-residual.var(axis=0))[: INPUTS.outputs]
    evidence = sum(np.square((slopes * column) @ slopes.T) for column in residual.T[largest])
    return np.argsort(-np.max(evidence, axis=1), kind="stable").tolist()

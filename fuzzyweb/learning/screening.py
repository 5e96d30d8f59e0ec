"""Choose the inputs worth searching, so that a wide table costs little more than a narrow one."""

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.system import FuzzySystem

_PAIRED_SHARE = 4  # one place in this many goes to inputs that only matter together
_MOST_PAIRED = 2000
_MOST_OUTPUTS = 4


def shortlist(book: FuzzySystem, rows: Array, values: Array, size: int) -> list[int]:
    """The columns of the inputs that the book's rules name, and of up to `size` promising ones."""
    usable = [column for column, variable in enumerate(book.inputs) if variable.term_names]
    if len(usable) <= size:
        return usable
    features, owners = _features(book, rows, usable)
    # The difference of an input's outer terms: its direction, without its outliers.
    slopes = np.array([features[owners == c][-1] - features[owners == c][0] for c in usable])
    residual = (values - values.mean(axis=0)).astype(np.float32)
    chosen, residual = _forward_selection(features, owners, residual, size - size // _PAIRED_SHARE)
    for place in _by_interaction(slopes[:_MOST_PAIRED], residual):
        if len(chosen) < size:
            chosen.add(usable[place])
    named = {book.input_names.index(variable.name) for variable in book.used_inputs}
    return sorted(chosen | named)


def _features(book: FuzzySystem, rows: Array, columns: list[int]) -> tuple[Array, np.ndarray]:
    features, owners = [], []
    for column in columns:
        variable = book.inputs[column]
        cleaned = variable.cleaned(rows[:, column])
        features += [
            variable.membership([t], cleaned).astype(np.float32) for t in variable.term_names
        ]
        owners += [column] * len(variable.term_names)
    stacked = np.array(features)
    return stacked - stacked.mean(axis=1, keepdims=True), np.array(owners)


def _forward_selection(
    features: Array, owners: np.ndarray, residual: Array, count: int
) -> tuple[set[int], Array]:
    """Take, each time, the term that best explains what the terms taken so far leave over."""
    chosen: set[int] = set()
    for _ in range(2 * count):
        norms = np.einsum("fn,fn->f", features, features) + 1e-3
        best = (np.square(features @ residual).sum(axis=1) / norms).argmax()
        direction = features[best] / np.sqrt(norms[best])
        residual = residual - np.outer(direction, direction @ residual)
        features = features - np.outer(features @ direction, direction)
        chosen.add(int(owners[best]))
        if len(chosen) == count:
            break
    return chosen, residual


def _by_interaction(slopes: Array, residual: Array) -> list[int]:
    """Inputs by their best product with another input. XOR shows in no input alone."""
    slopes = slopes / (slopes.std(axis=1, keepdims=True) + 1e-6)
    largest = np.argsort(-residual.var(axis=0))[:_MOST_OUTPUTS]
    evidence = sum(np.square((slopes * column) @ slopes.T) for column in residual.T[largest])
    return np.argsort(-np.max(evidence, axis=1), kind="stable").tolist()

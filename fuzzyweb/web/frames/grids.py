"""The pictures in the panels, as bytes. docs/protocol.md gives their layout."""

from typing import Any

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.variables import Input, NumberInput, NumberTarget
from fuzzyweb.web.sources.dataset import Dataset, spread
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.view import View

SURFACE_CELLS = 64
MOVING_CELLS, FEWEST_MOVING_CELLS = 48, 20
"""Along each side of a surface in training."""
LINE_CELLS = 256
CURVE_SAMPLES = 160
BINS = 24
MOST_POINTS = 1500

_ALONG_CURVE = np.linspace(0, 1, CURVE_SAMPLES)

Axes = tuple[int, ...]


def moving_cells(n_training: int) -> int:
    """The surface is the dearest part of a frame, so tabs in training share two surfaces' cells."""
    return max(FEWEST_MOVING_CELLS, round(MOVING_CELLS * (2 / max(2, n_training)) ** 0.5))


def surface(dataset: Dataset, state: ModelState, view: View, cells: int) -> dict[str, Any]:
    rows, shape = _slice(dataset, view, cells)
    uncovered = np.zeros(len(rows)) if state.draft else state.book.flags(rows)
    return _grid(dataset, view.output, shape, state.evaluate(rows), uncovered)


def target(dataset: Dataset, view: View) -> dict[str, Any] | None:
    if dataset.function:
        rows, shape = _slice(dataset, view)
        return _grid(dataset, 0, shape, dataset.function(rows)[:, None], np.zeros(len(rows)))
    if not dataset.split:
        return None
    examples = dataset.split.examples
    bins = [_bins(dataset.inputs[axis], examples.rows[:, axis]) for axis in view.axes]
    shape = tuple(_cell_count(dataset.inputs[axis], BINS) for axis in view.axes)
    known = np.min(bins, axis=0) >= 0
    cells = np.ravel_multi_index(tuple(b[known] for b in bins), shape, order="F")
    size = int(np.prod(shape))
    counts = np.bincount(cells, minlength=size)
    sums = np.column_stack([np.bincount(cells, v[known], size) for v in examples.values.T])
    return _grid(dataset, view.output, shape, sums / np.maximum(counts, 1)[:, None], counts == 0)


def region(dataset: Dataset, state: ModelState, id: int, view: View) -> dict[str, Any]:
    """Only conditions on the axes count, so that a rule shows wherever the other inputs stand."""
    rows, shape = _slice(dataset, view)
    book, strength = state.book, np.ones(len(rows))
    for condition in next(rule for rule in book.rules if rule.number == id).conditions:
        if (place := book.input_names.index(condition.input)) in view.axes:
            variable = book.inputs[place]
            membership = variable.membership(condition.terms, variable.cleaned(rows[:, place]))
            strength *= 1 - membership if condition.negated else membership
    return {"rule": id, **_size(shape), "cells": _bytes(strength)}


def points(dataset: Dataset, axes: Axes, output: int) -> Array | None:
    if not dataset.split:
        return None
    examples = dataset.split.examples
    chosen = spread(len(examples.rows), MOST_POINTS)
    values = examples.values[chosen]
    triples = np.zeros((len(values), 3))
    shown = np.ones(len(values), dtype=bool)
    for side, axis in enumerate(axes):
        variable, column = dataset.inputs[axis], examples.rows[chosen, axis]
        triples[:, side] = variable.cleaned(column)
        shown &= _bins(variable, column) >= 0
    triples[:, 2] = values.argmax(axis=1) if dataset.classes else values[:, output]
    return triples[shown]


def histograms(dataset: Dataset, axes: Axes) -> dict[str, Any] | None:
    if not dataset.split:
        return None
    counts = []
    for axis in axes:
        variable = dataset.inputs[axis]
        bins = _bins(variable, dataset.split.examples.rows[:, axis])
        counts.append(np.bincount(bins[bins >= 0], minlength=_cell_count(variable, BINS)).tolist())
    return by_side(counts)


def curves(axis: Input, variable: Input) -> dict[str, Any]:
    """The terms of the book's `variable`, over the range that the data gives the `axis`."""
    if isinstance(axis, NumberInput):
        samples = axis.low + _ALONG_CURVE * (axis.high - axis.low)
    else:
        samples = np.arange(len(axis.categories), dtype=float)
    cleaned = variable.cleaned(samples)
    memberships = np.array([variable.membership([term], cleaned) for term in variable.term_names])
    return {"samples": len(samples), "cells": _bytes(memberships)}


def by_side(items: list[Any]) -> dict[str, Any]:
    return {"x": items[0], "y": items[1] if len(items) > 1 else None}


def _cell_count(variable: Input, for_numbers: int) -> int:
    return for_numbers if isinstance(variable, NumberInput) else len(variable.categories)


def _bins(variable: Input, column: Array) -> np.ndarray:
    """Each value's cell along the axis, or -1 for a category that has none."""
    if not isinstance(variable, NumberInput):
        return np.nan_to_num(column, nan=-1).astype(int)
    share = (variable.cleaned(column) - variable.low) / (variable.high - variable.low)
    return np.minimum((share * BINS).astype(int), BINS - 1)


def _slice(dataset: Dataset, view: View, cells: int = SURFACE_CELLS) -> tuple[Array, Axes]:
    """An encoded row for the middle of each cell, x running fastest, and the cells on each axis."""
    for_numbers = cells if len(view.axes) == 2 else LINE_CELLS
    middles = []
    for axis in view.axes:
        variable = dataset.inputs[axis]
        places = np.arange(_cell_count(variable, for_numbers), dtype=float)
        if isinstance(variable, NumberInput):
            places = variable.low + (places + 0.5) / for_numbers * (variable.high - variable.low)
        middles.append(places)
    mesh = np.meshgrid(*middles)
    rows = np.empty((mesh[0].size, len(view.at)), order="F")
    rows[:] = view.at
    for axis, values in zip(view.axes, mesh, strict=True):
        rows[:, axis] = values.ravel()
    return rows, tuple(map(len, middles))


def _grid(
    dataset: Dataset, output: int, shape: Axes, outputs: Array, masked: np.ndarray
) -> dict[str, Any]:
    planes = np.zeros((3, len(outputs)), dtype=np.uint8)
    shown = dataset.targets[output]
    if isinstance(shown, NumberTarget):
        planes[0] = _bytes((outputs[:, output] - shown.low) / (shown.high - shown.low or 1))
    else:
        planes[0], planes[1] = _bytes(outputs.max(axis=1)), outputs.argmax(axis=1)
    planes[2] = masked
    return {**_size(shape), "cells": planes}


def _size(shape: Axes) -> dict[str, int]:
    return {"width": shape[0], "height": shape[1] if len(shape) > 1 else 1}


def _bytes(shares: Array) -> np.ndarray:
    return (np.minimum(np.maximum(shares, 0), 1) * 255 + 0.5).astype(np.uint8)

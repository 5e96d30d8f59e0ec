"""The pictures in the panels, as bytes. static/panels/types.js gives their layout."""

from functools import lru_cache, reduce
from typing import Any, TypeAlias

import numpy as np

from fuzzyweb.learning.problem.blank_book import blank_book
from fuzzyweb.rules import shapes
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.asking.familiarity import familiarity_of
from fuzzyweb.rules.system import FuzzySystem, blocks
from fuzzyweb.rules.variables import NumberInput, NumberTarget
from fuzzyweb.settings import Settings
from fuzzyweb.web.sources.axes import Axis, CategoryAxis, axis_of
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.view import View

SURFACE_CELLS = 64
MOVING_CELLS, FEWEST_MOVING_CELLS = 48, 20
"""Along each side of a surface in training."""
LINE_CELLS = 256
CURVE_SAMPLES = 96
BINS = 24
HAIR = 1e-4
"""A share of an axis that is too small to see."""

_SURFACE_WORK = 20_000_000  # cells × (conditions + points of fuzzy sets)
_ALONG_CURVE = np.linspace(0, 1, CURVE_SAMPLES)

Axes: TypeAlias = tuple[int, ...]
"""The places, among the inputs, of the one or two on show."""
Shape: TypeAlias = tuple[int, ...]
"""The cells along each axis."""


def moving_cells(n_training: int) -> int:
    """The surface is the dearest part of a frame, so tabs in training share two surfaces' cells."""
    return max(FEWEST_MOVING_CELLS, round(MOVING_CELLS * (2 / max(2, n_training)) ** 0.5))


def surface(dataset: Dataset, state: ModelState, view: View, cells: int) -> dict[str, Any]:
    rows, shape = _slice(dataset, view, cells if state.draft else _affordable(state.book, cells))
    planes = np.zeros((3, len(rows)), dtype=np.uint8)
    for block in blocks(len(rows)):
        outputs = state.evaluate(rows[block])
        if dataset.classes:
            codes = outputs.argmax(axis=1) if state.draft else state.book.class_codes(outputs)
            planes[0, block] = _bytes(outputs[np.arange(len(codes)), codes])
            planes[1, block] = codes
        else:
            values = outputs[:, view.output]
            planes[0, block] = _bytes(_levels(dataset, view.output, values))
            planes[1, block] = np.isnan(values)
    if not state.draft:
        planes[2] = state.book.holes(rows)[:, view.output]
    return _grid(shape, planes)


def target(dataset: Dataset, view: View) -> dict[str, Any] | None:
    """The function to learn, or in each cell its rows' mean or commonest class."""
    if dataset.function:
        rows, shape = _slice(dataset, view)
        values = dataset.function(rows).reshape(len(rows), -1)[:, view.output]
        levels = _bytes(_levels(dataset, view.output, values))
        return _grid(shape, np.array([levels, 0 * levels, np.isnan(values)]))
    if not dataset.split:
        return None
    examples, axes = dataset.split.examples, _axes(dataset, view.axes)
    shape = tuple(axis.n_cells(BINS) for axis in axes)
    sides = [a.cells(examples.rows[:, p], BINS) for a, p in zip(axes, view.axes, strict=True)]
    values = examples.values[:, view.output]
    known = np.min(sides, axis=0) >= 0
    if dataset.classes:
        known &= values >= 0
    cells = np.ravel_multi_index(tuple(side[known] for side in sides), shape, order="F")
    counts = np.bincount(cells, minlength=np.prod(shape))
    planes = np.zeros((3, len(counts)), dtype=np.uint8)
    if dataset.classes:
        planes[1], totals = _commonest(cells, values[known].astype(int), len(counts))
    else:
        shares = _levels(dataset, view.output, values[known])
        totals = np.bincount(cells, shares, len(counts)).astype(float)
    planes[0], planes[2] = _bytes(totals / np.maximum(counts, 1)), counts == 0
    return _grid(shape, planes)


def unfamiliar(dataset: Dataset, places: Axes) -> dict[str, Any] | None:
    """Where no training row has such values of the inputs on the axes, whatever the others are."""
    if not dataset.split or dataset.function or dataset.painted is not None:
        return None
    examples, axes = dataset.split.examples, _axes(dataset, places)
    rows, shape = _slice(dataset, View(places, dataset.typical_row))
    if all(isinstance(axis, CategoryAxis) for axis in axes):  # the cells can simply be counted
        outside = np.ones(len(rows), bool)
        sides = np.array(
            [a.cells(examples.rows[:, p], 0) for a, p in zip(axes, places, strict=True)]
        )
        outside[np.ravel_multi_index(tuple(sides[:, sides.min(axis=0) >= 0]), shape, order="F")] = 0
    else:
        book = dataset.system or blank_book(examples, Settings())
        found = familiarity_of(book, examples.overview, [book.input_names[p] for p in places])
        outside = found.excess(book, rows) > 0 if found else np.zeros(0, bool)
    return _grid(shape, _bytes(outside * 1.0)) if outside.any() else None


def region(dataset: Dataset, state: ModelState, number: int, view: View) -> dict[str, Any]:
    """A rule's strength in each cell, and at each of the `points`.

    In a cell only conditions on the axes count, so that it shows wherever the other inputs stand.
    """
    book, (rows, shape) = state.book, _slice(dataset, view)
    rule = book.rule(number)
    on_axes = tuple(c for c in rule.conditions if book.place_of(c.input) in view.axes)
    drawn = _drawn(dataset, view.axes)[0] if dataset.split else rows[:0]
    truths = [book.truth(condition, rows) for condition in on_axes] or [np.ones(len(rows))]
    grid = _grid(shape, _bytes(reduce(book.operators.joining(rule.connective), truths)))
    return {"rule": number, **grid, "points": _bytes(book.strength(rule, drawn))}


def points(dataset: Dataset, places: Axes, output: int) -> Array | None:
    """For each row drawn: its share of each axis, then of the target's range or else its class."""
    if not dataset.split:
        return None
    rows, targets = _drawn(dataset, places)
    triples = np.zeros((len(rows), 3))
    for side, place in enumerate(places):
        triples[:, side] = axis_of(dataset, place).shares(rows[:, place])
    values = targets[:, output]
    triples[:, 2] = values if dataset.classes else _levels(dataset, output, values)
    return triples


def histograms(dataset: Dataset, places: Axes) -> dict[str, Any] | None:
    if not dataset.split:
        return None
    counts = []
    for place, axis in zip(places, _axes(dataset, places), strict=True):
        cells = axis.cells(dataset.split.examples.rows[:, place], BINS)
        counts.append(np.bincount(cells[cells >= 0], minlength=axis.n_cells(BINS)).tolist())
    return by_side(counts)


def curves(axis: Axis, variable: NumberInput) -> dict[str, Any]:
    """Each term's membership at some shares of the axis. These include every peak.

    A classical shape may have a vertical edge, so both sides of its corners are among them too.
    """
    peaks = axis.shares(np.array([place for term in variable.terms for place in term.places]))
    if any(isinstance(term, shapes.Shape) for term in variable.terms):
        peaks = np.unique(np.clip([peaks - HAIR, peaks, peaks + HAIR], 0, 1))
    shares = np.sort(np.concatenate([_ALONG_CURVE, peaks]))
    values = variable.cleaned(axis.values(shares))
    levels = _bytes(np.array([term.membership(values) for term in variable.terms]))
    # As lists, since each array is a message of its own, and messages are dear to a browser.
    return {"shares": shares.round(4).tolist(), "levels": levels.tolist()}


def by_side(items: list[Any]) -> dict[str, Any]:
    return {"x": items[0], "y": items[1] if len(items) > 1 else None}


def _affordable(book: FuzzySystem, cells: int) -> int:
    """A book of thousands of rules, or with very fine unions, gets a coarser surface."""
    work = sum(len(rule.conditions) for rule in book.rules) + 1
    for conclusion in (each for each in book.conclusions if each.output.is_fuzzy):
        is_max = conclusion.output.aggregation == "max"
        work += len(conclusion.speakers if is_max else book.rules) * len(conclusion.output.grid)
    return min(cells, max(FEWEST_MOVING_CELLS, int((_SURFACE_WORK / work) ** 0.5)))


def _axes(dataset: Dataset, places: Axes) -> list[Axis]:
    return [axis_of(dataset, place) for place in places]


def _drawn(dataset: Dataset, places: Axes) -> tuple[Array, Array]:
    """The rows to draw and their targets, less those that the axes have no place for."""
    if dataset.painted is not None:  # held out or not, a dab stays where it was put
        return dataset.painted[:, :2], dataset.painted[:, 2:]
    examples, chosen = dataset.rows.examples, dataset.drawn_rows
    for place, axis in zip(places, _axes(dataset, places), strict=True):
        chosen = chosen[~np.isnan(axis.shares(examples.rows[chosen, place]))]
    return examples.rows[chosen], examples.values[chosen]


def _commonest(cells: Indices, codes: Indices, n_cells: int) -> tuple[Indices, Array]:
    """Each cell's commonest class and its rows, counting only the pairs that occur."""
    pairs, counts = np.unique(codes * n_cells + cells, return_counts=True)
    winners, totals = np.zeros(n_cells, dtype=int), np.zeros(n_cells)
    np.maximum.at(totals, pairs % n_cells, counts)
    winning = pairs[counts == totals[pairs % n_cells]]
    winners[winning % n_cells] = winning // n_cells
    return winners, totals


def _slice(dataset: Dataset, view: View, cells: int = SURFACE_CELLS) -> tuple[Array, Shape]:
    """An encoded row for the middle of each cell, x running fastest."""
    middles, shape = _middles(cells, *_axes(dataset, view.axes))
    rows = np.empty((len(middles), len(view.at)), order="F")
    rows[:] = view.at
    rows[:, view.axes] = middles
    return rows, shape


@lru_cache(maxsize=64)  # a run asks for the same cells in every frame
def _middles(cells: int, *axes: Axis) -> tuple[Array, Shape]:
    shape = tuple(axis.n_cells(cells if len(axes) == 2 else LINE_CELLS) for axis in axes)
    middles = (a.values((np.arange(n) + 0.5) / n) for a, n in zip(axes, shape, strict=True))
    return np.column_stack([values.ravel() for values in np.meshgrid(*middles)]), shape


def _levels(dataset: Dataset, output: int, values: Array) -> Array:
    """Shares of a number target's range. A wild value counts as its end, and a blank as 0."""
    shown = dataset.targets[output]
    assert isinstance(shown, NumberTarget)
    return np.fmin(np.fmax((values - shown.low) / (shown.high - shown.low or 1), 0), 1)


def _grid(shape: Shape, cells: np.ndarray) -> dict[str, Any]:
    return {"width": shape[0], "height": shape[1] if len(shape) > 1 else 1, "cells": cells}


def _bytes(shares: Array) -> np.ndarray:
    return (shares * 255 + 0.5).astype(np.uint8)

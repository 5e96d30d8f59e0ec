"""The sections of a frame that the panels draw from."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.terms import Term
from fuzzyweb.rules.variables import Input, NumberInput, NumberTarget
from fuzzyweb.web.frames import grids
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.sources.axes import Axis, NumberAxis, axis_of
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.preview import made_columns, row_counts
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.view import View, decoded_row


def plan(scene: Scene) -> dict[str, Recipe]:
    tab, dataset, shown, worded = scene.tab, scene.dataset, scene.shown, scene.worded
    places = tab.view.axes
    cells = grids.moving_cells(scene.n_training) if tab.training else grids.SURFACE_CELLS
    # A point that is explained moves along the axes, and that changes no picture.
    at = tuple(0 if place in places else value for place, value in enumerate(tab.view.at))
    sliced, region = replace(tab.view, at=at), NOTHING
    if tab.focused is not None and tab.focused in worded.numbers:
        region = recipe(grids.region, dataset, worded, tab.focused, sliced)
    return {
        "data": recipe(data, dataset),
        "view": recipe(view, dataset, tab.view),
        "axes": recipe(axes, dataset, places),
        "target": recipe(grids.target, dataset, sliced),
        "surface": recipe(grids.surface, dataset, shown if shown.draft else worded, sliced, cells),
        "unfamiliar": recipe(grids.unfamiliar, dataset, places),
        "points": recipe(grids.points, dataset, places, tab.view.output),
        "histograms": recipe(grids.histograms, dataset, places),
        "curves": recipe(curves, dataset, worded, places, tab.view.output),
        "switches": ready(shown.switches),
        "region": region,
    }


def data(dataset: Dataset) -> dict[str, Any]:
    split = dataset.split
    ranges = [(t.name, t.low, t.high) for t in dataset.targets if isinstance(t, NumberTarget)]
    ranges += [(name, 0, 1) for name in dataset.classes or ()]
    return {
        "key": dataset.key,
        "title": dataset.title,
        "watch": dataset.watch,
        "metric": "accuracy" if dataset.classes else "R²",
        "notes": split.notes if split else (),
        "has_table": dataset.upload is not None,
        "counts": row_counts(split),
        "inputs": [
            axis_of(dataset, place).described()
            if isinstance(v, NumberInput)
            else {"name": v.name, "kind": "category", "categories": v.categories}
            for place, v in enumerate(dataset.inputs)
        ],
        "targets": [target.name for target in dataset.targets],
        "made": made_columns(dataset.series),
        "classes": dataset.classes,
        "outputs": [{"name": name, "low": low, "high": high} for name, low, high in ranges],
    }


def view(dataset: Dataset, view: View) -> dict[str, Any]:
    at = decoded_row(dataset.inputs, view.at)
    names = grids.by_side([dataset.inputs[place].name for place in view.axes])
    return {**names, "follow": view.follow, "output": view.output, "at": at}


def axes(dataset: Dataset, places: grids.Axes) -> dict[str, Any]:
    return grids.by_side([axis_of(dataset, place).described() for place in places])


def curves(dataset: Dataset, state: ModelState, places: grids.Axes, shown: int) -> dict[str, Any]:
    """Of the inputs on the axes, and of a fuzzy output. `used` has what some rule covers."""
    book, sides = state.book, []
    for place in places:
        variable = book.inputs[place]
        used = covered_terms(book, variable)
        side: dict[str, Any] = {"input": variable.name, "used": sorted(used), "terms": []}
        if isinstance(variable, NumberInput):
            side |= _drawn_terms(axis_of(dataset, place), variable)
        sides.append(side)
    output = None
    if book.outputs and (fuzzy := book.outputs[shown]).is_fuzzy:
        sets = tuple(term for term in fuzzy.terms if isinstance(term, Shape))
        span: Any = dataset.targets[shown]
        variable = NumberInput(fuzzy.name, span.low, span.high, span.low, sets)
        used = {str(said.term) for said in book.conclusions[shown].speakers}
        drawn = _drawn_terms(NumberAxis(variable, None), variable)
        output = {"input": fuzzy.name, "used": sorted(used), **drawn}
    return {**grids.by_side(sides), "output": output}


def covered_terms(book: RuleBook, variable: Input) -> set[str]:
    conditions = book.conditions_on.get(variable.name, ())
    return {term for condition in conditions for term in condition.covered(variable)}


def _drawn_terms(axis: Axis, variable: NumberInput) -> dict[str, Any]:
    terms = [_term(term, variable) for term in variable.terms]
    return {"terms": terms, **grids.curves(axis, variable)}


def _term(term: Term, variable: NumberInput) -> dict[str, Any]:
    """A term's name, and what its handles move."""
    if isinstance(term, Shape):
        return {"name": term.name, "centre": term.centre, "corners": [*_corners(term, variable)]}
    return {k: v for k, v in vars(term).items() if k in ("name", "centre", "width", "shape")}


def _corners(term: Shape, variable: NumberInput) -> Iterator[dict[str, Any]]:
    """Where on the curve each of its places and widths is, if that is within the range."""
    hair, last = grids.HAIR * (variable.high - variable.low), len(term.numbers) - 1
    for place, (number, role) in enumerate(zip(term.numbers, term.roles, strict=True)):
        if role == "width":
            origin = term.numbers[place - 1]
            is_high = 2 * origin > variable.low + variable.high
            is_left = place < last if len(term.places) > 1 else is_high
            at = origin - number if is_left else origin + number
        elif role == "place" and len(term.places) > 1:
            origin, at = None, number
        else:
            continue
        if variable.low <= at <= variable.high:
            # An outer corner is the foot of its edge, even if that edge is vertical.
            degree = term.membership(np.array(at + hair * ((place == last) - (place == 0))))
            corner = {"place": place, "label": term.labels[place], "number": number}
            yield corner | {"at": at, "degree": float(degree), "origin": origin}

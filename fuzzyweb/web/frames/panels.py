"""The sections of a frame that the panels draw from."""

from typing import Any

from fuzzyweb.rules.terms import Term
from fuzzyweb.rules.variables import NumberInput, NumberTarget
from fuzzyweb.web.frames import grids
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.sources.axes import axis_of
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.view import View, decoded


def plan(scene: Scene) -> dict[str, Recipe]:
    dataset, shown, worded, places = scene.dataset, scene.shown, scene.worded, scene.view.axes
    cells = grids.moving_cells(scene.n_training) if scene.training else grids.SURFACE_CELLS
    region = NOTHING
    if scene.focused is not None and scene.focused in worded.numbers:
        region = recipe(grids.region, dataset, worded, scene.focused, scene.view)
    return {
        "data": recipe(data, dataset),
        "view": recipe(view, dataset, scene.view),
        "axes": recipe(axes, dataset, places),
        "target": recipe(grids.target, dataset, scene.view),
        "surface": recipe(grids.surface, dataset, shown, scene.view, cells),
        "points": recipe(grids.points, dataset, places, scene.view.output),
        "histograms": recipe(grids.histograms, dataset, places),
        "curves": recipe(curves, dataset, worded, places),
        "switches": ready(shown.switches),
        "region": region,
    }


def data(dataset: Dataset) -> dict[str, Any]:
    split = dataset.split
    parts = (split.training, split.held_out, split.test) if split else ((), (), ())
    ranges = [(t.name, t.low, t.high) for t in dataset.targets if isinstance(t, NumberTarget)]
    ranges += [(name, 0, 1) for name in dataset.classes or ()]
    return {
        "key": dataset.key,
        "title": dataset.title,
        "watch": dataset.watch,
        "metric": "accuracy" if dataset.classes else "R²",
        "notes": split.notes if split else (),
        "has_table": dataset.upload is not None,
        "counts": dict(zip(("training", "held_out", "test"), map(len, parts), strict=True)),
        "inputs": [
            axis_of(dataset, place).described()
            if isinstance(v, NumberInput)
            else {"name": v.name, "kind": "category", "categories": v.categories}
            for place, v in enumerate(dataset.inputs)
        ],
        "targets": [target.name for target in dataset.targets],
        "classes": dataset.classes,
        "outputs": [{"name": name, "low": low, "high": high} for name, low, high in ranges],
    }


def view(dataset: Dataset, view: View) -> dict[str, Any]:
    at = {v.name: decoded(v, cell) for v, cell in zip(dataset.inputs, view.at, strict=True)}
    names = grids.by_side([dataset.inputs[place].name for place in view.axes])
    return {**names, "follow": view.follow, "output": view.output, "at": at}


def axes(dataset: Dataset, places: grids.Axes) -> dict[str, Any]:
    return grids.by_side([axis_of(dataset, place).described() for place in places])


def curves(dataset: Dataset, state: ModelState, places: grids.Axes) -> dict[str, Any]:
    """`used` holds the terms or categories that some rule covers."""
    book, sides = state.book, []
    for place in places:
        variable = book.inputs[place]
        conditions = (c for rule in book.rules for c in rule.conditions if c.input == variable.name)
        used = {term for condition in conditions for term in condition.covered(variable)}
        side: dict[str, Any] = {"input": variable.name, "used": sorted(used), "terms": []}
        if isinstance(variable, NumberInput):
            side["terms"] = list(map(_term, variable.terms))
            side |= grids.curves(axis_of(dataset, place), variable)
        sides.append(side)
    return grids.by_side(sides)


def _term(term: Term) -> dict[str, Any]:
    """A term's name, and what its handles move."""
    return {k: v for k, v in vars(term).items() if k in ("name", "centre", "width", "shape")}

"""The sections of a frame that the panels draw from."""

from typing import Any

from fuzzyweb.rules.variables import NumberInput, NumberTarget
from fuzzyweb.web.frames import grids, sections
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.view import View, decoded


def plan(scene: Scene) -> dict[str, Recipe]:
    dataset, shown, worded, axes = scene.dataset, scene.shown, scene.worded, scene.view.axes
    cells = grids.moving_cells(scene.n_training) if scene.training else grids.SURFACE_CELLS
    region = NOTHING
    if scene.focused is not None and scene.focused in worded.numbers:
        region = recipe(grids.region, dataset, worded, scene.focused, scene.view)
    return {
        "data": recipe(data, dataset),
        "view": recipe(view, dataset, scene.view),
        "target": recipe(grids.target, dataset, scene.view),
        "surface": recipe(grids.surface, dataset, shown, scene.view, cells),
        "points": recipe(grids.points, dataset, axes, scene.view.output),
        "histograms": recipe(grids.histograms, dataset, axes),
        "curves": recipe(curves, dataset, worded, axes),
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
            {"name": v.name, "kind": "number", "low": v.low, "high": v.high}
            if isinstance(v, NumberInput)
            else {"name": v.name, "kind": "category", "categories": v.categories}
            for v in dataset.inputs
        ],
        "targets": [target.name for target in dataset.targets],
        "classes": dataset.classes,
        "outputs": [{"name": name, "low": low, "high": high} for name, low, high in ranges],
    }


def view(dataset: Dataset, view: View) -> dict[str, Any]:
    at = {v.name: decoded(v, cell) for v, cell in zip(dataset.inputs, view.at, strict=True)}
    axes = grids.by_side([dataset.inputs[axis].name for axis in view.axes])
    return {**axes, "follow": view.follow, "output": view.output, "at": at}


def curves(dataset: Dataset, state: ModelState, axes: grids.Axes) -> dict[str, Any]:
    inputs, used = state.book.inputs, state.book.used_terms
    return grids.by_side(
        [
            {
                "input": inputs[axis].name,
                "terms": sections.terms(inputs[axis], used),
                **grids.curves(dataset.inputs[axis], inputs[axis]),
            }
            for axis in axes
        ]
    )

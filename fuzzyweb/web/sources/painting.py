"""The data set that the user paints. Its ranges are fixed, so rules outlast each new stroke."""

import numpy as np
import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.split import Part, Split
from fuzzyweb.learning.problem.blank_book import blank_book
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.variables import NumberInput, NumberTarget
from fuzzyweb.settings import Settings
from fuzzyweb.web.messages import Paint
from fuzzyweb.web.sources.dataset import Dataset

MOST_POINTS = 2000
FEWEST_POINTS = 8
TOO_LITTLE = "Paint on the target panel with at least two different values."

_CELLS = 25  # along each side, for thinning. Fewer cells than points, so none is ever emptied.
_PRESETS = {"form": "cases", "max_rules": 12}
_INPUTS = (NumberInput("x0", 0.0, 1.0, 0.5), NumberInput("x1", 0.0, 1.0, 0.5))
_TARGETS = (NumberTarget("y", 0.0, 1.0),)
_WATCH = "Paint high and low values on the target panel, and watch the rules follow your hand."


def painting(points: Array) -> Dataset:
    """`points` holds a row of x0, x1, y for each dab."""
    split = _split(points)
    return Dataset(
        "draw", "Draw your own", _WATCH, _INPUTS, _TARGETS, split, _PRESETS, painted=points
    )


def repainted(points: Array, stroke: Paint) -> Dataset | None:
    """None if the stroke changes nothing."""
    kept = points[:0] if stroke.clear else points
    if stroke.erase:
        *centre, radius = stroke.erase
        kept = kept[np.linalg.norm(kept[:, :2] - centre, axis=1) > radius]
    if len(kept) == len(points) and not stroke.points:
        return None
    return painting(thinned(np.vstack([kept, np.reshape(stroke.points, (-1, 3)).round(4)])))


def thinned(points: Array) -> Array:
    """At most MOST_POINTS. The most crowded places give way, each with its oldest points first."""
    if len(points) <= MOST_POINTS:
        return points
    cells = np.minimum(points[:, :2] * _CELLS, _CELLS - 1).astype(int) @ [1, _CELLS]
    n_newer = pd.Series(cells).groupby(cells).cumcount(ascending=False).to_numpy()
    n_in_cell = np.bincount(cells)[cells]
    return points[np.sort(np.lexsort((n_in_cell, n_newer))[:MOST_POINTS])]


def unpainted_book(settings: Settings) -> RuleBook:
    """Terms spread evenly, wherever the first strokes may fall."""
    diagonal = np.linspace([0, 0, 0], [1, 1, 1], 101)
    return RuleBook.of(blank_book(_examples(diagonal), settings))


def _examples(points: Array) -> Examples:
    return Examples(_INPUTS, _TARGETS, ("x0", "x1"), points[:, :2], points[:, 2:])


def _split(points: Array) -> Split | None:
    # A dab's part follows from its place, so it stays in that part as others come and go.
    lots = np.rint(points[:, :2] * 10_000).astype(int) @ [7919, 104_729] % 1009 % 20
    held_out, test = lots < 3, (lots >= 3) & (lots < 6)
    training = ~held_out & ~test
    if training.sum() < FEWEST_POINTS or not np.ptp(points[training, 2]):
        return None
    numbers = np.arange(1, len(points) + 1)
    parts = (Part(points[part, :2], points[part, 2:], numbers[part]) for part in (held_out, test))
    return Split(
        _examples(points[training]),
        next(parts),
        next(parts),
        training_row_numbers=numbers[training],
        source="a painting",
    )

"""How an input is laid along the side of a chart. A place on it is a share, from 0 to 1."""

from dataclasses import dataclass
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.explaining.observations import some_of
from fuzzyweb.rules.variables import CategoryInput, NumberInput
from fuzzyweb.web.sources.dataset import Dataset

MOST_BANDS = 160
"""The categories that an axis shows. Any more would be under a pixel or two each."""
FEW_BANDS = 12
"""More categories than this cannot all be named, so they are sorted by the target."""
BUNCHED = 0.04
"""An axis turns logarithmic if half of the values lie within this share of it from zero."""

_SAMPLED_ROWS = 5000


@dataclass(frozen=True)
class NumberAxis:
    """Linear, or with `linear_width` on the scale asinh(value / linear_width)."""

    variable: NumberInput
    linear_width: float | None

    def n_cells(self, wanted: int) -> int:
        return wanted

    def shares(self, column: Array) -> Array:
        """Where the terms see each value: a blank at its stand-in, and a wild one at the end."""
        low, high = self._ends
        return np.clip((self._warped(self.variable.cleaned(column)) - low) / (high - low), 0, 1)

    def values(self, shares: Array) -> Array:
        low, high = self._ends
        warped = low + shares * (high - low)
        return self.linear_width * np.sinh(warped) if self.linear_width else warped

    def cells(self, column: Array, n_cells: int) -> Indices:
        """The cell that holds each value, or -1 for a blank."""
        cells = np.minimum((self.shares(column) * n_cells).astype(int), n_cells - 1)
        return np.where(self.variable.is_blank(column), -1, cells)

    def described(self) -> dict[str, Any]:
        name, low, high = self.variable.name, self.variable.low, self.variable.high
        scale = {"low": low, "high": high, "linear_width": self.linear_width}
        return {"name": name, "kind": "number", **scale}

    @property
    def _ends(self) -> Array:
        return self._warped(np.array([self.variable.low, self.variable.high]))

    def _warped(self, values: Array) -> Array:
        return np.arcsinh(values / self.linear_width) if self.linear_width else values


@dataclass(frozen=True, eq=False)
class CategoryAxis:
    """A band for each of the categories in `codes`."""

    variable: CategoryInput
    codes: Indices

    def n_cells(self, wanted: int) -> int:
        return len(self.codes)

    def shares(self, column: Array) -> Array:
        """The middle of each value's band, or NaN if it has none."""
        bands = self.cells(column, len(self.codes))
        return np.where(bands < 0, np.nan, (bands + 0.5) / len(self.codes))

    def values(self, shares: Array) -> Array:
        return self.codes[(shares * len(self.codes)).astype(int)].astype(float)

    def cells(self, column: Array, n_cells: int) -> Indices:
        """Each value's band, or -1 if it has none."""
        band_of = np.full(len(self.variable.categories) + 1, -1)
        band_of[self.codes] = np.arange(len(self.codes))
        return np.asarray(band_of[_codes(column)])

    def described(self) -> dict[str, Any]:
        names = self.variable.categories
        return {
            "name": self.variable.name,
            "kind": "category",
            "categories": [names[code] for code in self.codes],
            "codes": self.codes.tolist(),
            "n_categories": len(names),
        }


Axis: TypeAlias = NumberAxis | CategoryAxis

_axes: WeakKeyDictionary[Dataset, dict[int, Axis]] = WeakKeyDictionary()
_two_valued: WeakKeyDictionary[Dataset, tuple[bool, ...]] = WeakKeyDictionary()


def axis_of(dataset: Dataset, place: int) -> Axis:
    known, variable = _axes.setdefault(dataset, {}), dataset.inputs[place]
    if place not in known:
        if isinstance(variable, NumberInput):
            known[place] = NumberAxis(variable, _linear_width(variable, dataset, place))
        else:
            known[place] = CategoryAxis(variable, _bands(variable, dataset, place))
    return known[place]


def two_valued(dataset: Dataset) -> tuple[bool, ...]:
    """For each input, whether it takes only two values, and so makes a poor axis."""
    if dataset not in _two_valued:
        places = range(len(dataset.inputs))
        _two_valued[dataset] = tuple(len(np.unique(_values(dataset, p))) <= 2 for p in places)
    return _two_valued[dataset]


def _values(dataset: Dataset, place: int) -> Array:
    """Some of an input's values: from the rows, or without any, from its vocabulary."""
    variable = dataset.inputs[place]
    if isinstance(variable, CategoryInput):
        return np.arange(len(variable.categories), dtype=float)
    if not dataset.split:
        centres = [term.centre for term in variable.terms]
        return np.array([variable.low, variable.fill, variable.high, *centres])
    rows = dataset.split.examples.rows
    return variable.cleaned(rows[some_of(len(rows), _SAMPLED_ROWS), place])


def _linear_width(variable: NumberInput, dataset: Dataset, place: int) -> float | None:
    if dataset.painted is not None or dataset.system:
        return None  # the canvas must hold still under the brush, and a system's edges be straight
    values = _values(dataset, place)
    sizes = np.abs(values[values != 0])
    if not len(sizes) or np.median(sizes) > BUNCHED * (variable.high - variable.low):
        return None
    return max(float(np.quantile(sizes, 0.03)), float(sizes.max()) * 1e-100)


def _bands(variable: CategoryInput, dataset: Dataset, place: int) -> Indices:
    """The commonest categories: in their own order, or if many and unordered, like beside like."""
    count = len(variable.categories)
    if not dataset.split or count <= FEW_BANDS:
        return np.arange(min(count, MOST_BANDS))
    examples = dataset.split.examples
    codes = _codes(examples.rows[:, place])
    known = codes >= 0
    rows = np.bincount(codes[known], minlength=count)
    shown = np.sort(np.argsort(-rows, kind="stable")[:MOST_BANDS])
    if variable.ordered:
        return shown
    means = np.bincount(codes[known], examples.values[known, 0], count) / np.maximum(rows, 1)
    return shown[np.argsort(means[shown], kind="stable")]


def _codes(column: Array) -> Indices:
    return np.nan_to_num(column, nan=-1).astype(int)

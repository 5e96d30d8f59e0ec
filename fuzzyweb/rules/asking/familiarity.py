"""Where the training rows lie, as a mixture of Gaussians. It holds no row.

A row's surprise is minus twice the log of its density under its nearest component.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.rounding import decimals_for
from fuzzyweb.rules.structure import Structure
from fuzzyweb.rules.system import blocks
from fuzzyweb.rules.variables import CategoryInput, NumberInput

_MOST_ROWS, _MOST_FEATURES, _MOST_COMPONENTS, _ROUNDS = 1500, 16, 5, 8
_FEWEST_ROWS = 20  # of a component, so that it gives none of them away
_ROWS_A_FEATURE = 3  # in each component
_FLOOR = 0.02  # of a feature's variance, in every component
_COMMON = 0.05  # of the rows, for a category to be a feature
_RAREST = 0.01  # of unseen rows are to be over the cut
_MARGIN = 4.0  # over the rarest tenth, or the corners of an evenly filled square would be


@dataclass(frozen=True)
class Feature:
    """A number input, or 1 for a `category` and 0 for the others."""

    input: str
    category: str | None
    centre: float
    scale: float

    def values(self, book: Structure, rows: Array) -> Array:
        """NaN where nothing is known. The tails are drawn in, so that they do not decide alone."""
        place = book.place_of(self.input)
        variable, column = book.inputs[place], rows[:, place]
        if isinstance(variable, NumberInput):
            values = column.clip(variable.low, variable.high)
            values[variable.is_blank(column)] = np.nan
        else:
            values = np.where(column >= 0, column == variable.codes[str(self.category)], np.nan)
        halves = ((values - self.centre) / (2 * self.scale)).clip(-1e6, 1e6)
        return 2 * np.arcsinh(halves.astype(np.float32))

    def suits(self, book: Structure) -> bool:
        variable = book.input(self.input) if self.input in book.input_names else None
        if isinstance(variable, CategoryInput):
            return self.category in variable.codes and self.scale > 0
        return bool(variable) and self.category is None and self.scale > 0


@dataclass(frozen=True)
class Component:
    """The lower Cholesky factor of its covariance is `root`, whose lines end at the diagonal."""

    share: float
    mean: list[float]
    root: list[list[float]]

    def __post_init__(self) -> None:
        is_triangular = [*map(len, self.root)] == [*range(1, len(self.mean) + 1)]
        sizes = np.abs([*self.mean, *(value for line in self.root for value in line)])
        is_sound = is_triangular and sizes.max() < 1000 and min(r[-1] for r in self.root) > 0.05
        if not (is_sound and self.share > 0):
            raise ValueError("This is not a Gaussian.")

    @cached_property
    def lower(self) -> Array:
        return np.array([np.pad(line, (0, len(self.root) - len(line))) for line in self.root])


@dataclass(frozen=True)
class Familiarity:
    """A row is unfamiliar if its surprise is over `cut`."""

    features: list[Feature]
    components: list[Component]
    cut: float

    def __post_init__(self) -> None:
        if {len(each.mean) for each in self.components} != {len(self.features)}:
            raise ValueError("The components do not match the features.")

    def excess(self, book: Structure, rows: Array) -> Array:
        """By how much each encoded row's surprise is over the cut."""
        surprises = np.empty(len(rows))
        for places, known, values in self._by_blanks(book, rows):
            gaussians = self._gaussians(known)
            for block in blocks(len(places)):
                surprises[places[block]] = gaussians.surprises(values[:, block]).min(axis=0)
        return surprises - self.cut

    def oddest(self, book: Structure, rows: Array) -> Indices:
        """(2, rows): the places of the two inputs that add most to the surprise."""
        inputs = np.array([book.place_of(feature.input) for feature in self.features])
        oddest = np.empty((2, len(rows)), np.intp)
        for places, known, values in self._by_blanks(book, rows):
            gaussians, own = self._gaussians(known), inputs[known]
            for block in blocks(len(places) if known.any() else 0):
                oddness = gaussians.oddness(values[:, block])
                first = own[oddness.argmax(axis=0)]
                oddest[:, places[block]] = first, own[(oddness * (own[:, None] != first)).argmax(0)]
        return np.sort(oddest, axis=0)

    def draws(self, book: Structure, row: Array, free: Mask, count: int) -> Array:
        """Copies of one row whose `free` numbers are drawn to suit its other values."""
        places = np.array([book.place_of(feature.input) for feature in self.features])
        given = np.array([feature.values(book, row[None])[0] for feature in self.features])
        known, random, drawn = np.isfinite(given) & ~free[places], np.random.default_rng(0), []
        for each in self.components:
            covariance = each.lower @ each.lower.T
            values = each.mean + random.normal(size=(count, len(places))) @ each.lower.T
            slopes = np.linalg.solve(covariance[np.ix_(known, known)], covariance[known])
            drawn.append(values + (given - values)[:, known] @ slopes)
        rows = np.tile(row, (count * len(drawn), 1))
        for feature, place, values in zip(self.features, places, np.vstack(drawn).T, strict=True):
            if free[place] and feature.category is None:
                rows[:, place] = feature.centre + 2 * feature.scale * np.sinh(values / 2)
        return rows

    def _by_blanks(self, book: Structure, rows: Array) -> Iterator[tuple[Indices, Mask, Array]]:
        """For each pattern of blanks: its rows, its known features, and (known, rows) values."""
        values = np.array([feature.values(book, rows) for feature in self.features])
        patterns = np.zeros(len(rows), np.int64)
        for line in np.isnan(values):
            patterns = 2 * patterns + line
        if not patterns.any():
            yield np.arange(len(rows)), np.ones(len(values), bool), values
            return
        for places in map(np.asarray, pd.Series(patterns).groupby(patterns).indices.values()):
            known = np.isfinite(values[:, places[0]])
            yield places, known, values[np.ix_(known, places)]

    def _gaussians(self, known: Mask) -> "_Gaussians":
        """A blank counts as the likeliest value that it could have."""
        roots = np.array([each.lower for each in self.components])
        means = np.array([each.mean for each in self.components])
        offsets = _offsets(np.array([each.share for each in self.components]), roots)
        covariances = roots[:, known] @ roots[:, known].mT
        return _Gaussians(means[:, known], np.linalg.cholesky(covariances), offsets)


class _Gaussians:
    def __init__(self, means: Array, roots: Array, offsets: Array) -> None:
        self._whiteners = np.linalg.inv(roots).astype(np.float32)
        self._means, self.offsets = means[..., None].astype(np.float32), offsets[:, None]

    def _whitened(self, values: Array) -> Array:
        return self._whiteners @ (values - self._means)

    def surprises(self, values: Array) -> Array:
        """(components, rows)"""
        whitened = self._whitened(values)
        return np.einsum("kfr,kfr->kr", whitened, whitened) + self.offsets

    def oddness(self, values: Array) -> Array:
        """(features, rows): each one's part of the Mahalanobis distance² to the nearest mean."""
        parts = (values - self._means) * (self._whiteners.mT @ self._whitened(values))
        nearest = self.surprises(values).argmin(axis=0)
        return np.abs(np.take_along_axis(parts, nearest[None, None], axis=0)[0])


def familiarity_of(book: Structure, rows: Array, names: Sequence[str]) -> Familiarity | None:
    """From shuffled rows, on as many of these inputs as they can bear. None if they are too few."""
    rows = rows[:_MOST_ROWS]
    most = min(_MOST_FEATURES, len(rows) // (2 * _ROWS_A_FEATURE))
    features, lines, complete = list[Feature](), list[Array](), np.ones(len(rows), bool)
    for feature in _features(book, rows, names):
        if len(features) == most:
            break
        line = feature.values(book, rows)
        if (complete & np.isfinite(line)).mean() >= 0.5:
            features.append(feature)
            lines.append(line)
            complete &= np.isfinite(line)
    if not features or complete.sum() < _FEWEST_ROWS:
        return None
    shares, means, roots, surprises = _mixture(np.array(lines)[:, complete])
    components = [
        Component(share, mean, [line[: place + 1] for place, line in enumerate(root)])
        for share, mean, root in zip(
            *(each.astype(float).round(3).tolist() for each in (shares, means, roots)), strict=True
        )
    ]
    rare, rarest = np.quantile(surprises, [0.9, 1 - _RAREST], method="higher")
    cut = max(rarest, rare + _MARGIN)
    return Familiarity(features, components, round(float(cut), 2))


def _features(book: Structure, rows: Array, names: Iterable[str]) -> Iterator[Feature]:
    for name in names:
        variable, column = book.input(name), rows[:, book.place_of(name)]
        if isinstance(variable, NumberInput):
            values = np.sort(column[~variable.is_blank(column)])
            trim = len(values) // 100
            values = values.clip(*values[[trim, -1 - trim]]) if len(values) else values
            if len(values) and (size := np.abs(values).max()) and np.ptp(values):
                centre, scale = size * np.mean(values / size), size * np.std(values / size)
                digits = decimals_for(scale, 4)
                yield Feature(name, None, round(float(centre), digits), round(float(scale), digits))
            continue
        shares = np.bincount(column[column >= 0].astype(int)) / len(column)
        for code in np.argsort(-shares, kind="stable")[: 1 if len(shares) == 2 else 4]:
            if _COMMON <= (share := round(float(shares[code]), 3)) <= 1 - _COMMON:
                scale = round((share * (1 - share)) ** 0.5, 3)
                yield Feature(name, variable.categories[code], share, scale)


def _mixture(values: Array) -> tuple[Array, Array, Array, Array]:
    """Shares, means and roots by hard EM, and each row's surprise had it been left out."""
    size, n_rows = values.shape
    # A step between two of a few values is a surprise, but no endless one.
    gaps = np.diff(np.sort(values, axis=1), axis=1)
    floors = np.diag(_FLOOR + np.square(np.where(gaps > 0, gaps, 5).min(axis=1)) / 25)
    fewest = max(_FEWEST_ROWS, _ROWS_A_FEATURE * size)
    count = int(np.clip(n_rows // (2 * fewest), 1, _MOST_COMPONENTS))
    axis = np.linalg.eigh(np.atleast_2d(np.cov(values)))[1][:, -1]
    owners = np.argsort(np.argsort(axis * np.sign(axis.sum()) @ values)) * count // n_rows
    for _ in range(_ROUNDS):
        counts = np.bincount(owners)
        kept = np.flatnonzero(counts >= min(fewest, counts.max()))
        members = owners == kept[:, None]
        means = np.array([values[:, own].mean(axis=1) for own in members])
        apart = (values[:, own] - mean[:, None] for own, mean in zip(members, means, strict=True))
        roots = np.linalg.cholesky([each @ each.T / each.shape[1] + floors for each in apart])
        gaussians = _Gaussians(means, roots, _offsets(counts[kept] / n_rows, roots))
        surprises = gaussians.surprises(values)
        # By Sherman and Morrison's formula. Otherwise each row would vouch for itself.
        distances, sizes = surprises - gaussians.offsets, counts[kept, None]
        growth = (1 + 2 / sizes) / np.maximum(1 - distances / (sizes - 1), 0.01)
        surprises += members * distances * (growth - 1)
        owners = surprises.argmin(axis=0)
    return counts[kept] / n_rows, means, roots, surprises.min(axis=0)


def _offsets(shares: Array, roots: Array) -> Array:
    """Each component's surprise at its mean."""
    return 2 * (np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1) - np.log(shares))

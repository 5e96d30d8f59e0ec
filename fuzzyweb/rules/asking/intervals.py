"""How far predictions miss, from errors on rows that were left out.

An error is divided by its usual size, which follows the prediction and perhaps one input. The
quantiles of what remains give an interval of any level, as in normalised conformal prediction.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.spelling import counted, percent_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import NumberInput, NumberTarget

LEVEL = 0.9

_MOST_BANDS, _BAND_ROWS = 5, 60
_LEAST_SIZE = 0.05  # of the mean error, since a band with none has only been lucky
_LEAST_GAIN = 12.0  # nats, and a little for each row, for an input to count
_TAILS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.25, 0.375)
_SHARES = (*_TAILS, 0.5, *(1 - tail for tail in reversed(_TAILS)))


@dataclass(frozen=True)
class Bands:
    """The errors' usual `sizes` at some `points` of an input, or else of the prediction."""

    input: str | None
    points: list[float]
    sizes: list[float]

    def __post_init__(self) -> None:
        if len(self.points) != len(self.sizes) or min(self.sizes) < 0:
            raise ValueError("Each point needs a size.")

    def at(self, book: FuzzySystem, rows: Array, scores: Array) -> Array:
        """A blank gets the size of the worst band."""
        values = scores if self.input is None else _column(book, self.input, rows)
        return np.where(
            np.isnan(values), max(self.sizes), np.interp(values, self.points, self.sizes)
        )


@dataclass(frozen=True)
class Errors:
    """One target's, before the link. The `quantiles` are in units of the product of the `bands`."""

    n_rows: int
    bands: list[Bands]
    quantiles: list[float]

    def __post_init__(self) -> None:
        if len(self.quantiles) != len(_SHARES) or self.n_rows < 0:
            raise ValueError("These are not the quantiles of errors.")

    def margins(self, book: FuzzySystem, rows: Array, scores: Array, level: float) -> Array:
        """(2, rows): how far below and above its score each row's interval ends."""
        if self.n_rows < (fewest := fewest_rows(level)):
            raise FuzzywebError(
                f"There are too few rows for a {percent_text(level)} interval. It needs "
                f"{fewest:,}, and the refits left out {counted(self.n_rows, 'row')}."
            )
        tail = (1 - level) / 2
        below, above = np.interp([tail, 1 - tail], _SHARES, self.quantiles)
        sizes = np.ones(len(rows))
        for bands in self.bands:
            sizes *= bands.at(book, rows, scores)
        return np.outer([min(below, 0), max(above, 0)], sizes)


def fewest_rows(level: float) -> int:
    if not 0 < level <= (most := 1 - 2 * _TAILS[0]):
        raise FuzzywebError(f"An interval's level is above 0 and at most {most}, such as 0.9.")
    return int(np.ceil(round(2 / (1 - level), 6)))


def errors_of(book: FuzzySystem, target: int, rows: Array, scores: Array, actual: Array) -> Errors:
    """`scores` are one target's predictions for rows that were left out, before the link."""
    errors, bands = actual - scores, list[Bands]()

    def divide_by_best(candidates: Iterable[Bands], least_gain: float) -> None:
        sized = [(each, each.at(book, rows, scores)) for each in candidates]
        gains = [_gain(np.abs(errors), sizes) for _, sizes in sized]
        if max(gains, default=-np.inf) > least_gain:
            best, sizes = sized[int(np.argmax(gains))]
            bands.append(best)
            errors[:] /= sizes

    if errors.any():
        if last := book.last_values.get(target):
            divide_by_best(_in_proportion(last, _column(book, last, rows)), 0)
        divide_by_best([_bands(None, scores, np.abs(errors))], -np.inf)
        inputs = (_bands(n, _column(book, n, rows), np.abs(errors)) for n in book.input_names)
        divide_by_best(inputs, _LEAST_GAIN + len(rows) / 100)
    return Errors(len(rows), bands, _rounded(np.quantile(errors, _SHARES, method="weibull")))


def _gain(errors: Array, sizes: Array) -> float:
    """The log likelihood under Laplace's distribution, over that with one size for all."""
    return float(
        len(errors) * np.log(errors.mean() / np.mean(errors / sizes)) - np.log(sizes).sum()
    )


def _in_proportion(name: str, values: Array) -> list[Bands]:
    """The errors of a growing series often grow with it, past all that training saw."""
    ends = [float(np.min(values)), 1e6 * float(np.max(values))]
    return [Bands(name, ends, ends)] if ends[0] > 0 else []


def interval_ends(book: FuzzySystem, errors: list[Errors], rows: Array, level: float) -> Array:
    """(2, rows, targets), around what the book predicts in the end."""
    link = LINKS[book.link]
    scores = link.score_of(book.evaluate(rows))
    margins = [
        own.margins(book, rows, column, level) for own, column in zip(errors, scores.T, strict=True)
    ]
    ends = link.stated(scores + np.stack(margins, axis=-1))
    for place, target in enumerate(book.targets):
        if isinstance(target, NumberTarget) and target.low >= 0 and target.name not in book.made:
            ends[..., place] = np.maximum(ends[..., place], np.minimum(scores[:, place], 0))
    for place, name in book.last_values.items():  # with no last value, the errors are unknown
        ends[..., place] += _column(book, name, rows)
    return ends


def _column(book: FuzzySystem, name: str, rows: Array) -> Array:
    variable, column = book.input(name), rows[:, book.place_of(name)]
    if isinstance(variable, NumberInput):
        return np.where(variable.is_blank(column), np.nan, column)
    return np.where(column < 0, np.nan, column)


def _bands(input: str | None, values: Array, sizes: Array) -> Bands:
    """Equal values stay in one band."""
    mean, known = sizes.mean(), np.isfinite(values)
    values, sizes = values[known], sizes[known]
    count = int(
        np.clip(len(values) // _BAND_ROWS, 2 if len(values) >= _BAND_ROWS else 1, _MOST_BANDS)
    )
    if count < 2:
        return Bands(input, [0], _rounded(np.array([mean])))
    ordered = np.sort(values)
    ranks = ordered.searchsorted(values) + ordered.searchsorted(values, "right")
    _, bands, counts = np.unique(ranks * count // (2 * len(values)), False, True, True)
    points = np.bincount(bands, values) / counts
    # A few rows of the mean error steady a small band.
    means = (np.bincount(bands, sizes) + 3 * mean) / (counts + 3)
    return Bands(input, points.tolist(), _rounded(np.maximum(means, _LEAST_SIZE * mean)))


def _rounded(numbers: Array) -> list[float]:
    return [float(f"{number:.4g}") for number in numbers]

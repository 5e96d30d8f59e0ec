"""The terms of classical systems. Each stands alone, so one input may mix them freely.

A shape's `equation` uses only arithmetic, comparisons and NumPy's ufuncs. So an export can run it
on symbols, and print what it does.
"""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.checks import LARGEST, require_term

Role: TypeAlias = Literal["place", "width", "slope", "power"]
"""What a number is: a value of the variable, a distance along it, 1 over that, or no unit."""

SHAPES: dict[str, type["Shape"]] = {}
"""Every subclass of `Shape`, by its word."""

_REACH_POINTS = 2001


class Reach(NamedTuple):
    """Where a term's lower and upper sides are at a half, at 1 and at 0.

    On a side that never falls so far, the value is infinite.
    """

    half: tuple[float, float]
    full: tuple[float, float]
    gone: tuple[float, float]


@dataclass(frozen=True)
class Shape:
    """`word` opens its TERM line, and `labels` name its numbers, which have these `roles`.

    Each pair in `ascending` holds the places of two numbers, of which the first is no greater.
    """

    adds_up: ClassVar[bool] = False
    word: ClassVar[str]
    legend: ClassVar[str]
    labels: ClassVar[tuple[str, ...]]
    roles: ClassVar[tuple[Role, ...]]
    ascending: ClassVar[tuple[tuple[int, int], ...]] = ()

    name: str
    numbers: tuple[float, ...]
    pinned: bool = False

    def __init_subclass__(cls) -> None:
        SHAPES[cls.word] = cls

    def __post_init__(self) -> None:
        object.__setattr__(self, "numbers", numbers := tuple(map(float, self.numbers)))
        require_term(self.name, *numbers)
        opening = f"The {self.word} {self.name!r}"
        if len(numbers) != len(self.labels):
            raise FuzzywebError(f"{opening} needs {len(self.labels)} numbers, not {len(numbers)}.")
        for first, second in self.ascending:
            if numbers[first] > numbers[second]:
                raise FuzzywebError(
                    f"{opening} has {numbers[first]:g} before {numbers[second]:g}, but these "
                    "numbers must not fall."
                )
        if min(self._with_role("width"), default=1) < 1 / LARGEST:
            raise FuzzywebError(f"{opening} needs a width above zero.")

    def equation(self, x: Any, *numbers: Any) -> Any:
        raise NotImplementedError

    def membership(self, values: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(self.equation(values, *self.numbers), dtype=float)

    def with_numbers(self, numbers: Iterable[float]) -> Self:
        return replace(self, numbers=tuple(numbers))

    @property
    def places(self) -> list[float]:
        return self._with_role("place")

    @property
    def centre(self) -> float:
        return statistics.median(self.places)

    def _with_role(self, role: Role) -> list[float]:
        return [n for n, own in zip(self.numbers, self.roles, strict=True) if own == role]


def _rise(x: Any, start: Any, end: Any) -> Any:
    """A straight edge from 0 to 1. A vertical one is 1 at its corner."""
    if start == end:
        return 1.0 * (x >= end)
    return np.minimum(np.maximum((x - start) / (end - start), 0.0), 1.0)


def _fall(x: Any, start: Any, end: Any) -> Any:
    return 1.0 * (x <= start) if start == end else _rise(x, end, start)


def _eased(z: Any) -> Any:
    """Two parabolas that lead from 0 to 1."""
    return 2.0 * np.square(np.minimum(z, 0.5)) + (0.5 - 2.0 * np.square(np.minimum(1.0 - z, 0.5)))


def _bump(z: Any) -> Any:
    return np.exp(-0.5 * np.square(np.minimum(np.abs(z), 50.0)))


def _logistic(z: Any) -> Any:
    return 1.0 / (1.0 + np.exp(np.minimum(-z, 700.0)))


class Triangular(Shape):
    word, legend = "triangle", "straight from 0 at a, to 1 at b, to 0 at c"
    labels, roles, ascending = ("a", "b", "c"), ("place",) * 3, ((0, 1), (1, 2))

    def equation(self, x: Any, *n: Any) -> Any:
        return np.minimum(_rise(x, n[0], n[1]), _fall(x, n[1], n[2]))


class Trapezoidal(Shape):
    word, legend = "trapezoid", "straight from 0 at a to 1 at b, and from 1 at c to 0 at d"
    labels, roles, ascending = ("a", "b", "c", "d"), ("place",) * 4, ((0, 1), (2, 3))

    def equation(self, x: Any, *n: Any) -> Any:
        return np.minimum(_rise(x, n[0], n[1]), _fall(x, n[2], n[3]))


class Rising(Shape):
    word, legend = "rising", "straight from 0 at a to 1 at b"
    labels, roles, ascending = ("a", "b"), ("place",) * 2, ((0, 1),)

    def equation(self, x: Any, *n: Any) -> Any:
        return _rise(x, *n)


class Falling(Shape):
    word, legend = "falling", "straight from 1 at a to 0 at b"
    labels, roles, ascending = ("a", "b"), ("place",) * 2, ((0, 1),)

    def equation(self, x: Any, *n: Any) -> Any:
        return 1.0 * (x < n[0]) if n[0] == n[1] else _fall(x, *n)


class SCurve(Shape):
    word, legend = "s-curve", "two parabolas from 0 at a to 1 at b"
    labels, roles, ascending = ("a", "b"), ("place",) * 2, ((0, 1),)

    def equation(self, x: Any, *n: Any) -> Any:
        return _eased(_rise(x, *n))


class ZCurve(Shape):
    word, legend = "z-curve", "two parabolas from 1 at a to 0 at b"
    labels, roles, ascending = ("a", "b"), ("place",) * 2, ((0, 1),)

    def equation(self, x: Any, *n: Any) -> Any:
        return _eased(_fall(x, *n))


class PiCurve(Shape):
    word, legend = "pi-curve", "an s-curve from a to b, times a z-curve from c to d"
    labels, roles, ascending = ("a", "b", "c", "d"), ("place",) * 4, ((0, 1), (2, 3))

    def equation(self, x: Any, *n: Any) -> Any:
        return _eased(_rise(x, n[0], n[1])) * _eased(_fall(x, n[2], n[3]))


class Normal(Shape):
    word, legend = "gaussian", "exp(-((x - c) / s)^2 / 2)"
    labels, roles = ("c", "s"), ("place", "width")

    def equation(self, x: Any, *n: Any) -> Any:
        return _bump((x - n[0]) / n[1])


class TwoNormals(Shape):
    word, legend = "two-gaussians", "gaussian c, s below c, times gaussian d, t above d"
    labels, roles = ("c", "s", "d", "t"), ("place", "width") * 2

    def equation(self, x: Any, *n: Any) -> Any:
        return _bump(np.minimum(x - n[0], 0.0) / n[1]) * _bump(np.maximum(x - n[2], 0.0) / n[3])


class Bell(Shape):
    word, legend = "bell", "1 / (1 + |(x - c) / w|^(2 * p))"
    labels, roles = ("c", "w", "p"), ("place", "width", "power")

    def equation(self, x: Any, *n: Any) -> Any:
        return _logistic(-2.0 * n[2] * np.log(np.maximum(np.abs((x - n[0]) / n[1]), 1e-300)))


class Sigmoid(Shape):
    word, legend = "sigmoid", "1 / (1 + exp(-k * (x - c)))"
    labels, roles = ("c", "k"), ("place", "slope")

    def equation(self, x: Any, *n: Any) -> Any:
        return _logistic(n[1] * (x - n[0]))


class SigmoidDifference(Shape):
    word, legend = "sigmoid-difference", "the gap between sigmoid c, k and sigmoid d, m"
    labels, roles = ("c", "k", "d", "m"), ("place", "slope") * 2

    def equation(self, x: Any, *n: Any) -> Any:
        return np.abs(_logistic(n[1] * (x - n[0])) - _logistic(n[3] * (x - n[2])))


class SigmoidProduct(Shape):
    word, legend = "sigmoid-product", "sigmoid c, k times sigmoid d, m"
    labels, roles = ("c", "k", "d", "m"), ("place", "slope") * 2

    def equation(self, x: Any, *n: Any) -> Any:
        return _logistic(n[1] * (x - n[0])) * _logistic(n[3] * (x - n[2]))


def grid_with_corners(places: Iterable[float], low: float, high: float, count: int) -> Array:
    """Even steps over a range, with each corner in it and a value between every two."""
    corners = np.unique(np.clip([low, high, *places], low, high))
    between = [(a + b) / 2 for a, b in pairwise(corners)]
    return np.unique([*np.linspace(low, high, count), *corners, *between])


@lru_cache(4096)
def reach_within(shape: Shape, low: float, high: float) -> Reach | None:
    """Measured over a range, to three figures but for corners. None if it never holds by half."""
    x = grid_with_corners(shape.places, low, high, _REACH_POINTS)
    truth = shape.membership(x)
    if truth.max() < 0.5:
        return None

    def ends(inside: Any, open_ends: bool, outward: int = 0) -> tuple[float, float]:
        first, last = np.flatnonzero(inside)[[0, -1]]
        return (
            -math.inf if open_ends and not first else float(x[max(first - outward, 0)]),
            math.inf if open_ends and last == len(x) - 1 else float(x[last + outward]),
        )

    # A curve that only nears its top has no corner there, so 99% of the top counts as full.
    is_cornered = set(shape.roles) <= {"place", "width"}
    full = ends(truth >= truth.max() * (1 if is_cornered else 0.99), open_ends=False)
    half, gone = ends(truth >= 0.5 - 1e-12, open_ends=True), ends(truth > 0, True, outward=1)
    span = min(half[1] - half[0] or math.inf, high - low)
    decimals = 2 - math.floor(math.log10(span / 1.5))

    def brief(value: float) -> float:
        return value if value in shape.places else round(value, decimals)

    return Reach(*((brief(first), brief(last)) for first, last in (half, full, gone)))

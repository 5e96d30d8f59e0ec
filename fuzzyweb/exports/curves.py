"""The shapes of terms, as the exports write them. No other export module knows a shape.

A curve gives its formula in any `Dialect`, and its name among the shapes of FLL and of FIS.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.terms import Gaussian, Triangle
from fuzzyweb.rules.variables import NumberInput

FAR = 10 * LARGEST
"""Beyond every input. FLL and FIS have no flat sides, so there the curve starts to fall."""


class Parameter(NamedTuple):
    """One number of a term. A workbook refers to its cell, and other formats write its value."""

    input: str
    term: str
    field: str
    value: float


class Native(NamedTuple):
    """A shape that a format has a name for."""

    name: str
    numbers: tuple[float, ...]


class Dialect:
    """How a language writes arithmetic. This one is C's and Python's, given a function `clamp`."""

    exp, power, minus = "exp", "pow", "-"
    widths_to_zero = 30
    """So far from its centre, a bell counts as having reached 0."""

    def number(self, value: float) -> str:
        return repr(float(value))

    def parameter(self, parameter: Parameter) -> str:
        return self.number(parameter.value)

    def clamp(self, x: str, low: str, high: str) -> str:
        return f"clamp({x}, {low}, {high})"

    def ramp(self, x: str, zero: Parameter, one: Parameter) -> str:
        """A straight line from 0 at `zero` to 1 at `one`, in either direction, and flat beyond."""
        start, end = self.parameter(zero), self.parameter(one)
        line = f"({x} - {start}) / ({end} - {start})"
        return self.clamp(line, self.number(0), self.number(1))


class Curve(Protocol):
    """`fll` and `fis` are None where the format has no such shape.

    `finest_edge` is the shortest distance over which the native shape's comparisons matter.
    """

    @property
    def parameters(self) -> Sequence[Parameter]: ...
    @property
    def fll(self) -> Native | None: ...
    @property
    def fis(self) -> Native | None: ...
    @property
    def finest_edge(self) -> float: ...
    def formula(self, x: str, dialect: Dialect) -> str: ...


@dataclass(frozen=True)
class Bell:
    """exp(-((x - centre) / width)²), which FLL and FIS write with σ = width / √2."""

    centre: Parameter
    width: Parameter
    flat_below: bool
    flat_above: bool

    @classmethod
    def of(cls, variable: NumberInput, terms: Sequence[Gaussian]) -> "Bell":
        (term,) = terms
        centre, width = (_parameter(variable, term, field) for field in ("centre", "width"))
        return cls(centre, width, term.shape == "flat_below", term.shape == "flat_above")

    @property
    def parameters(self) -> Sequence[Parameter]:
        return self.centre, self.width

    def formula(self, x: str, dialect: Dialect) -> str:
        distance = f"({x} - {dialect.parameter(self.centre)}) / {dialect.parameter(self.width)}"
        low = dialect.number(0 if self.flat_below else -dialect.widths_to_zero)
        high = dialect.number(0 if self.flat_above else dialect.widths_to_zero)
        square = f"{dialect.power}({dialect.clamp(distance, low, high)}, 2)"
        return f"{dialect.exp}({dialect.minus}{square})"

    @property
    def fll(self) -> Native:
        left, right, sigma = self._plateau
        if left == right:
            return Native("Gaussian", (left, sigma))
        return Native("GaussianProduct", (left, sigma, right, sigma))

    @property
    def fis(self) -> Native:
        left, right, sigma = self._plateau
        if left == right:
            return Native("gaussmf", (sigma, left))
        return Native("gauss2mf", (sigma, left, sigma, right))

    @property
    def finest_edge(self) -> float:
        return self.width.value if self.flat_below or self.flat_above else math.inf

    @property
    def _plateau(self) -> tuple[float, float, float]:
        centre, sigma = self.centre.value, self.width.value / math.sqrt(2)
        return -FAR if self.flat_below else centre, FAR if self.flat_above else centre, sigma


@dataclass(frozen=True)
class Trapezoid:
    """The sum of neighbouring triangles. Each edge is (where it is 0, where it is 1), if any."""

    rising: tuple[Parameter, Parameter] | None = None
    falling: tuple[Parameter, Parameter] | None = None

    @classmethod
    def of(cls, variable: NumberInput, terms: Sequence[Triangle]) -> "Trapezoid":
        knots = [_parameter(variable, term, "centre") for term in variable.terms]
        first, last = (variable.term_names.index(term.name) for term in (terms[0], terms[-1]))
        return cls(
            (knots[first - 1], knots[first]) if first > 0 else None,
            (knots[last + 1], knots[last]) if last < len(knots) - 1 else None,
        )

    @classmethod
    def over_codes(cls, first: int, last: int) -> "Trapezoid":
        """1 at these codes of categories and those between, and 0 at every other."""
        places = (first - 0.5, first, last + 0.5, last)
        a, b, d, c = (Parameter("", "", "code", place) for place in places)
        return cls((a, b), (d, c))

    @property
    def parameters(self) -> Sequence[Parameter]:
        return [knot for edge in self._edges for knot in edge]

    def formula(self, x: str, dialect: Dialect) -> str:
        return " * ".join(dialect.ramp(x, *edge) for edge in self._edges) or dialect.number(1)

    @property
    def fll(self) -> Native:
        return self._native("Triangle", "Trapezoid")

    @property
    def fis(self) -> Native:
        return self._native("trimf", "trapmf")

    @property
    def finest_edge(self) -> float:
        return min((abs(one.value - zero.value) for zero, one in self._edges), default=math.inf)

    @property
    def _edges(self) -> list[tuple[Parameter, Parameter]]:
        return [edge for edge in (self.rising, self.falling) if edge]

    def _native(self, pointed: str, flat_topped: str) -> Native:
        a, b = (knot.value for knot in self.rising) if self.rising else (-2 * FAR, -FAR)
        d, c = (knot.value for knot in self.falling) if self.falling else (2 * FAR, FAR)
        return Native(pointed, (a, b, d)) if b == c else Native(flat_topped, (a, b, c, d))


EVERYWHERE = Trapezoid()

_CURVES: dict[type, Callable[[NumberInput, Sequence[Any]], Curve]] = {
    Gaussian: Bell.of,
    Triangle: Trapezoid.of,
}


def curve_of(variable: NumberInput, term_names: Sequence[str]) -> Curve:
    """The membership of one term, or of a run of neighbours added up."""
    terms = [variable.term(name) for name in term_names]
    return _CURVES[type(terms[0])](variable, terms)


def _parameter(variable: NumberInput, term: Any, field: str) -> Parameter:
    return Parameter(variable.name, term.name, field, float(getattr(term, field)))

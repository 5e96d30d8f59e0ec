"""Arithmetic that prints itself. Run on a `Symbol`, an equation gives its formula in a language."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from fuzzyweb.errors import FuzzywebError

_SUM, _PRODUCT, _WHOLE = range(3)  # how tightly a text binds
_OPERATORS = {
    "add": ("+", _SUM),
    "subtract": ("-", _SUM),
    "multiply": ("*", _PRODUCT),
    "divide": ("/", _PRODUCT),
}
_COMPARISONS = {"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="}

FUNCTIONS = {
    **{name: f"{name}({{0}})" for name in ("exp", "log", "sqrt", "sin", "cos", "tan")},
    "absolute": "abs({0})",
    "square": "pow({0}, 2)",
    "power": "pow({0}, {1})",
    "minimum": "min({0}, {1})",
    "maximum": "max({0}, {1})",
    "clip": "min(max({0}, {1}), {2})",
}
"""The usual spelling of each ufunc that is no operator. A language changes those that it must."""

CAPITALISED = {name: spelling.upper() for name, spelling in FUNCTIONS.items()} | {
    "log": "LN({0})",
    "square": "POWER({0}, 2)",
    "power": "POWER({0}, {1})",
}
"""Those of SQL and of spreadsheets."""


class Symbol(NDArrayOperatorsMixin):
    """A formula. A number that is written as a name, such as a cell's, also has its `value`."""

    def __init__(self, language: "Language", text: str, value: float | None = None) -> None:
        self.language, self.text, self.value = language, text, value
        self.binding = _WHOLE
        self.made_by: tuple[str, Sequence[Any]] = "", ()

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        if self.value is None:
            raise FuzzywebError("An equation that branches on its input cannot be exported.")
        return bool(self.value)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, out: Any = None) -> Any:
        values: list[Any] = [each.value if isinstance(each, Symbol) else each for each in operands]
        is_known = None not in values
        if is_known and ufunc in (np.equal, np.not_equal):
            return ufunc(*values)
        result = self.language.applied(ufunc.__name__, operands)
        result.value = float(ufunc(*values)) if is_known else None
        return result

    def clip(self, low: Any, high: Any, out: Any = None) -> "Symbol":
        return self.language.applied("clip", (self, low, high))


class Language:
    """How a language spells arithmetic. Truth is a number, 1 or 0."""

    functions: ClassVar[Mapping[str, str]] = FUNCTIONS
    choice: ClassVar[str]
    """{1} where the test {0} holds, and else {2}."""

    def number(self, value: float) -> str:
        return repr(float(value))

    def symbol(self, text: str) -> Symbol:
        """Of a name, a call, or anything else that needs no brackets."""
        return Symbol(self, text)

    def text(self, operand: Any, binding: int = _SUM) -> str:
        if not isinstance(operand, Symbol):
            return self.number(operand)
        return operand.text if operand.binding >= binding else f"({operand.text})"

    def where(self, test: str, then: Any, otherwise: Any) -> Symbol:
        return self.symbol(self.choice.format(test, self.text(then), self.text(otherwise)))

    def truth(self, test: str) -> Symbol:
        return self.where(test, 1, 0)

    def compared(self, left: str, sign: str, right: str) -> Symbol:
        return self.truth(f"{left} {sign} {right}")

    def negative(self, operand: Symbol) -> Symbol:
        result = self.symbol(f"-{self.text(operand, _WHOLE)}")
        result.binding = _PRODUCT
        return result

    def applied(self, name: str, operands: Sequence[Any]) -> Symbol:
        """Brackets keep the order of operations, so the formula rounds as the library does."""
        first, last = operands[0], operands[-1]
        if name == "minimum" and _is_floored_below(first, last):
            return self.applied("clip", (*first.made_by[1], last))
        if name == "negative":
            return self.negative(first)
        if name in _COMPARISONS:
            return self.compared(self.text(first), _COMPARISONS[name], self.text(last))
        if name == "multiply" and not isinstance(first, Symbol) and first == 1:
            return last
        if name in _OPERATORS:
            sign, binding = _OPERATORS[name]
            result = self.symbol(
                f"{self.text(first, binding)} {sign} {self.text(last, binding + 1)}"
            )
            result.binding = binding
        elif name in self.functions:
            result = self.symbol(self.functions[name].format(*map(self.text, operands)))
        else:
            raise FuzzywebError(f"An equation uses NumPy's {name}, which exports cannot spell.")
        result.made_by = name, operands
        return result


def _is_floored_below(operand: Any, ceiling: Any) -> bool:
    """Then min(max(x, floor), ceiling) is a clip, which is shorter where there is no min."""
    if not isinstance(operand, Symbol) or operand.made_by[0] != "maximum":
        return False
    floor = operand.made_by[1][1]
    return not isinstance(floor, Symbol) and not isinstance(ceiling, Symbol) and floor <= ceiling

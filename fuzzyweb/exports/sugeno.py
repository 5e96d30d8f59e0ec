"""What FLL and FIS share: a rule book is a zero-order Takagi-Sugeno system."""

import math

from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.spelling import number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, Input, NumberTarget

FAR = 10 * LARGEST
"""Beyond every input: where the unused side of a flat-sided term starts to fall."""


def sigma(term: Gaussian) -> float:
    """Both formats write a Gaussian as exp(-(x - c)² / 2σ²)."""
    return term.width / math.sqrt(2)


def plateau(term: Gaussian) -> tuple[float, float]:
    """The two centres of a two-sided Gaussian, which is 1 between them."""
    return (-FAR, term.centre) if term.shape == "flat_below" else (term.centre, FAR)


def crisp(code: int) -> tuple[float, float, float]:
    """A triangle that is 1 at a category's code, and 0 at every other."""
    return code - 0.5, code, code + 0.5


def input_range(variable: Input) -> tuple[float, float]:
    if isinstance(variable, CategoryInput):
        return UNSEEN, len(variable.categories) - 1
    return variable.low, variable.high


def output_ranges(book: FuzzySystem) -> list[tuple[float, float]]:
    """Wide enough for every consequent, since a user may write one beyond the target's range."""
    ends = [(t.low, t.high) for t in book.targets if isinstance(t, NumberTarget)]
    ends = ends or [(0, 1)] * len(book.output_names)
    pairs = zip(ends, book.consequents.T, strict=True)
    return [(min(low, *values), max(high, *values)) for (low, high), values in pairs]


def consequent_names(book: FuzzySystem) -> list[str]:
    return [*(f"rule_{number}" for number in range(1, len(book.rules) + 1)), "otherwise"]


def numbers(*values: float) -> str:
    return " ".join(map(number_text, values))

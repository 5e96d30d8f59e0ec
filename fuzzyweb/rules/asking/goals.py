"""What a changed row is to reach."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Mask
from fuzzyweb.rules.explaining.dataframes import output_place
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.spelling import grouped_text, listed, name_text, term_text
from fuzzyweb.rules.system import FuzzySystem


@dataclass(frozen=True)
class Goal:
    """The class `output`, or that target from `low` to `high`."""

    output: int
    low: float = -np.inf
    high: float = np.inf

    def text(self, book: FuzzySystem) -> str:
        if book.class_target:
            name = term_text(book.output_names[self.output])
            return f"{name_text(book.class_target.name)} is {name}"
        ends = {"at least": self.low, "at most": self.high}.items()
        limits = (f"{words} {grouped_text(end)}" for words, end in ends if np.isfinite(end))
        return f"{name_text(book.result_names[self.output])} is {' and '.join(limits)}"

    def judged(self, book: FuzzySystem, results: Array) -> tuple[Mask, Array]:
        """Whether each row reaches it, and by what share of the output's span it falls short."""
        own = results[:, self.output]
        if book.class_target:
            return book.class_codes(results) == self.output, -np.log(own + 1e-300) / 5
        gap = np.maximum(self.low - own, own - self.high) / book.spans[self.output]
        return gap <= 0, gap.clip(0)


def goal_of(
    book: FuzzySystem, at_least: float | None, at_most: float | None, to: object, output: object
) -> Goal:
    ends = [end for end in (at_least, at_most) if end is not None]
    if book.class_target:
        if ends or (place := output_place(book, to)) is None:
            raise FuzzywebError(f"The goal must be to reach a class: {listed(book.output_names)}.")
        return Goal(place)
    if to is not None or not ends or not all(isinstance(e, Real) and np.isfinite(e) for e in ends):
        raise FuzzywebError("The goal must be at least a number, at most a number, or both.")
    if ends != sorted(ends):
        raise FuzzywebError("The goal's least value is above its greatest.")
    if output is None and len(book.targets) > 1:
        raise FuzzywebError(f"Name the goal's output: {listed(book.result_names)}.")
    place = Names(book.result_names).find(str(output))
    low, high = -np.inf if at_least is None else at_least, np.inf if at_most is None else at_most
    return Goal((output_place(book, output) or 0) if place is None else place, low, high)

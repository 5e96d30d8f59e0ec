"""Questions that take a search. Each stands until the explanation is closed."""

from typing import Annotated

from msgspec import Meta, field

from fuzzyweb.data.table import PAGE_LIMITS
from fuzzyweb.rules.asking.goals import Goal, goal_of
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.web.messages import Message, Number


class Counterfactuals(Message, frozen=True):
    """What would bring the explained row to the class `to`, or its `output` within limits?"""

    vary: Annotated[tuple[str, ...], Meta(max_length=PAGE_LIMITS.columns)]
    at_least: Number | None = None
    at_most: Number | None = None
    to: str | None = None
    output: str | None = None

    def goal(self, book: FuzzySystem) -> Goal:
        return goal_of(book, self.at_least, self.at_most, self.to, self.output)


class Bounds(Message, frozen=True):
    """How high and how low can `output` go here? An end that is None is left open."""

    ranges: dict[str, tuple[Number | None, Number | None]] = field(default_factory=dict)
    categories: dict[str, list[str]] = field(default_factory=dict)
    output: str | None = None

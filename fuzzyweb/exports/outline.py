"""A rule book as the steps that every export takes: memberships, votes, and sums of parts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzyweb.exports.curves import Dialect, curve_of
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, CategoryInput, Label, NumberInput, NumberTarget


class Program(Dialect, ABC):
    """A dialect that can also ask about the row at hand. Truth is a number, 1 or 0."""

    log = "log"

    def __init__(self, book: FuzzySystem) -> None:
        self.book = book

    @abstractmethod
    def value(self, variable: NumberInput) -> str:
        """The row's number, filled if it is blank, and clamped to its range."""

    @abstractmethod
    def is_blank(self, variable: NumberInput) -> str: ...

    @abstractmethod
    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> str: ...

    def membership(self, statement: Condition) -> str:
        variable = self.book.input(statement.input)
        covered = statement.covered(variable)
        if isinstance(variable, CategoryInput):
            return self.is_among(variable, covered)
        if covered == (BLANK,):
            return self.is_blank(variable)
        return curve_of(variable, covered).formula(self.value(variable), self)

    def amount(self, part: "Part") -> str:
        """The part's value, written so that the number which the rule prints is in view."""
        stated = self.number(part.rule.consequent.numbers[part.output])
        return f"{self.log}({stated})" if LINKS[self.book.link].multiplies else stated

    def factors(
        self, rule: Rule, membership: Callable[[Condition], str], weight: str | None = None
    ) -> list[str]:
        """What is multiplied to give the rule's vote: its weight, and its conditions' truths."""
        truths = [
            f"(1 - {membership(affirmed(c))})" if c.negated else membership(c)
            for c in rule.conditions
        ]
        if truths and rule.weight == 1 and not weight:
            return truths
        return [weight or self.number(rule.weight), *truths]


class Part(NamedTuple):
    """The rule at `place` among `book.all_rules` adds its share of `value` to an output's score."""

    place: int
    rule: Rule
    output: int

    @property
    def value(self) -> float:
        return float(self.rule.values[self.output])


def parts(book: FuzzySystem) -> list[Part]:
    """In the order of the rules. A rule has no part in a class that it says nothing of."""
    return [
        Part(place, rule, output)
        for place, rule in enumerate(book.all_rules)
        for output, value in enumerate(rule.values)
        if value
        or not book.class_target
        or not rule.conditions
        or output == rule.consequent.subject
    ]


def parts_by_output(book: FuzzySystem) -> list[list[Part]]:
    grouped: list[list[Part]] = [[] for _ in book.output_names]
    for part in parts(book):
        grouped[part.output].append(part)
    return grouped


def affirmed(condition: Condition) -> Condition:
    return replace(condition, negated=False)


def statements(book: FuzzySystem) -> list[Condition]:
    """Each condition once, without its NOT, in the order of the inputs."""
    found = dict.fromkeys(affirmed(c) for rule in book.rules for c in rule.conditions)
    return sorted(found, key=lambda statement: book.place_of(statement.input))


def averages(book: FuzzySystem) -> bool:
    """Whether a rule's share is its vote divided by all the votes, or else the vote itself."""
    return FORMS[book.form].averages


def held_targets(book: FuzzySystem) -> list[NumberTarget]:
    """The targets, if predictions are clamped to their ranges."""
    return [t for t in book.targets if isinstance(t, NumberTarget) and book.is_held_to_range]


def rule_name(book: FuzzySystem, rule: Rule) -> str:
    return f"rule {rule.number}" if rule.conditions else FORMS[book.form].base_name.lower()


def class_labels(book: FuzzySystem) -> list[Label]:
    """As Python's own types. A book for numbers has none."""
    labels = book.class_target.classes if book.class_target else ()
    return [label.item() if isinstance(label, np.generic) else label for label in labels]

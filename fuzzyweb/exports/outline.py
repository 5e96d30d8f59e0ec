"""The pieces of a rule book that exports write: memberships, votes and amounts."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports.curves import Curve, numbers_of
from fuzzyweb.exports.symbols import Language, Symbol
from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.consequents import Linear
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.operators import NORMS
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Term
from fuzzyweb.rules.variables import BLANK, CategoryInput, Input, Label, NumberInput, NumberTarget


class Addend(NamedTuple):
    """The rule at `place` among `book.all_rules` adds its share of `line` to an output's score.

    An effect's line is the number that it prints, which may be a factor.
    """

    place: int
    rule: Rule
    output: int
    line: Linear


class Program(Language, ABC):
    """A language that can also ask about the row at hand."""

    widths_to_zero = 30

    def __init__(self, book: FuzzySystem) -> None:
        self.book = book

    @abstractmethod
    def value(self, variable: NumberInput) -> Symbol:
        """The row's number, filled if it is blank, and held to its `limits`."""

    @abstractmethod
    def filled(self, variable: NumberInput) -> Symbol:
        """The same without its limits. It is asked only of a last value."""

    @abstractmethod
    def is_blank(self, variable: NumberInput) -> Symbol: ...

    @abstractmethod
    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> Symbol: ...

    def joined(self, norm: str, values: Sequence[Any]) -> Any:
        """By halves if a norm may repeat its operands, or a long chain would double at each."""
        if len(values) < 4 or norm in ("sum", "prod"):
            return reduce(NORMS[norm], values)
        halves = values[: len(values) // 2], values[len(values) // 2 :]
        return NORMS[norm](*(self.joined(norm, half) for half in halves))

    def term_numbers(self, variable: NumberInput, term: Term) -> Sequence[Any]:
        return numbers_of(term)

    def line_numbers(self, addend: Addend) -> Sequence[Any]:
        return addend.line.numbers

    def membership(self, statement: Condition) -> Any:
        variable = self.book.input(statement.input)
        covered = statement.covered(variable)
        if isinstance(variable, CategoryInput):
            return self.is_among(variable, covered)
        if covered == (BLANK,):
            return self.is_blank(variable)
        return Curve.of(variable, covered).formula(
            self.value(variable), lambda t: self.term_numbers(variable, t), self.widths_to_zero
        )

    def vote(self, rule: Rule, terms: Mapping[Condition, Symbol], weight: Any) -> Any:
        if not rule.conditions:
            return weight
        truths = [1 - terms[affirmed(c)] if c.negated else terms[c] for c in rule.conditions]
        operators = self.book.operators
        norm = operators.disjunction if rule.connective == "or" else operators.conjunction
        return weight * self.joined(norm, truths)

    def amount(self, addend: Addend) -> Any:
        """The addend's value, written so that the numbers which the rule prints are in view."""
        constant, *slopes = self.line_numbers(addend)
        if LINKS[self.book.link].multiplies:
            return self.applied("log", [constant])
        products = []
        for slope, (name, _) in zip(slopes, addend.line.slopes, strict=True):
            variable = self.book.input(name)
            assert isinstance(variable, NumberInput)
            products.append(slope * self.value(variable))
        return constant + self.joined("sum", products) if products else constant

    def plus_last(self, output: int, value: Any) -> Any:
        """An output as it leaves the book: a change is added to the last value."""
        variable = last_inputs(self.book).get(output)
        return value + self.filled(variable) if variable else value


def last_inputs(book: FuzzySystem) -> dict[int, NumberInput]:
    """For each output that is a change, by its place: the input to which it is added."""
    found = {place: book.input(name) for place, name in book.last_values.items()}
    return {place: v for place, v in found.items() if isinstance(v, NumberInput)}


def read_inputs(book: FuzzySystem) -> list[Input]:
    """Those that the rules use, and the last values."""
    return [variable for variable in book.inputs if variable.name in book.needed_inputs]


def takes_truths(variable: NumberInput) -> bool:
    """Whether true and yes stand for 1."""
    return (variable.low, variable.high) == (0, 1)


def groups_with_points(book: FuzzySystem, variable: NumberInput) -> bool:
    """Whether the text 4.500 meant 4500 in training. An export then takes no such text."""
    return book.schema.format(variable.name).decimal == ","


def voting_rules(book: FuzzySystem) -> Sequence[Rule]:
    """A classical book's OTHERWISE is a default, and has no vote."""
    return book.rules if book.is_classical else book.all_rules


def addends(book: FuzzySystem) -> list[Addend]:
    """In the order of the rules. A rule adds nothing to an output that it says nothing of."""
    if book.is_classical:
        return [
            Addend(place, rule, book.output_names.index(said.output), line)
            for place, rule in enumerate(book.rules)
            for said in rule.said
            if isinstance(line := book.output(said.output).term(said.term), Linear)
        ]
    return [
        Addend(place, rule, output, Linear(rule.consequent.numbers[output]))
        for place, rule in enumerate(book.all_rules)
        for output, value in enumerate(rule.values)
        if value
        or not book.class_target
        or not rule.conditions
        or output == rule.consequent.subject
    ]


def addends_by_output(book: FuzzySystem) -> list[list[Addend]]:
    grouped: list[list[Addend]] = [[] for _ in book.output_names]
    for addend in addends(book):
        grouped[addend.output].append(addend)
    return grouped


def affirmed(condition: Condition) -> Condition:
    return replace(condition, negated=False)


def statements(book: FuzzySystem) -> list[Condition]:
    """Each condition once, without its NOT, in the order of the inputs."""
    found = dict.fromkeys(affirmed(c) for rule in book.rules for c in rule.conditions)
    return sorted(found, key=lambda statement: book.place_of(statement.input))


def limits(variable: NumberInput) -> tuple[float, float]:
    return (variable.low, variable.high) if variable.clamps else (-LARGEST, LARGEST)


def held_targets(book: FuzzySystem) -> dict[int, NumberTarget]:
    """By their places, the targets whose predictions are clamped to their ranges."""
    return {
        place: target
        for place, target in enumerate(book.targets)
        if isinstance(target, NumberTarget) and np.isfinite(book.held_ranges[0, place])
    }


def defaults(book: FuzzySystem) -> list[float]:
    """Each classical output's prediction where no rule fires. NaN is blank."""
    stated = [conclusion.default for conclusion in book.conclusions]
    return [float(default) for default in np.clip(stated, *book.held_ranges)]


def require_weighted(book: FuzzySystem, format: str) -> None:
    for output in book.outputs:
        if output.is_fuzzy:
            raise FuzzywebError(
                f"{format} cannot hold Mamdani rules: for each row, it would have to sample the "
                f"union of their terms to find its {output.defuzzifier.name}. Export C, Python, "
                "FIS or FLL instead."
            )


def rule_name(book: FuzzySystem, rule: Rule) -> str:
    return f"rule {rule.number}" if rule.conditions else FORMS[book.form].base_name.lower()


def class_labels(book: FuzzySystem) -> list[Label]:
    """As Python's own types. A book for numbers has none."""
    labels = book.class_target.classes if book.class_target else ()
    return [label.item() if isinstance(label, np.generic) else label for label in labels]

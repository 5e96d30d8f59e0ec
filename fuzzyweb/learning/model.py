"""A rule book as training sees it: numbered inputs and terms, in scaled units."""

from collections.abc import Mapping
from typing import NamedTuple

from fuzzyweb.rules.arrays import Array

BLANK_TERM = -1


class Literal(NamedTuple):
    """A condition: the sum of these terms' memberships or, if negated, 1 minus that."""

    input: int
    terms: tuple[int, ...]
    negated: bool = False

    def is_middle(self, count: int) -> bool:
        return self.terms[0] > 0 and self.terms[-1] < count - 1

    def all_but(self, count: int, at_any_length: bool = False) -> "Literal":
        """Its opposite among `count` terms. NOT is said only where that is much shorter."""
        others = tuple(term for term in range(count) if term not in self.terms)
        if at_any_length or len(others) <= len(self.terms) + 1:
            return Literal(self.input, others)
        return self._replace(negated=True)


class TermState(NamedTuple):
    """A term's numbers, and the normal prior that holds them near `home`.

    `unit` is the prior's length scale. A term whose unit is 0 does not move.
    """

    numbers: tuple[float, ...]
    home: tuple[float, ...]
    unit: float


Terms = tuple[TermState, ...]


class RuleState(NamedTuple):
    """`slot` is the place of the rule's switch. `subject` is its one output, if it has only one."""

    literals: tuple[Literal, ...]
    values: Array
    slot: int
    log_weight: float = 0.0
    subject: int | None = None


class Model(NamedTuple):
    """`terms` has an entry for each number input in use. `base` is START or OTHERWISE."""

    terms: Mapping[int, Terms]
    rules: tuple[RuleState, ...]
    base: Array

    @property
    def slots(self) -> list[int]:
        return [rule.slot for rule in self.rules]

    @property
    def literals(self) -> list[Literal]:
        return [literal for rule in self.rules for literal in rule.literals]

    @property
    def inputs(self) -> set[int]:
        return {literal.input for literal in self.literals}

    def without(self, place: int) -> "Model":
        return self._replace(rules=self.rules[:place] + self.rules[place + 1 :])

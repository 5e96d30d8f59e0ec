"""One rule: its conditions, its consequent, and its printed line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.checks import require_distinct, require_finite
from fuzzyweb.rules.forms import FormName
from fuzzyweb.rules.links import LINKS, LinkName
from fuzzyweb.rules.spelling import name_text, number_text, percent_text, term_text
from fuzzyweb.rules.variables import ClassTarget, Input, NumberInput, Target

Pin: TypeAlias = Literal["none", "conditions", "whole"]
"""What of a rule further training must leave alone."""

Relation: TypeAlias = Literal["is", "at_least", "at_most", "one_of"]

LIGHTEST_WEIGHT = 1e-6


@dataclass(frozen=True)
class Condition:
    """`input IS [NOT] [AT LEAST | AT MOST | ONE OF] terms`. Only ONE OF names several terms.

    Its truth is the sum of the memberships that it covers, or with `negated`, 1 minus that.
    """

    input: str
    terms: tuple[str, ...]
    relation: Relation = "is"
    negated: bool = False

    @property
    def term(self) -> str:
        return ", ".join(self.terms)

    @property
    def key(self) -> "Condition":
        """The same for the same set of terms in any order."""
        return replace(self, terms=tuple(sorted(self.terms)))

    def covered(self, variable: Input) -> tuple[str, ...]:
        """The terms whose memberships are added, in order."""
        if self.relation in ("is", "one_of"):
            return self.terms
        order = variable.order
        place = order.index(self.term)
        return order[place:] if self.relation == "at_least" else order[: place + 1]

    def truth(self, variable: Input, values: Array) -> Array:
        return truths_of([self], variable, values)[self]

    def require_fits(self, variable: Input) -> None:
        name = name_text(self.input)
        for term in self.terms:
            if not variable.has_term(term):
                raise FuzzywebError(f"{name} has no term {term_text(term)}.")
        require_distinct("In one condition, the term", self.terms)
        if not self.terms or (len(self.terms) > 1 and self.relation != "one_of"):
            raise FuzzywebError(f"A condition on {name} needs one term.")
        if self.relation == "one_of" and isinstance(variable, NumberInput):
            raise FuzzywebError(f"ONE OF is for categories, and {name} holds numbers.")
        if self.relation in ("at_least", "at_most") and self.term not in variable.order:
            raise FuzzywebError(
                f"AT LEAST and AT MOST need a number in a book of effects, or categories in "
                f"order. Write {name} IS {term_text(self.term)}."
            )

    def __str__(self) -> str:
        relation = "" if self.relation == "is" else self.relation.upper().replace("_", " ") + " "
        terms = ", ".join(map(term_text, self.terms))
        return f"{name_text(self.input)} IS {'NOT ' * self.negated}{relation}{terms}"


Truths: TypeAlias = dict[Condition, Array]


def truths_of(conditions: Sequence[Condition], variable: Input, values: Array) -> Truths:
    """For several conditions on one input, whose values are then cleaned only once."""
    memberships = variable.memberships([c.covered(variable) for c in conditions], values)
    return {c: 1 - m if c.negated else m for c, m in zip(conditions, memberships, strict=True)}


@dataclass(frozen=True)
class Consequent:
    """`numbers` are as printed, one for each target or class: values or probabilities for a case,
    and amounts or factors for an effect.

    An effect on classes speaks for one of them, `subject`. Its other factors are 1.
    """

    targets: tuple[Target, ...]
    numbers: tuple[float, ...]
    form: FormName
    link: LinkName = "identity"
    subject: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "numbers", numbers := tuple(map(float, self.numbers)))
        require_finite("A consequent", *numbers)
        count = len(self.classes.classes if self.classes else self.targets)
        if len(numbers) != count:
            raise FuzzywebError(f"A consequent needs {count} values, not {len(numbers)}.")
        if LINKS[self.link].multiplies and min(numbers) <= 0:
            raise FuzzywebError("A factor must be above zero.")
        is_distribution = self.classes and self.form == "cases"
        if is_distribution and (min(numbers) < 0 or abs(sum(numbers) - 1) > 1e-9):
            raise FuzzywebError("The probabilities in a rule must add up to 100%.")
        if self.subject is not None:
            if self.link != "softmax" or not 0 <= self.subject < count:
                raise FuzzywebError("Only an effect on classes speaks for a class, one of its own.")
            if any(n != 1 for place, n in enumerate(numbers) if place != self.subject):
                raise FuzzywebError("An effect multiplies the odds of one class only.")

    @property
    def classes(self) -> ClassTarget | None:
        return self.targets[0] if isinstance(self.targets[0], ClassTarget) else None

    @cached_property
    def values(self) -> tuple[float, ...]:
        """The numbers before the link."""
        return tuple(LINKS[self.link].score_of(np.array(self.numbers)).tolist())

    def with_numbers(self, numbers: Iterable[float], subject: int | None = None) -> "Consequent":
        return replace(self, numbers=tuple(numbers), subject=subject)

    def text(self, is_base: bool) -> str:
        if not self.classes:
            pairs = list(zip(self.targets, self.numbers, strict=True))
            if self.form == "effects" and not is_base:
                pairs = [p for p, value in zip(pairs, self.values, strict=True) if value] or pairs
            return " AND ".join(f"{name_text(t.name)} {self._verb(n, is_base)}" for t, n in pairs)
        named = list(zip(self.classes.class_names, self.numbers, strict=True))
        if self.form == "effects":
            named = named if self.subject is None else [named[self.subject]]
            odds = (f"ODDS OF {term_text(name)} {self._verb(n, is_base)}" for name, n in named)
            return " AND ".join(odds)
        likely = sorted((pair for pair in named if pair[1]), key=lambda pair: -pair[1])
        classes = (term_text(c) + ("" if p == 1 else f" ({percent_text(p)})") for c, p in likely)
        return f"{name_text(self.classes.name)} IS {' OR '.join(classes)}"

    def _verb(self, number: float, is_base: bool) -> str:
        if self.form == "cases":
            return f"IS {number_text(number)}"
        if is_base or LINKS[self.link].multiplies:
            return f"{'AT' if is_base else 'TIMES'} {number_text(number)}"
        return f"{'FALLS' if number < 0 else 'RISES'} BY {number_text(abs(number))}"


@dataclass(frozen=True)
class Rule:
    """IF conditions THEN consequent. The base rule, START or OTHERWISE, has no conditions.

    `number` counts from 1, and stays with a rule for life. A book numbers any rule that has 0.
    """

    conditions: tuple[Condition, ...]
    consequent: Consequent
    weight: float = 1.0
    pin: Pin = "none"
    number: int = field(default=0, compare=False)

    def __post_init__(self) -> None:
        require_distinct("In one rule, the input", (c.input for c in self.conditions))
        if not LIGHTEST_WEIGHT <= self.weight <= 1:
            raise FuzzywebError(f"A weight must be from {LIGHTEST_WEIGHT:f} to 1.")
        if self.consequent.form == "effects" and self.weight != 1:
            raise FuzzywebError("An effect has no weight. Change its amount instead.")
        speaks_for_a_class = self.consequent.link == "softmax" and bool(self.conditions)
        if speaks_for_a_class != (self.consequent.subject is not None):
            raise FuzzywebError("An effect on classes names one class, and START names them all.")

    @property
    def values(self) -> tuple[float, ...]:
        """For each target or class: a case's value, or what an effect adds before the link."""
        return self.consequent.values

    @property
    def antecedent(self) -> frozenset[Condition]:
        """The conditions without their order."""
        return frozenset(condition.key for condition in self.conditions)

    @property
    def key(self) -> tuple[frozenset[Condition], int | None]:
        """Two rules with one key speak of the same thing, so one replaces the other."""
        return self.antecedent, self.consequent.subject

    @property
    def consequent_text(self) -> str:
        return self.consequent.text(is_base=not self.conditions)

    def __str__(self) -> str:
        is_case = self.consequent.form == "cases"
        if not self.conditions:
            opening, plain = ("OTHERWISE", False) if is_case else ("START", True)
        else:
            opening, plain = f"IF {' AND '.join(map(str, self.conditions))} THEN", self.weight == 1
        weight = "" if plain else f" (weight {number_text(self.weight)})"
        return f"{opening} {self.consequent_text}{weight}"

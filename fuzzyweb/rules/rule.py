"""One rule, and its printed line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import name_text, number_text, percent_text, term_text
from fuzzyweb.rules.variables import ClassTarget, Target, require_distinct, require_finite

Pin: TypeAlias = Literal["none", "conditions", "whole"]
"""What of a rule further training must leave alone."""

OTHERWISE_WEIGHT = 0.001
LIGHTEST_WEIGHT = 1e-6


@dataclass(frozen=True)
class Condition:
    """`input IS term`, or with `negated`, `input IS NOT term`: one minus the membership."""

    input: str
    term: str
    negated: bool = False

    def __str__(self) -> str:
        return f"{name_text(self.input)} IS {'NOT ' * self.negated}{term_text(self.term)}"


@dataclass(frozen=True)
class Outcome:
    """A target's value or, with `label`, the probability of that class."""

    target: str
    value: float
    label: str | None = None


@dataclass(frozen=True)
class Rule:
    """IF conditions THEN consequent. The rule with no conditions is OTHERWISE."""

    conditions: tuple[Condition, ...]
    consequent: tuple[Outcome, ...]
    weight: float = 1.0
    pin: Pin = "none"

    def __post_init__(self) -> None:
        require_finite("A consequent", *self.values)
        require_distinct("In one rule, the input", (c.input for c in self.conditions))
        if not LIGHTEST_WEIGHT <= self.weight <= 1:
            raise FuzzywebError(f"A weight must be from {LIGHTEST_WEIGHT:f} to 1.")
        if self._gives_classes and (min(self.values) < 0 or abs(sum(self.values) - 1) > 1e-9):
            raise FuzzywebError("The probabilities in a rule must add up to 100%.")

    @property
    def values(self) -> tuple[float, ...]:
        """One number for each target, or one probability for each class."""
        return tuple(outcome.value for outcome in self.consequent)

    @property
    def antecedent(self) -> frozenset[Condition]:
        """The conditions without their order. No two rules of a book should share it."""
        return frozenset(self.conditions)

    @property
    def _gives_classes(self) -> bool:
        return any(outcome.label is not None for outcome in self.consequent)

    @property
    def consequent_text(self) -> str:
        if not self._gives_classes:
            return " AND ".join(
                f"{name_text(o.target)} IS {number_text(o.value)}" for o in self.consequent
            )
        likely = sorted((o for o in self.consequent if o.value), key=lambda o: -o.value)
        classes = " OR ".join(
            term_text(o.label or "") + ("" if o.value == 1 else f" ({percent_text(o.value)})")
            for o in likely
        )
        return f"{name_text(likely[0].target)} IS {classes}"

    def __str__(self) -> str:
        conditions = " AND ".join(map(str, self.conditions))
        opening = f"IF {conditions} THEN" if self.conditions else "OTHERWISE"
        plain = self.conditions and self.weight == 1
        weight = "" if plain else f" (weight {number_text(self.weight)})"
        return f"{opening} {self.consequent_text}{weight}"


def consequent_of(targets: Sequence[Target], values: Iterable[float]) -> tuple[Outcome, ...]:
    """Name a row of numbers: one for each target, or one for each class."""
    slots: list[tuple[str, str | None]] = []
    for target in targets:
        labels = target.class_names if isinstance(target, ClassTarget) else (None,)
        slots += [(target.name, label) for label in labels]
    numbers = [float(value) for value in values]
    if len(numbers) != len(slots):
        raise FuzzywebError(f"A consequent needs {len(slots)} values, not {len(numbers)}.")
    return tuple(Outcome(name, n, label) for (name, label), n in zip(slots, numbers, strict=True))

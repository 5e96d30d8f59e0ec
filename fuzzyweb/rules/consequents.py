"""What a rule concludes: `Consequent` states numbers, and `Words` names terms or states lines."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import require_distinct, require_finite
from fuzzyweb.rules.links import LINKS, LinkName
from fuzzyweb.rules.spelling import name_text, number_text, operand_text, percent_text, term_text
from fuzzyweb.rules.variables import ClassTarget, Target

FormName: TypeAlias = Literal["effects", "cases", "linear", "sugeno", "mamdani"]


@dataclass(frozen=True)
class Consequent:
    """`numbers` are as printed, one for each target or class: values or probabilities for a case,
    and amounts or factors for an effect.

    An effect on classes speaks for one of them, `subject`. Its other factors are 1.
    `in_per_cent` names the targets whose numbers are printed with the sign. The book sets it.
    """

    targets: tuple[Target, ...]
    numbers: tuple[float, ...]
    form: FormName
    link: LinkName = "identity"
    subject: int | None = None
    in_per_cent: frozenset[str] = field(default=frozenset(), compare=False, repr=False)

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
            is_factor = LINKS[self.link].multiplies and not is_base
            return " AND ".join(
                f"{name_text(t.name)} {self._verb(n, is_base)}"
                + "%" * (t.name in self.in_per_cent and not is_factor)
                for t, n in pairs
            )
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
class Linear:
    """constant + Σ slope · input. With a `name`, it is a term of an output, and rules share it."""

    constant: float
    slopes: tuple[tuple[str, float], ...] = ()
    name: str = ""
    pinned: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "constant", float(self.constant))
        object.__setattr__(self, "slopes", tuple((n, float(slope)) for n, slope in self.slopes))
        require_finite("A consequent", *self.numbers)
        require_distinct("In one line, the input", (name for name, _ in self.slopes))

    @property
    def numbers(self) -> tuple[float, ...]:
        return self.constant, *(slope for _, slope in self.slopes)

    def with_numbers(self, numbers: Iterable[float]) -> "Linear":
        constant, *slopes = numbers
        if len(slopes) != len(self.slopes):
            raise FuzzywebError(f"This line needs {len(self.numbers)} numbers.")
        names = (name for name, _ in self.slopes)
        return replace(self, constant=constant, slopes=tuple(zip(names, slopes, strict=True)))

    def __str__(self) -> str:
        parts = (
            f" {'-' if slope < 0 else '+'} {number_text(abs(slope))} * {operand_text(name)}"
            for name, slope in self.slopes
        )
        return number_text(self.constant) + "".join(parts)


class Said(NamedTuple):
    """`output IS [NOT] term`, or `output IS line`. Only OTHERWISE may say BLANK, for no value."""

    output: str
    term: str | Linear
    negated: bool = False

    def __str__(self) -> str:
        term = self.term if isinstance(self.term, Linear) else operand_text(self.term)
        return f"{name_text(self.output)} IS {'NOT ' * self.negated}{term}"


@dataclass(frozen=True)
class Words:
    """The consequent of a classical rule. It may say nothing of some outputs.

    It has no numbers of its own: what it is worth depends on the outputs' terms, and on the row.
    """

    link: ClassVar[LinkName] = "identity"
    subject: ClassVar[None] = None
    numbers: ClassVar[tuple[float, ...]] = ()
    values: ClassVar[tuple[float, ...]] = ()

    said: tuple[Said, ...]
    form: FormName

    def __post_init__(self) -> None:
        require_distinct("In one rule, the output", (said.output for said in self.said))
        if not self.said:
            raise FuzzywebError("A rule must say something of an output.")

    def text(self, is_base: bool) -> str:
        return " AND ".join(map(str, self.said))

"""A fuzzy inference system: inputs, rules and targets, and the arithmetic that joins them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.checks import require_distinct
from fuzzyweb.rules.forms import FORMS, FormName
from fuzzyweb.rules.links import LINKS, LinkName
from fuzzyweb.rules.meanings import condition_meaning
from fuzzyweb.rules.rows.schema import Schema
from fuzzyweb.rules.rule import Condition, Rule, Truths, truths_of
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.terms import Term
from fuzzyweb.rules.variables import ClassTarget, Input, NumberInput, NumberTarget, Target

_BLOCK_ROWS = 8192  # small enough for a block's strengths to stay in the processor's cache


@dataclass(frozen=True)
class Threshold:
    """Of two classes, the one at `subject` is predicted when its probability is at least this."""

    subject: int
    probability: float

    def __post_init__(self) -> None:
        if not 0 < self.probability < 1:
            raise FuzzywebError("A threshold must be a probability above 0 and below 1.")
        if self.subject not in (0, 1):
            raise FuzzywebError("A threshold is for one of two classes.")


@dataclass(frozen=True, repr=False)
class FuzzySystem:
    """`otherwise` is the base rule: OTHERWISE among cases, START among effects.

    `columns` is the order of an array's columns: the inputs, and any that training left out.
    `off` holds rules that a person switched off. They predict nothing, and are not learned again.
    `monotone` gives 1 for an input with which the prediction must never fall, and -1 for never
    rise. For two classes, that is the probability of the second.
    `about` is JSON data on how the book was made. It plays no part in prediction.
    """

    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]
    rules: tuple[Rule, ...]
    otherwise: Rule
    columns: tuple[str, ...] = ()
    about: Mapping[str, Any] = field(default_factory=dict, compare=False)
    off: tuple[Rule, ...] = ()
    monotone: Mapping[str, int] = field(default_factory=dict, hash=False)
    threshold: Threshold | None = None
    schema: Schema = field(default_factory=Schema, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", self.columns or self.input_names)
        self._check_variables()
        self._check_link()
        self._check_rules()
        self._check_promises()
        self._number_rules()

    @cached_property
    def term_shape(self) -> type[Term]:
        """The shape of all its terms: its form's, or a subclass of that."""
        terms = (t for v in self.inputs if isinstance(v, NumberInput) for t in v.terms)
        return next(map(type, terms), FORMS[self.form].shape)

    def _check_variables(self) -> None:
        require_distinct("The input", self.input_names)
        require_distinct("The column", self.columns)
        require_distinct("The target", (target.name for target in self.targets))
        if not set(self.input_names) <= set(self.columns):
            raise FuzzywebError("Every input must be among the columns.")
        has_classes = any(isinstance(target, ClassTarget) for target in self.targets)
        if not self.targets or (has_classes and len(self.targets) > 1):
            raise FuzzywebError("A rule book predicts number targets, or one class target.")
        shape = FORMS[self.form].shape
        for variable in self.inputs:
            terms = variable.terms if isinstance(variable, NumberInput) else ()
            if terms and not isinstance(terms[0], shape):
                raise FuzzywebError(
                    f"A book of {self.form} needs {shape.__name__} terms, which those of "
                    f"{name_text(variable.name)} are not."
                )
            if terms and type(terms[0]) is not self.term_shape:
                raise FuzzywebError("The terms of a book must all have one shape.")
            if len(terms) == 1 and shape.adds_up:
                raise FuzzywebError(
                    f"{name_text(variable.name)} needs a second term. Terms add up to 1, so one "
                    "alone is true everywhere."
                )

    def _check_link(self) -> None:
        links = FORMS[self.form].links(bool(self.class_target))
        if self.link not in links:
            kind = "classes" if self.class_target else "numbers"
            raise FuzzywebError(f"The link of {self.form} on {kind} is {' or '.join(links)}.")
        for target in self.targets:
            if LINKS[self.link].multiplies and isinstance(target, NumberTarget) and target.low <= 0:
                raise FuzzywebError(
                    f"Rules that multiply need the range of {name_text(target.name)} above zero."
                )

    def _check_rules(self) -> None:
        if self.otherwise.conditions or not all(r.conditions for r in (*self.rules, *self.off)):
            raise FuzzywebError(f"Every rule but {FORMS[self.form].base_name} needs a condition.")
        for rule in (*self.all_rules, *self.off):
            then = rule.consequent
            if (then.targets, then.form, then.link) != (self.targets, self.form, self.link):
                raise FuzzywebError(f"This rule does not give the book's targets: {rule}")
            for condition in rule.conditions:
                condition.require_fits(self.input(condition.input))
        numbers = [rule.number for rule in (*self.rules, *self.off) if rule.number]
        require_distinct("The rule number", numbers)
        if min(numbers, default=1) < 1:
            raise FuzzywebError("Rules are numbered from 1.")

    def _check_promises(self) -> None:
        n_classes = len(self.class_target.classes) if self.class_target else 0
        if self.threshold and n_classes != 2:
            raise FuzzywebError("A threshold needs a target with two classes.")
        if self.monotone and (FORMS[self.form].averages or n_classes > 2):
            raise FuzzywebError("Only effects on numbers or on two classes can be monotone.")
        for name, sign in self.monotone.items():
            variable = self.input(name)
            if sign not in (-1, 1):
                raise FuzzywebError(f"monotone must be 1 or -1 for {name_text(name)}.")
            if not (isinstance(variable, NumberInput) or variable.order):
                raise FuzzywebError(
                    f"{name_text(name)} cannot be monotone, as its categories have no order."
                )

    def _number_rules(self) -> None:
        taken = {rule.number for rule in (*self.rules, *self.off)}
        free = (number for number in count(1) if number not in taken)
        for name in ("rules", "off"):
            rules = (r if r.number else replace(r, number=next(free)) for r in getattr(self, name))
            object.__setattr__(self, name, tuple(rules))

    @property
    def form(self) -> FormName:
        return self.otherwise.consequent.form

    @property
    def link(self) -> LinkName:
        return self.otherwise.consequent.link

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.inputs)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.input_names)}

    def place_of(self, name: str) -> int:
        """The input's column among encoded rows."""
        if name not in self._places:
            raise FuzzywebError(f"There is no input {name!r}.")
        return self._places[name]

    def input(self, name: str) -> Input:
        return self.inputs[self.place_of(name)]

    def rule(self, number: int) -> Rule:
        """The rule of this number, on or off. The base rule is 0."""
        if number == 0:
            return self.otherwise
        for rule in (*self.rules, *self.off):
            if rule.number == number:
                return rule
        raise FuzzywebError(f"There is no rule {number}.")

    def meaning(self, condition: Condition) -> str:
        """What a condition says in its column's units, or "" if its own words say it all."""
        return condition_meaning(condition, self.input(condition.input), self.unit(condition.input))

    def term_meaning(self, input: str, term: str) -> str:
        return self.meaning(Condition(input, (term,)))

    def unit(self, column: str) -> str:
        return self.schema.format(column).unit

    @cached_property
    def used_terms(self) -> frozenset[tuple[str, str]]:
        """Each (input, term) that a rule names."""
        return frozenset((c.input, t) for r in self.rules for c in r.conditions for t in c.terms)

    @cached_property
    def used_inputs(self) -> tuple[Input, ...]:
        named = {name for name, _ in self.used_terms}
        return tuple(variable for variable in self.inputs if variable.name in named)

    @property
    def left_out(self) -> tuple[str, ...]:
        """Training columns that are not inputs, because they held one value."""
        return tuple(name for name in self.columns if name not in self.input_names)

    @property
    def all_rules(self) -> tuple[Rule, ...]:
        return (*self.rules, self.otherwise)

    @property
    def class_target(self) -> ClassTarget | None:
        return self.targets[0] if isinstance(self.targets[0], ClassTarget) else None

    @property
    def output_names(self) -> tuple[str, ...]:
        """What each column of `evaluate` is: a target, or a class."""
        if self.class_target:
            return self.class_target.class_names
        return tuple(target.name for target in self.targets)

    @property
    def focus(self) -> int:
        """The output to show first. Of two classes, it is the threshold's, or else the one that
        all effects speak of, or else the second."""
        if not self.class_target or len(self.output_names) > 2:
            return 0
        if self.threshold:
            return self.threshold.subject
        return 0 if {rule.consequent.subject for rule in self.rules} == {0} else 1

    @cached_property
    def spans(self) -> Array:
        """Each output's range, which makes outputs in different units comparable."""
        spans = [t.high - t.low or 1 for t in self.targets if isinstance(t, NumberTarget)]
        return np.array(spans or [1] * len(self.output_names), dtype=float)

    @property
    def is_held_to_range(self) -> bool:
        """A sum of effects can leave the target's range. A mean of cases is left as it is."""
        return not (FORMS[self.form].averages or self.class_target)

    @cached_property
    def consequents(self) -> Array:
        """(rules + base rule, outputs), before the link."""
        return np.array([rule.values for rule in self.all_rules])

    @property
    def n_parameters(self) -> int:
        """The numbers that the prediction depends on, apart from ranges."""
        numbers = [v for v in self.used_inputs if isinstance(v, NumberInput)]
        if FORMS[self.form].averages:
            n_terms = sum((v.name, t) in self.used_terms for v in numbers for t in v.term_names)
            return 2 * n_terms + len(self.rules) * (1 + len(self.output_names))
        return sum(len(v.terms) for v in numbers) + int(np.count_nonzero(self.consequents))

    def encode(self, rows: Any, warn: bool = True) -> Array:
        """A DataFrame, an array or one row, as the (rows, inputs) matrix of the next methods."""
        needed = {variable.name for variable in self.used_inputs}
        return self.schema.encode(rows, self.inputs, self.columns, needed, warn)

    def truth(self, condition: Condition, encoded: Array) -> Array:
        place = self.place_of(condition.input)
        return condition.truth(self.inputs[place], encoded[:, place])

    def strength(self, rule: Rule, encoded: Array) -> Array:
        """(rows,) for one rule."""
        strength = np.ones(len(encoded))
        for block in blocks(len(encoded)):
            for condition in rule.conditions:
                strength[block] *= self.truth(condition, encoded[block])
        return strength

    @cached_property
    def conditions_on(self) -> dict[str, list[Condition]]:
        """The different conditions of the rules, by input."""
        conditions: dict[str, list[Condition]] = {}
        for condition in dict.fromkeys(c for rule in self.rules for c in rule.conditions):
            conditions.setdefault(condition.input, []).append(condition)
        return conditions

    def truths_on(self, name: str, values: Array) -> Truths:
        """Those of every condition on one input."""
        return truths_of(self.conditions_on[name], self.input(name), values)

    def truths(self, encoded: Array) -> Truths:
        truths: Truths = {}
        for name in self.conditions_on:
            truths |= self.truths_on(name, encoded[:, self.place_of(name)])
        return truths

    def strengths(self, encoded: Array) -> Array:
        """(rules + base rule, rows): the product of the truths of each rule's conditions."""
        return self._strengths(self.truths(encoded), (len(encoded),))

    def _strengths(self, truths: Truths, shape: tuple[int, ...]) -> Array:
        strengths = np.empty((len(self.all_rules), *shape))
        strengths[-1] = 1
        for strength, rule in zip(strengths, self.rules, strict=False):
            strength[:] = truths[rule.conditions[0]]
            for condition in rule.conditions[1:]:
                strength *= truths[condition]
        return strengths.reshape(len(strengths), math.prod(shape))

    def shares(self, encoded: Array) -> Array:
        """(rules + base rule, rows): what each rule's values are multiplied by, then added."""
        return self.shares_of(self.truths(encoded), (len(encoded),))

    def shares_of(self, truths: Truths, shape: tuple[int, ...]) -> Array:
        strengths = self._strengths(truths, shape)
        if FORMS[self.form].averages:
            strengths *= np.array([[rule.weight] for rule in self.all_rules])
            strengths /= FORMS[self.form].total(strengths)
        return strengths

    def scores(self, encoded: Array) -> Array:
        """(outputs, rows), before the link."""
        return FORMS[self.form].scores(self.shares(encoded), self.consequents)

    def evaluate_truths(self, truths: Truths, shape: tuple[int, ...]) -> Array:
        """(*shape, outputs), from truths that broadcast to `shape`.

        Varying one input then costs only its own conditions.
        """
        shares = self.shares_of(truths, shape)
        scores = FORMS[self.form].scores(shares, self.consequents)
        return self.outputs_of(scores).reshape(*shape, -1)

    def outputs_of(self, scores: Array) -> Array:
        """(rows, outputs): scores through the link. A sum is held to its target's range."""
        outputs = LINKS[self.link].predict(scores).T
        if not self.is_held_to_range:
            return outputs
        ranges = [(t.low, t.high) for t in self.targets if isinstance(t, NumberTarget)]
        return np.clip(outputs, *np.transpose(ranges))

    def evaluate(self, encoded: Array) -> Array:
        """(rows, outputs): the targets' values, or the classes' probabilities."""
        outputs = np.empty((len(encoded), len(self.output_names)))
        for block in blocks(len(encoded)):
            outputs[block] = self.outputs_of(self.scores(encoded[block]))
        return outputs

    def class_codes(self, probabilities: Array) -> Indices:
        """The place of each row's predicted class: the likeliest, or as the threshold says."""
        if not self.threshold:
            return probabilities.argmax(axis=1)
        subject = self.threshold.subject
        reached = probabilities[:, subject] >= self.threshold.probability
        return np.where(reached, subject, 1 - subject)

    def decide(self, outputs: Array) -> np.ndarray:
        if self.class_target:
            labels = pd.Index(self.class_target.classes).to_numpy()
            return np.asarray(labels[self.class_codes(outputs)])
        return outputs[:, 0] if len(self.targets) == 1 else outputs

    def predictions(self, encoded: Array) -> np.ndarray:
        """Values or classes. No more than a block of probabilities is held at once."""
        parts = [self.decide(self.evaluate(encoded[block])) for block in blocks(len(encoded) or 1)]
        return np.concatenate(parts)

    def unruled(self, encoded: Array) -> Mask:
        """Where OTHERWISE outweighs the cases. Effects have an answer everywhere."""
        unruled = np.zeros(len(encoded), dtype=bool)
        for block in blocks(len(encoded) * FORMS[self.form].averages):
            unruled[block] = self.shares(encoded[block])[-1] > 0.5
        return unruled

    def flags(self, encoded: Array) -> Mask:
        """Where no rule covers a row, or one of its values is far outside its input's range."""
        flags = self.unruled(encoded)
        for values, variable in zip(encoded.T, self.inputs, strict=True):
            if isinstance(variable, NumberInput):
                flags |= variable.is_far_outside(values)
        return flags


Book = TypeVar("Book", bound=FuzzySystem)
"""For functions that give back a book of the class that they were given."""


def blocks(n_rows: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, n_rows, _BLOCK_ROWS))

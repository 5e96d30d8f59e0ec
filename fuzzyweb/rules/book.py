"""The rule book. What it prints is all that it computes with."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.encoding import as_frame, encode
from fuzzyweb.rules.rule import Rule, consequent_of
from fuzzyweb.rules.variables import (
    Array,
    ClassTarget,
    Input,
    NumberInput,
    Target,
    require_distinct,
)

FAR_OUTSIDE = 0.25
"""A value this share of its training range beyond that range makes a row uncovered."""

_BLOCK_ROWS = 8192  # small enough for a block's strengths to stay in the processor's cache


@dataclass(frozen=True, repr=False)
class RuleBook:
    """prediction = Σ weight·strength·consequent / Σ weight·strength, over rules and OTHERWISE.

    `columns` is the order of an array's columns: the inputs, and any that training left out.
    `about` is JSON data on how the book was made. It plays no part in prediction.
    """

    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]
    rules: tuple[Rule, ...]
    otherwise: Rule
    columns: tuple[str, ...] = ()
    about: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", self.columns or self.input_names)
        require_distinct("The input", self.input_names)
        require_distinct("The column", self.columns)
        require_distinct("The target", (target.name for target in self.targets))
        if not set(self.input_names) <= set(self.columns):
            raise FuzzywebError("Every input must be among the columns.")
        has_classes = any(isinstance(target, ClassTarget) for target in self.targets)
        if not self.targets or (has_classes and len(self.targets) > 1):
            raise FuzzywebError("A rule book predicts number targets, or one class target.")
        if self.otherwise.conditions or not all(rule.conditions for rule in self.rules):
            raise FuzzywebError("Every rule but OTHERWISE needs a condition.")
        for rule in self.all_rules:
            if rule.consequent != consequent_of(self.targets, rule.values):
                raise FuzzywebError(f"This rule does not give the book's targets: {rule}")
            for condition in rule.conditions:
                if condition.term not in self.input(condition.input).term_names:
                    raise FuzzywebError(f"{condition.input!r} has no term {condition.term!r}.")

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.inputs)

    def input(self, name: str) -> Input:
        if name not in self.input_names:
            raise FuzzywebError(f"There is no input {name!r}.")
        return self.inputs[self.input_names.index(name)]

    @cached_property
    def used_terms(self) -> frozenset[tuple[str, str]]:
        """Each (input, term) that a rule names."""
        return frozenset((c.input, c.term) for rule in self.rules for c in rule.conditions)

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
    def consequents(self) -> Array:
        """(rules + OTHERWISE, outputs)"""
        return np.array([rule.values for rule in self.all_rules])

    def predict(self, rows: Any) -> np.ndarray:
        """A number for each row, a column for each of several targets, or a class."""
        return self.decide(self.evaluate(self.encode(rows)))

    def predict_proba(self, rows: Any) -> Array:
        if not self.class_target:
            raise FuzzywebError("Only a rule book for classes gives probabilities.")
        return self.evaluate(self.encode(rows))

    def uncovered(self, rows: Any) -> np.ndarray:
        """True where OTHERWISE outweighs the rules, or a value is far outside training's range."""
        return self.flags(self.encode(rows))

    def explain(self, row: Any) -> pd.DataFrame:
        """A line for each rule and for OTHERWISE. The contributions add up to the prediction."""
        encoded = self.encode(row)
        if len(encoded) != 1:
            raise FuzzywebError(f"explain takes one row, not {len(encoded)}.")
        shares = self.shares(encoded)[:, 0]
        table = pd.DataFrame(
            {
                "rule": [str(rule) for rule in self.all_rules],
                "strength": self.strengths(encoded)[:, 0],
                "weight": [rule.weight for rule in self.all_rules],
                "share": shares,
            }
        )
        several = len(self.output_names) > 1
        for name, values in zip(self.output_names, self.consequents.T, strict=True):
            table[f"contribution_{name}" if several else "contribution"] = shares * values
        return table

    def encode(self, rows: Any) -> Array:
        """A DataFrame, an array or one row, as the (rows, inputs) matrix of the next methods."""
        needed = {variable.name for variable in self.used_inputs}
        return encode(as_frame(rows, self.columns), self.inputs, needed)

    def strengths(self, encoded: Array) -> Array:
        """(rules + OTHERWISE, rows): the product of each rule's memberships."""
        cleaned = {
            variable.name: variable.cleaned(encoded[:, self.input_names.index(variable.name)])
            for variable in self.used_inputs
        }
        memberships = {
            (name, term): self.input(name).membership(term, cleaned[name])
            for name, term in self.used_terms
        }
        strengths = np.ones((len(self.all_rules), len(encoded)))
        for strength, rule in zip(strengths, self.rules, strict=False):
            for condition in rule.conditions:
                membership = memberships[condition.input, condition.term]
                strength *= 1 - membership if condition.negated else membership
        return strengths

    def shares(self, encoded: Array) -> Array:
        """(rules + OTHERWISE, rows): each rule's part in a row's prediction, adding up to 1."""
        votes = self.strengths(encoded)
        votes *= np.array([[rule.weight] for rule in self.all_rules])
        votes /= votes.sum(axis=0)
        return votes

    def evaluate(self, encoded: Array) -> Array:
        """(rows, outputs): the targets' values, or the classes' probabilities."""
        consequents = self.consequents
        return np.concatenate([self.shares(block).T @ consequents for block in _blocks(encoded)])

    def decide(self, outputs: Array) -> np.ndarray:
        if self.class_target:
            return np.asarray(pd.Index(self.class_target.classes).to_numpy()[outputs.argmax(1)])
        return outputs[:, 0] if len(self.targets) == 1 else outputs

    def flags(self, encoded: Array) -> np.ndarray:
        flags = np.concatenate([self.shares(block)[-1] > 0.5 for block in _blocks(encoded)])
        for values, variable in zip(encoded.T, self.inputs, strict=True):
            if isinstance(variable, NumberInput):
                beyond = np.abs(variable.filled(values) - variable.cleaned(values))
                flags |= beyond > FAR_OUTSIDE * (variable.high - variable.low)
        return flags

    # The modules behind the next methods import this one, so they are imported on use.

    def __str__(self) -> str:
        from fuzzyweb.rules.printing import book_text

        return book_text(self)

    def __repr__(self) -> str:
        return f"<RuleBook: {len(self.rules)} rules on {len(self.used_inputs)} inputs>"

    @staticmethod
    def parse(text: str) -> "RuleBook":
        """Read a whole book in the printed syntax, such as one written by hand."""
        from fuzzyweb.rules.parsing import parse_book

        return parse_book(text)

    def save(self, path: str | PathLike[str]) -> None:
        from fuzzyweb.rules.storage import save

        save(self, path)

    @staticmethod
    def load(path: str | PathLike[str]) -> "RuleBook":
        from fuzzyweb.rules.storage import load

        return load(path)

    def export(self, format: str) -> str:
        """The book as the text of a "fll", "fis", "c" or "python" file."""
        from fuzzyweb.exports import export

        return export(self, format)


def _blocks(encoded: Array) -> Iterator[Array]:
    for start in range(0, max(len(encoded), 1), _BLOCK_ROWS):
        yield encoded[start : start + _BLOCK_ROWS]

"""A fuzzy inference system: the arithmetic that leads from a row, through rules, to a result."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial, reduce
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.consequents import Words
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.outputs import Output, Values, middle_rule
from fuzzyweb.rules.rule import Condition, Rule, Truths, truths_of
from fuzzyweb.rules.structure import Structure
from fuzzyweb.rules.variables import NumberInput, NumberTarget, is_infinite

_BLOCK_ROWS = 8192  # small enough for a block's strengths to stay in the processor's cache
_BLOCK_CELLS = 2_000_000  # rows × rules, which keeps a block of a very large book small


class FuzzySystem(Structure):
    """Truths give strengths, strengths give votes, and votes give scores, which a link finishes."""

    @cached_property
    def held_ranges(self) -> Array:
        """(2, outputs): the least and greatest prediction, or infinity where it is not held.

        A sum of effects can leave the target's range. A mean of cases is left as it is.
        """
        ranges = np.full((len(self.output_names), 2), [-np.inf, np.inf])
        for place, target in enumerate(self.targets):
            held = target.clamps if isinstance(target, Output) else not self.averages
            if held and isinstance(target, NumberTarget):
                ranges[place] = target.low, target.high
        return ranges.T

    @property
    def is_held_to_range(self) -> bool:
        return bool(np.isfinite(self.held_ranges).any())

    @cached_property
    def consequents(self) -> Array:
        """(rules + base rule, outputs), before the link.

        A classical rule's is what it would give alone where its conditions hold best, or NaN.
        """
        if not self.is_classical:
            return np.array([rule.values for rule in self.all_rules])
        values = np.full((len(self.all_rules), len(self.outputs)), np.nan)
        values[-1] = [conclusion.default for conclusion in self.conclusions]
        for place, conclusion in enumerate(self.conclusions):
            for said, rules in conclusion.speakers.items():
                inputs = partial(self._prototypes, rules)
                values[rules, place] = conclusion.output.values(said, inputs)
        return values

    def _prototypes(self, places: Indices, name: str) -> Array:
        """For each of these rules, a value of the input that is typical of it."""
        variable = self.input(name)
        assert isinstance(variable, NumberInput)
        values = np.full(len(places), variable.fill, dtype=float)
        for at, place in enumerate(places):
            for condition in self.rules[place].conditions:
                if condition.input == name and condition.term and not condition.negated:
                    values[at] = variable.term(condition.term).centre
        return values.clip(variable.low, variable.high)

    @property
    def n_parameters(self) -> int:
        """The numbers that the prediction depends on, apart from ranges."""
        numbers = [v for v in self.used_inputs if isinstance(v, NumberInput)]
        if self.is_classical:
            terms: list[Any] = [v.term(t) for v in numbers for t in v.term_names]
            terms += [c.output.term(said.term) for c in self.conclusions for said in c.speakers]
            return sum(len(term.numbers) for term in terms)
        if self.averages:
            n_terms = sum((v.name, t) in self.used_terms for v in numbers for t in v.term_names)
            return 2 * n_terms + len(self.rules) * (1 + len(self.output_names))
        return sum(len(v.terms) for v in numbers) + int(np.count_nonzero(self.consequents))

    def encode(self, rows: Any, warn: bool = True) -> Array:
        """A DataFrame, an array or one row, as the (rows, inputs) matrix of the next methods."""
        return self.schema.encode(rows, self.inputs, self.columns, self.needed_inputs, warn)

    def truth(self, condition: Condition, encoded: Array) -> Array:
        place = self.place_of(condition.input)
        return condition.truth(self.inputs[place], encoded[:, place])

    def strength(self, rule: Rule, encoded: Array) -> Array:
        """(rows,) for one rule."""
        strength, join = np.ones(len(encoded)), self.operators.joining(rule.connective)
        for block in blocks(len(encoded) * bool(rule.conditions)):
            strength[block] = reduce(join, (self.truth(c, encoded[block]) for c in rule.conditions))
        return strength

    def truths_on(self, name: str, values: Array) -> Truths:
        """Those of every condition on one input."""
        return truths_of(self.conditions_on[name], self.input(name), values)

    def truths(self, encoded: Array) -> Truths:
        truths: Truths = {}
        for name in self.conditions_on:
            truths |= self.truths_on(name, encoded[:, self.place_of(name)])
        return truths

    def strengths(self, encoded: Array) -> Array:
        """(rules + base rule, rows): the truths of each rule's conditions, joined."""
        return self._strengths(self.truths(encoded), (len(encoded),))

    def _strengths(self, truths: Truths, shape: tuple[int, ...]) -> Array:
        strengths = np.empty((len(self.all_rules), *shape))
        strengths[-1] = 1
        for strength, rule in zip(strengths, self.rules, strict=False):
            strength[:] = truths[rule.conditions[0]]
            join = self.operators.joining(rule.connective)
            for condition in rule.conditions[1:]:
                join(strength, truths[condition], out=strength)
        return strengths.reshape(len(strengths), math.prod(shape))

    def votes_of(self, truths: Truths, shape: tuple[int, ...]) -> Array:
        """(rules + base rule, rows): weight times strength."""
        votes = self._strengths(truths, shape)
        if any(rule.weight != 1 for rule in self.all_rules):
            votes *= np.array([[rule.weight] for rule in self.all_rules])
        return votes

    def shares(self, encoded: Array) -> Array:
        """(rules + base rule, rows): what each rule's values are multiplied by, then added.

        For a classical book it is each rule's share of all the votes, whatever they are about.
        """
        return self.shares_of(self.truths(encoded), (len(encoded),))

    def shares_of(self, truths: Truths, shape: tuple[int, ...]) -> Array:
        votes = self.votes_of(truths, shape)
        if self.is_classical:
            votes[-1] = ~votes[:-1].any(axis=0)
        if self.averages:
            votes /= FORMS[self.form].defuzzifier.total(votes)
        return votes

    def leaders(self, encoded: Array) -> Indices:
        """For each row, the place among `all_rules` of the rule with the largest share."""
        parts = blocks(len(encoded), len(self.rules))
        return np.concatenate([self.shares(encoded[part]).argmax(axis=0) for part in parts])

    def addends(self, encoded: Array, outputs: Iterable[int]) -> Iterator[tuple[Array, Array]]:
        """For each of these outputs: shares and values, whose products add up to its score.

        Both are (rules + base rule, rows), or broadcast to that.
        """
        truths, shape = self.truths(encoded), (len(encoded),)
        if self.is_classical:
            votes, inputs = self.votes_of(truths, shape), values_in(truths, shape)
            return (self.conclusions[output].addends(votes, inputs) for output in outputs)
        shares = self.shares_of(truths, shape)
        return ((shares, self.consequents[:, [output]]) for output in outputs)

    def scores(self, encoded: Array) -> Array:
        """(outputs, rows), before the link."""
        return self.scores_of(self.truths(encoded), (len(encoded),))

    def scores_of(self, truths: Truths, shape: tuple[int, ...]) -> Array:
        if not self.is_classical:
            shares = self.shares_of(truths, shape)
            return FORMS[self.form].defuzzifier.scores(shares, self.consequents)
        return self.concluded(self.votes_of(truths, shape), values_in(truths, shape))

    def concluded(self, votes: Array, inputs: Values) -> Array:
        """(outputs, rows): the scores that a classical book makes of these votes."""
        return np.array([conclusion.crisp(votes, inputs) for conclusion in self.conclusions])

    def evaluate_truths(self, truths: Truths, shape: tuple[int, ...]) -> Array:
        """(*shape, outputs), from truths that broadcast to `shape`.

        Varying one input then costs only its own conditions.
        """
        return self.outputs_of(self.scores_of(truths, shape)).reshape(*shape, -1)

    def outputs_of(self, scores: Array) -> Array:
        """(rows, outputs): scores through the link, and held to their ranges."""
        outputs = LINKS[self.link].predict(scores).T
        return np.clip(outputs, *self.held_ranges) if self.is_held_to_range else outputs

    def evaluate(self, encoded: Array) -> Array:
        """(rows, outputs): the targets' values, or the classes' probabilities."""
        outputs = np.empty((len(encoded), len(self.output_names)))
        for block in blocks(len(encoded), len(self.rules)):
            outputs[block] = self.outputs_of(self.scores(encoded[block]))
        return outputs

    def offsets(self, encoded: Array) -> Array:
        """(rows, outputs): the last value, never clamped, for a target that is a change, or 0."""
        offsets = np.zeros((len(encoded), len(self.output_names)))
        for place, name in self.last_values.items():
            variable: Any = self.input(name)
            offsets[:, place] = variable.filled(encoded[:, self.place_of(name)])
        return offsets

    def results(self, encoded: Array, previous: Array | None = None) -> Array:
        """Outputs as they leave the book. A change is added to the last value, and an output may
        keep that of the row before. For the first row, those are `previous`."""
        outputs = self.evaluate(encoded)
        if self.last_values:
            outputs += self.offsets(encoded)
        for place, output in enumerate(self.outputs):
            if output.keeps_previous:
                holes = self.holes(encoded)[:, place]
                if previous is not None and holes[0]:
                    outputs[0, place] = previous[place]
                fired = np.where(holes, 0, np.arange(len(encoded)))
                outputs[:, place] = outputs[np.maximum.accumulate(fired), place]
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
        if not self.class_target:
            return self.decide(self.results(encoded))
        parts = [self.decide(self.evaluate(encoded[block])) for block in blocks(len(encoded) or 1)]
        return np.concatenate(parts)

    def holes(self, encoded: Array) -> Mask:
        """(rows, outputs): where no rule gives a classical output a value, or OTHERWISE outweighs
        the cases. Effects have an answer everywhere."""
        holes = np.zeros((len(encoded), len(self.output_names)), dtype=bool)
        for block in blocks(len(encoded) * self.averages, len(self.rules)):
            shares = self.shares(encoded[block])
            holes[block] = shares[-1, :, None] > 0.5
            for place, conclusion in enumerate(self.conclusions):
                holes[block, place] = ~shares[conclusion.acting].any(axis=0)
        return holes

    def in_hole(self, encoded: Array) -> Mask:
        """Where any output has a hole."""
        return np.asarray(self.holes(encoded).any(axis=1))

    def is_uncovered(self, encoded: Array) -> Mask:
        """Where a row is in a hole, or one of its values is far outside its input's range."""
        uncovered = self.in_hole(encoded)
        for values, variable in zip(encoded.T, self.inputs, strict=True):
            if isinstance(variable, NumberInput):
                is_watched = self.is_watched(variable.name)
                uncovered |= variable.is_far_outside(values) if is_watched else is_infinite(values)
        return uncovered


Book = TypeVar("Book", bound=FuzzySystem)
"""For functions that give back a book of the class that they were given."""


def with_value_everywhere(book: Book) -> Book:
    """For means and scores: an output that is blank where no rule fires gives its middle there."""
    pairs = zip(book.otherwise.said, book.outputs, strict=True)
    said = tuple(own if own.term else middle_rule([o], book.form).said[0] for own, o in pairs)
    if said == book.otherwise.said:
        return book
    return replace(book, otherwise=Rule((), Words(said, book.form)))


def values_in(truths: Truths, shape: tuple[int, ...]) -> Values:
    return lambda name: np.broadcast_to(truths[Condition.value_of(name)], shape).ravel()


def blocks(n_rows: int, cells_per_row: int = 0) -> Iterator[slice]:
    size = min(_BLOCK_ROWS, max(_BLOCK_CELLS // (cells_per_row + 1), 1))
    return (slice(start, start + size) for start in range(0, n_rows, size))

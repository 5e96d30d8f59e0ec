"""All that stays fixed during a run: the rows, the inputs, the loss, the prices and the pins."""

import math
from collections.abc import Iterable
from copy import copy
from typing import Self

import numpy as np

from fuzzyweb.learning.axes import Axis, CategoryAxis, NumberAxis
from fuzzyweb.learning.blank_book import has_own_terms, prepared
from fuzzyweb.learning.defaults import DEFAULTS, Ceilings
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.model import BLANK_TERM, Literal, Model, RuleState
from fuzzyweb.learning.prices import Prices
from fuzzyweb.learning.sampling import Sample, ScaledRows, sample_of
from fuzzyweb.learning.screening import shortlist
from fuzzyweb.learning.shapes import SHAPES
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.rule import Condition
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, NumberInput
from fuzzyweb.settings import SETTINGS, Settings

SAMPLE_ROWS = 1500  # a few rules show in a sample, which grows slowly to three times this
ROWS_PER_CLASS = 15
CASE_CELLS = 40_000  # rows times outputs, where every rule speaks for every output
MOST_DETAIL = 3
INPUTS_PER_RULE = 2
MOST_TERMS, MOST_TERMS_FOR_CLASSES = 7, 12

TRUTH_TABLE_ROWS = 200
"""A small table that lists most of its few possible cases counts as this many rows. Its rows could
prove nothing, but there is little beyond them to be wrong about."""


class Problem:
    """Inputs are numbered by promise: input i has `axes[i]`, and is `book.inputs[columns[i]]`."""

    def __init__(self, examples: Examples, settings: Settings, start: FuzzySystem | None) -> None:
        self.examples, self.has_classes = examples, examples.has_classes
        self.book = book = prepared(examples, settings, start)
        self.form = FORMS[book.form]
        usual, self.effort, self._price_list = DEFAULTS[book.form]
        self.shape = SHAPES[book.term_shape]
        self.pins = {rule.number - 1: rule.pin for rule in book.rules if rule.pin != "none"}
        self.base_is_pinned = book.otherwise.pin == "whole"
        self.base_log_weight = math.log(book.otherwise.weight)

        self.n_classes = n_classes = len(book.output_names) * self.has_classes
        for_classes = int(usual.rules_per_class * n_classes)
        automatic = min(max(usual.rules, for_classes), int(SETTINGS["max_rules"].high))
        self.max_rules = max(settings.max_rules or automatic, len(self.pins))
        self.max_conditions = settings.max_conditions or usual.conditions
        roomy = max(self.max_rules, usual.rules)
        per_rule = usual.conditions_per_rule * max(self.max_conditions / usual.conditions, 1)
        self._ceilings = Ceilings(
            self.max_rules, 0, self.max_conditions, per_rule * roomy / self.max_rules
        )
        self.detail = min(max(self.max_rules / automatic, 1), MOST_DETAIL)
        """A ceiling above the automatic one asks for finer terms, and for a longer look."""
        self.n_terms = settings.n_terms
        self.most_terms = self.n_terms or max(MOST_TERMS, min(n_classes, MOST_TERMS_FOR_CLASSES))
        self.off_slots = {rule.number - 1 for rule in book.off}
        numbers = (rule.number for rule in (*book.rules, *book.off))
        self.n_slots = max([self.max_rules + len(book.off), *numbers])

        most: float = SAMPLE_ROWS * min(max(len(examples.shuffled) / SAMPLE_ROWS, 1) ** 0.3, 3)
        # Where nearly all rows have one class, each says less, and the few near the others count.
        most /= min(max(4 * examples.loss_for(book.link).nats_per_row, 0.25), 1)
        self.sample = sample = sample_of(examples, self.most_rows(most))
        self._weigh(sample)
        size = INPUTS_PER_RULE * roomy
        self.columns = shortlist(book, sample.rows, self.loss, size)
        self.axes = [self._axis(column, sample.rows[:, column]) for column in self.columns]
        self.number_axes = {i: a for i, a in enumerate(self.axes) if isinstance(a, NumberAxis)}
        self.signs = [book.monotone.get(axis.variable.name, 0) for axis in self.axes]
        self._read(sample)

    def most_rows(self, wanted: float) -> float:
        n_outputs = len(self.examples.loss_for(self.book.link).null)
        if self.form.averages:
            return min(wanted, CASE_CELLS / n_outputs)
        return max(wanted, ROWS_PER_CLASS * n_outputs)

    def on(self, sample: Sample) -> Self:
        """The same problem on other rows."""
        other = copy(self)
        other.sample = sample
        other._weigh(sample)
        other._read(sample)
        return other.with_value_precision(self.loss.value_precision)

    def with_value_precision(self, precision: float) -> Self:
        """The same problem with a ridge penalty of at least this."""
        other = copy(self)
        other.loss = copy(self.loss)
        other.loss.value_precision = max(precision, self.loss.value_precision)
        other.prices = other._priced()
        return other

    def _weigh(self, sample: Sample) -> None:
        """Scale the weights so that they add up to what the rows prove (Kish's effective size)."""
        loss = self.examples.loss_for(self.book.link).on(sample.values)
        null = loss.null_scores
        noise = sample.weights * (np.square(loss.derivatives(null).residual).sum(axis=0) + 1e-9)
        weights = sample.weights * noise.sum() / (noise @ sample.weights)
        # A sample holds fewer of each record's copies than the table does.
        weights /= 1 + (self.examples.copies - 1) * len(weights) / len(self.examples.shuffled)
        if weights.sum() < TRUTH_TABLE_ROWS and _is_truth_table(sample, self.has_classes):
            weights *= TRUTH_TABLE_ROWS / weights.sum()
        self.loss = loss.on(sample.values, weights.astype(np.float32))
        self.evidence, self.null_error = float(weights.sum()), self.loss.error(null)

    def _read(self, sample: Sample) -> None:
        self.inputs = ScaledRows(self.axes, self.columns, sample.rows)
        self.prices = self._priced()

    def _priced(self) -> Prices:
        rows = min(self.evidence, max(self.inputs.n_rows, TRUTH_TABLE_ROWS))
        return Prices(
            self._price_list,
            self._ceilings,
            self.detail,
            self.axes,
            len(self.book.inputs),
            self.pins,
            self.loss,
            rows,
        )

    def _axis(self, column: int, values: Array) -> Axis:
        variable = self.book.inputs[column]
        if not isinstance(variable, NumberInput):
            return CategoryAxis(variable)
        return NumberAxis(variable, values, variable.terms * has_own_terms(self.book, variable))

    def is_switched_off(self, rule: RuleState) -> bool:
        """Whether a new rule says again what a person switched off.

        Any effect on the same inputs could do so. Cases share inputs, so they must match in full.
        """
        said = {self.axes[literal.input].variable.name: literal for literal in rule.literals}
        own = (r for r in self.book.rules if r.number == rule.slot + 1)
        was_there = any({c.input for c in r.conditions} == said.keys() for r in own)
        for off in self.book.off:
            if {condition.input for condition in off.conditions} != said.keys():
                continue
            if self.form.averages:
                repeats = all(_says(self.book, c, said[c.input]) for c in off.conditions)
            else:
                repeats = not was_there and rule.subject in (None, off.consequent.subject)
            if repeats:
                return True
        return False

    def is_crisp(self, literal: Literal) -> bool:
        return literal.input not in self.number_axes or literal.terms[0] == BLANK_TERM

    def earns_terms(self, input: int) -> bool:
        return self.shape.earns_terms and not self.number_axes[input].kept

    def direction(self, literal: Literal, count: int) -> float:
        """The sign that a rule with this condition must have: 0 for any, NaN if none will do."""
        sign, axis = self.signs[literal.input], self.axes[literal.input]
        if not sign or literal.terms[0] == BLANK_TERM:
            return 0
        order = range(count) if isinstance(axis, NumberAxis) else axis.order
        changes = set(np.diff([int(term in literal.terms) for term in order]).tolist()) - {0}
        return sign * sum(changes) * (1 - 2 * literal.negated) if len(changes) < 2 else math.nan

    def joint_direction(self, model: Model, literals: Iterable[Literal]) -> float:
        """The same for several conditions."""
        return agreed(self.direction(c, len(model.terms.get(c.input, ()))) for c in literals)

    def limits(self, model: Model, rule: RuleState) -> tuple[Array | float, Array | float]:
        """How low and high a rule's values may be."""
        if self.form.averages:
            return self.loss.limits
        sign = self.joint_direction(model, rule.literals)
        return -math.inf if sign <= 0 else 0, math.inf if sign >= 0 else 0


def agreed(directions: Iterable[float]) -> float:
    signs = set(directions) - {0}
    return sum(signs) if len(signs) < 2 else math.nan


def _says(book: FuzzySystem, condition: Condition, literal: Literal) -> bool:
    names = (*book.input(condition.input).term_names, BLANK)
    terms = {names[place] for place in literal.terms}
    return (terms, literal.negated) == (set(condition.terms), condition.negated)


def _is_truth_table(sample: Sample, has_classes: bool) -> bool:
    rows = np.nan_to_num(sample.rows, nan=np.inf)
    levels = [len(np.unique(column)) for column in rows.T]
    if max(levels) > MOST_TERMS or math.prod(levels) > 2 * len(rows):
        return False
    n_cases, n_answers = (len(np.unique(part, axis=0)) for part in (rows, sample.values))
    agrees = len(np.unique(np.hstack([rows, sample.values]), axis=0)) == n_cases
    # Measurements differ from row to row, and so would pass for exact on a few rows.
    is_exact = has_classes or n_answers <= max(0.75 * n_cases, 2)
    is_exact |= len(levels) > 1 and bool((sample.values % 1 == 0).all())
    return agrees and is_exact and math.prod(levels) <= 2 * n_cases

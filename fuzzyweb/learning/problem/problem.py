"""All that stays fixed during a run: the rows, the inputs, the loss, the prices and the pins."""

import math
from collections.abc import Iterable
from copy import copy
from itertools import pairwise
from typing import Self

import numpy as np

from fuzzyweb.learning.constants import CASES, COMMIT, EFFECTS, INPUTS, LIMIT, ROWS, TERM
from fuzzyweb.learning.model import BLANK_TERM, Literal, Model, RuleState
from fuzzyweb.learning.problem.blank_book import has_own_terms, prepared
from fuzzyweb.learning.problem.prices import Prices
from fuzzyweb.learning.problem.shapes import SHAPES
from fuzzyweb.learning.rows.axes import Axis, CategoryAxis, NumberAxis
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.rows.sampling import Sample, ScaledRows, sample_of
from fuzzyweb.learning.rows.screening import shortlist
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, NumberInput
from fuzzyweb.settings import SETTINGS, Settings


class Problem:
    """Inputs are numbered by promise: input i has `axes[i]`, and is `book.inputs[columns[i]]`."""

    def __init__(self, examples: Examples, settings: Settings, start: FuzzySystem | None) -> None:
        self.examples, self.has_classes = examples, examples.has_classes
        self.book = book = prepared(examples, settings, start)
        self.form = FORMS[book.form]
        self.defaults = usual = CASES if self.form.averages else EFFECTS
        self.shape = SHAPES[book.term_shape]
        self.pins = {rule.number - 1: rule.pin for rule in book.rules if rule.pin != "none"}
        self.held_terms = held_terms(book)
        self.base_is_pinned = book.otherwise.pin == "whole"
        self.must_agree, self.headroom = not self.form.averages, LIMIT.headroom
        self.base_log_weight = math.log(book.otherwise.weight)

        self.n_classes = n_classes = len(book.output_names) * self.has_classes
        automatic = max(usual.max_rules, usual.rules_per_class * n_classes)
        automatic = min(automatic, int(SETTINGS["max_rules"].high))
        self.max_rules = max(settings.max_rules or automatic, len(self.pins))
        self.max_conditions = settings.max_conditions or usual.max_conditions
        roomy = max(self.max_rules, usual.max_rules)
        per_rule = usual.conditions_per_rule * max(self.max_conditions / usual.max_conditions, 1)
        self._ceilings = self.max_rules, self.max_conditions, int(per_rule * roomy)
        self.detail = min(max(self.max_rules / automatic, 1), COMMIT.most_detail)
        """A ceiling above the automatic one asks for finer terms, and for a longer look."""
        self.n_terms = settings.n_terms
        self.most_terms = self.n_terms or max(TERM.most, min(n_classes, TERM.most_for_classes))
        self.barred_slots = {n - 1 for n in (*book.retired, *(rule.number for rule in book.off))}
        """Those of rules that were switched off or dropped. No new rule gets one."""
        numbers = (rule.number for rule in book.on_and_off)
        self.n_slots = max([self.max_rules + len(self.barred_slots), *numbers])

        most: float = ROWS.sample * min(max(len(examples.shuffled) / ROWS.sample, 1) ** 0.3, 3)
        # Where nearly all rows have one class, each says less, and the few near the others count.
        most /= min(max(4 * examples.loss_for(book.link).nats_per_row, 0.25), 1)
        self._weigh(sample := sample_of(examples, self.most_rows(most)))
        self.columns = shortlist(book, sample.rows, self.loss, INPUTS.per_rule * roomy)
        self.axes = [self._axis(column, sample.rows[:, column]) for column in self.columns]
        self.number_axes = {i: a for i, a in enumerate(self.axes) if isinstance(a, NumberAxis)}
        self.signs = [book.monotone.get(axis.variable.name, 0) for axis in self.axes]
        self._read(sample)

    def most_rows(self, wanted: float) -> float:
        n_outputs = len(self.examples.loss_for(self.book.link).null)
        if self.form.averages:
            return min(wanted, ROWS.case_cells / n_outputs)
        return max(wanted, ROWS.per_class * n_outputs)

    def on(self, sample: Sample) -> Self:
        """The same problem on other rows."""
        other = copy(self)
        other._weigh(sample)
        other._read(sample)
        return other

    def repeated(self, times: float) -> Self:
        """As if each row proved so many times as much, at the same prices."""
        other = copy(self)
        other.loss = self.loss.on(self.sample.values, self.loss.weights * times)
        other.evidence, other.null_error = self.evidence * times, self.null_error * times
        other.needs_support &= times == 1
        return other

    def _weigh(self, sample: Sample) -> None:
        """Scale the weights so that they add up to what the rows prove (Kish's effective size)."""
        self.sample, loss = sample, self.examples.loss_for(self.book.link).on(sample.values)
        null = loss.null_scores
        noise = sample.weights * (np.square(loss.derivatives(null).residual).sum(axis=0) + 1e-9)
        weights = sample.weights * noise.sum() / (noise @ sample.weights)
        # A sample holds fewer of each record's copies than the table does.
        weights /= 1 + (self.examples.copies - 1) * len(weights) / len(self.examples.shuffled)
        is_small = weights.sum() < ROWS.truth_table
        self.is_truth_table = is_small and _is_truth_table(sample, self.has_classes)
        self.needs_support = not (self.is_truth_table or self.form.averages)
        if self.is_truth_table:
            weights *= ROWS.truth_table / weights.sum()
        self.loss = loss.on(sample.values, weights.astype(np.float32))
        self.evidence, self.null_error = float(weights.sum()), self.loss.error(null)

    def _read(self, sample: Sample) -> None:
        self.inputs = ScaledRows(self.axes, self.columns, sample.rows)
        rows = min(self.evidence, max(self.inputs.n_rows, ROWS.truth_table))
        inputs = self.axes, len(self.book.inputs), self.pins
        self.prices = Prices(self.defaults, self._ceilings, self.detail, *inputs, self.loss, rows)

    def _axis(self, column: int, values: Array) -> Axis:
        variable = self.book.inputs[column]
        if not isinstance(variable, NumberInput):
            return CategoryAxis(variable)
        kept = variable.terms * has_own_terms(self.book, variable)
        return NumberAxis(variable, values, self.sample.counts, kept)

    def is_switched_off(self, rule: RuleState) -> bool:
        """Whether a new rule says again what a person switched off.

        Any effect that has all its inputs could do so. Cases share inputs, so they must have all
        its conditions.
        """
        said = {self.axes[literal.input].variable.name: literal for literal in rule.literals}
        own = (r for r in self.book.rules if r.number == rule.slot + 1)
        was_there = any({c.input for c in r.conditions} == said.keys() for r in own)
        for off in self.book.off:
            if not {condition.input for condition in off.conditions} <= said.keys():
                continue
            # A lone effect on the opposite condition is the same rule turned round.
            may_turn = len(said) == 1 and not self.form.averages
            has_its_words = all(
                _says(self.book, c, said[c.input], may_turn) for c in off.conditions
            )
            is_copy = has_its_words and len(said) == len(off.conditions)
            if self.form.averages:
                repeats = is_copy or (has_its_words and not was_there)
            else:
                repeats = (is_copy or not was_there) and rule.subject in (
                    None,
                    off.consequent.subject,
                )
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
        if not self.book.monotone:
            return 0
        return agreed(self.direction(c, len(model.terms.get(c.input, ()))) for c in literals)

    def opposite(self, model: Model, literal: Literal) -> Literal:
        """The condition whose truth is 1 minus this one's, without NOT where that is as short."""
        (input, terms, negated), axis = literal, self.axes[literal.input]
        count = len(model.terms.get(input) or axis.variable.term_names)
        in_order = isinstance(axis, NumberAxis) or len(axis.order) == count
        is_middle = in_order and literal.is_middle(count)
        if negated or is_middle or terms == (BLANK_TERM,) or len(terms) == count:
            return Literal(input, terms, not negated)
        return literal.all_but(count, at_any_length=in_order)

    def bounds(self, model: Model, rule: RuleState) -> tuple[Array | float, Array | float]:
        """How low and high a rule's values may be."""
        if self.form.averages:
            return self.loss.limits
        sign = self.joint_direction(model, rule.literals)
        return -math.inf if sign <= 0 else 0, math.inf if sign >= 0 else 0


def agreed(directions: Iterable[float]) -> float:
    signs = set(directions) - {0}
    return sum(signs) if len(signs) < 2 else math.nan


def held_terms(book: FuzzySystem) -> set[tuple[str, str]]:
    """Each (input, term) that shapes a condition of a pinned rule, which so keeps its meaning.

    The fresh terms of a book that was never trained are still to be placed.
    """
    return terms_shaping(book, (rule for rule in book.rules if rule.pin != "none" and book.about))


def terms_shaping(book: FuzzySystem, rules: Iterable[Rule]) -> set[tuple[str, str]]:
    held = set()
    for condition in (c for rule in rules for c in rule.conditions):
        variable = book.input(condition.input)
        covered, order = set(condition.covered(variable)), variable.order
        edges = (pair for pair in pairwise(order) if (pair[0] in covered) != (pair[1] in covered))
        held |= {(variable.name, term) for term in (sum(edges, ()) if order else covered)}
    return held


def _says(book: FuzzySystem, condition: Condition, literal: Literal, may_turn: bool) -> bool:
    variable = book.input(condition.input)
    names = (*variable.term_names, BLANK)
    terms, covered = {names[place] for place in literal.terms}, set(condition.covered(variable))
    agrees = literal.negated == condition.negated
    if terms == covered:
        return agrees or may_turn
    return terms == set(variable.term_names) - covered and (may_turn or not agrees)


def _is_truth_table(sample: Sample, has_classes: bool) -> bool:
    """A few states of each input, most of their combinations, and one of a few answers for each.

    Measurements on a grid have more levels or more answers than that.
    """
    rows = np.nan_to_num(sample.rows, nan=np.inf)
    levels = [len(np.unique(column)) for column in rows.T]
    if max(levels) > ROWS.truth_table_levels or math.prod(levels) > 2 * len(rows):
        return False
    n_cases, n_answers = (len(np.unique(part, axis=0)) for part in (rows, sample.values))
    agrees = len(np.unique(np.hstack([rows, sample.values]), axis=0)) == n_cases
    is_exact = has_classes or n_answers <= max(math.sqrt(n_cases), 2)
    return agrees and is_exact and math.prod(levels) <= 2 * n_cases

"""From a rule book to the model that training works on, and back."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.axes import HUGE, NumberAxis
from fuzzyweb.learning.blank_book import FRESH_TERMS, base_rule, named_terms
from fuzzyweb.learning.model import BLANK_TERM, Literal, Model, RuleState, Terms
from fuzzyweb.learning.problem import Problem
from fuzzyweb.learning.stating import consequent_of
from fuzzyweb.rules.rounding import round_to_span
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, Input, NumberInput

ROWS_FOR_FOUR_TERMS = 500


def starting_terms(problem: Problem, input: int) -> Terms:
    """The book's own terms for an input, if they suit the settings, or else fresh ones."""
    axis, shape = problem.number_axes[input], problem.shape
    own, is_used = axis.variable.terms, axis.variable in problem.book.used_inputs
    if shape.earns_terms:
        # More rows can place more knots, and a higher ceiling has rules to use them.
        extra = round(problem.detail + 0.4) if problem.inputs.n_rows >= ROWS_FOR_FOUR_TERMS else 0
        count = FRESH_TERMS + extra
        count = min(max(count, problem.n_classes), problem.most_terms)
        suits = is_used and 2 <= len(own) <= problem.most_terms
    else:
        count = problem.n_terms or max(len(own), 2)
        suits = len(own) == min(count, len(axis.values))
    if not axis.kept and not suits:
        return shape.spread(axis, problem.most_terms if is_used and shape.earns_terms else count)
    terms = (shape.placed(axis, *shape.numbers_of(axis, term)) for term in own)
    return tuple(t._replace(unit=0) if old.pinned else t for t, old in zip(terms, own, strict=True))


def model_of(problem: Problem) -> Model:
    """The rules that the run starts from."""
    book, loss = problem.book, problem.loss
    inputs = {axis.variable.name: input for input, axis in enumerate(problem.axes)}
    used = [inputs[v.name] for v in book.used_inputs if isinstance(v, NumberInput)]
    terms = {input: starting_terms(problem, input) for input in used}
    base = loss.scaled(np.array(book.otherwise.values), is_level=True)
    rules = []
    for rule in book.rules:
        values = loss.scaled(np.array(rule.values), is_level=problem.form.averages)
        if max(np.abs(values).max(), np.abs(base).max()) > HUGE:
            raise FuzzywebError(
                "A rule's consequent is too far outside the target's range to train."
            )
        literals = (literal_of(problem, inputs[c.input], c, terms) for c in rule.conditions)
        subject = rule.consequent.subject if loss.has_subjects else None
        weight = float(np.log(rule.weight))
        rules.append(RuleState(tuple(sorted(literals)), values, rule.number - 1, weight, subject))
    return Model(terms, tuple(rules), base)


def literal_of(
    problem: Problem, input: int, condition: Condition, terms: Mapping[int, Terms]
) -> Literal:
    axis = problem.axes[input]
    variable, covered = axis.variable, condition.covered(axis.variable)
    if isinstance(axis, NumberAxis) and covered == (BLANK,):
        return Literal(input, (BLANK_TERM,), condition.negated)
    places = sorted(map(variable.term_names.index, covered))
    if isinstance(axis, NumberAxis) and len(terms[input]) != len(variable.term_names):
        # The input has new terms: each end of the run goes to the nearest, and an outer one stays.
        old, new = len(variable.term_names) - 1, len(terms[input]) - 1
        first, last = (round(place * new / old) for place in (places[0], places[-1]))
        places = list(range(max(first, places[0] > 0), min(last, new - (places[-1] < old)) + 1))
        places = places or [first]
    return Literal(input, tuple(places), condition.negated)


def book_of(problem: Problem, model: Model) -> FuzzySystem:
    """The model in the table's names and units, rounded. What is pinned is copied as it is."""
    book, inputs = problem.book, list(problem.book.inputs)
    for input, terms in model.terms.items():
        inputs[problem.columns[input]] = named_terms(
            problem.shape, problem.number_axes[input], terms
        )
    written = {rule.number - 1: rule for rule in book.rules}
    rules = []
    for rule in sorted(model.rules, key=lambda rule: rule.slot):
        pin = problem.pins.get(rule.slot)
        if pin == "whole":
            rules.append(written[rule.slot])
            continue
        subject = written[rule.slot].consequent.subject if pin else rule.subject
        consequent = consequent_of(problem.loss, book.otherwise.consequent, rule.values, subject)
        weight = round_to_span(exact := math.exp(rule.log_weight), exact, digits=2)
        if pin:
            rules.append(replace(written[rule.slot], consequent=consequent, weight=weight))
            continue
        columns = sorted((problem.columns[literal.input], literal) for literal in rule.literals)
        conditions = tuple(_condition(inputs[column], literal) for column, literal in columns)
        rules.append(Rule(conditions, consequent, weight, number=rule.slot + 1))
    base = book.otherwise
    if not problem.base_is_pinned:
        base = base_rule(problem.loss, base.consequent, model.base, base.weight)
    return replace(book, inputs=tuple(inputs), rules=tuple(rules), otherwise=base, about={})


def _condition(variable: Input, literal: Literal) -> Condition:
    name, negated = variable.name, literal.negated
    if literal.terms == (BLANK_TERM,):
        return Condition(name, (BLANK,), "is", negated)
    terms, order = tuple(variable.term_names[place] for place in literal.terms), variable.order
    if len(terms) == 1:
        return Condition(name, terms, "is", negated)
    if terms == order[-len(terms) :]:
        return Condition(name, terms[:1], "at_least", negated)
    if terms == order[: len(terms)]:
        return Condition(name, terms[-1:], "at_most", negated)
    return Condition(name, terms, "one_of", negated)

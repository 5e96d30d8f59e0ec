"""From a rule book to the model that training works on, and back."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.constants import TERM
from fuzzyweb.learning.model import BLANK_TERM, Literal, Model, RuleState, Terms
from fuzzyweb.learning.problem.blank_book import base_rule, named_terms
from fuzzyweb.learning.problem.consequents import consequent_of
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.learning.problem.words import covered, worded
from fuzzyweb.learning.rows.axes import HUGE, NumberAxis
from fuzzyweb.rules.rounding import round_to_span
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import WORD_PLACES
from fuzzyweb.rules.variables import BLANK, Input, NumberInput


def starting_terms(problem: Problem, input: int) -> Terms:
    """The book's own terms for an input, if they suit the settings, or else fresh ones."""
    axis, shape = problem.number_axes[input], problem.shape
    own, is_used = axis.variable.terms, axis.variable in problem.book.used_inputs
    if shape.earns_terms:
        # More rows can place more knots, and a higher ceiling has rules to use them.
        extra = round(problem.detail + 0.4) * (problem.inputs.n_rows >= TERM.rows_for_one_more)
        count = min(max(TERM.fresh + extra, problem.n_classes), problem.most_terms)
        suits = is_used and 2 <= len(own) <= problem.most_terms
    else:
        count = problem.n_terms or max(len(own), 2)
        suits = len(own) == min(count, len(axis.values))
    if not axis.kept and not suits:
        return shape.spread(axis, problem.most_terms if is_used and shape.earns_terms else count)
    terms = (shape.placed(axis, *shape.numbers_of(axis, term)) for term in own)
    # Kept terms keep their names, so one that is named by its place must stay there.
    held = (
        old.pinned
        or (axis.variable.name, old.name) in problem.held_terms
        or (axis.kept and old.name == getattr(old, "value_name", ""))
        for old in own
    )
    return tuple(
        t._replace(unit=0) if is_held else t for t, is_held in zip(terms, held, strict=True)
    )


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
            raise FuzzywebError("A consequent is too far outside the target's range to train.")
        literals = (literal_of(problem, inputs[c.input], c, terms) for c in rule.conditions)
        subject = rule.consequent.subject if loss.has_subjects else None
        weight = float(np.log(rule.weight))
        rules.append(RuleState(tuple(sorted(literals)), values, rule.number - 1, weight, subject))
    return Model(terms, tuple(rules), base)


def literal_of(
    problem: Problem, input: int, condition: Condition, terms: Mapping[int, Terms]
) -> Literal:
    axis = problem.axes[input]
    variable, named = axis.variable, condition.covered(axis.variable)
    if isinstance(axis, NumberAxis) and named == (BLANK,):
        return Literal(input, (BLANK_TERM,), condition.negated)
    places = sorted(map(variable.term_names.index, named))
    if isinstance(axis, NumberAxis) and len(terms[input]) != len(variable.term_names):
        # The input has new terms: each end of the run goes to the nearest, and an outer one stays.
        old, new = len(variable.term_names) - 1, len(terms[input]) - 1
        first, last = (round(place * new / old) for place in (places[0], places[-1]))
        places = list(range(max(first, places[0] > 0), min(last, new - (places[-1] < old)) + 1))
        places = places or [first]
    literal = Literal(input, tuple(places))
    if condition.negated and variable.order and isinstance(axis, NumberAxis):
        return problem.opposite(Model(terms, (), np.empty(0)), literal)
    return literal._replace(negated=condition.negated)


def with_terms_rounded(problem: Problem, model: Model) -> Model:
    """With its terms where they will be printed."""
    rounded = {}
    for input, terms in model.terms.items():
        axis, shape = problem.number_axes[input], problem.shape
        pairs = zip(terms, named_terms(shape, axis, terms).terms, strict=True)
        rounded[input] = tuple(t._replace(numbers=shape.numbers_of(axis, new)) for t, new in pairs)
    return model._replace(terms=rounded)


def book_of(problem: Problem, model: Model) -> FuzzySystem:
    """The model in the table's names and units, rounded. What is pinned is copied as it is."""
    book, inputs = problem.book, list(problem.book.inputs)
    for input, terms in model.terms.items():
        axis = problem.number_axes[input]
        variable = named_terms(problem.shape, axis, terms)
        if problem.earns_terms(input) and not axis.is_two_valued:
            variable = replace(variable, terms=worded(axis, variable))
        inputs[problem.columns[input]] = variable
    written = {rule.number - 1: rule for rule in book.rules}
    rules = []
    for rule in sorted(model.rules, key=lambda rule: rule.slot):
        pin = problem.pins.get(rule.slot)
        if pin == "whole":
            rules.append(written[rule.slot])
            continue
        subject = written[rule.slot].consequent.subject if pin else rule.subject
        consequent = consequent_of(problem.loss, book.otherwise.stated, rule.values, subject)
        weight = round_to_span(exact := math.exp(rule.log_weight), exact, digits=2)
        if pin:
            rules.append(replace(written[rule.slot], consequent=consequent, weight=weight))
            continue
        columns = sorted((problem.columns[literal.input], literal) for literal in rule.literals)
        conditions = tuple(_condition(problem, inputs[column], c) for column, c in columns)
        rules.append(Rule(conditions, consequent, weight, number=rule.slot + 1))
    base = book.otherwise
    if not problem.base_is_pinned:
        base = base_rule(problem.loss, base.stated, model.base, base.weight)
    return replace(book, inputs=tuple(inputs), rules=tuple(rules), otherwise=base, about={})


def _condition(problem: Problem, variable: Input, literal: Literal) -> Condition:
    """A run of terms that covers most rows is worded by what it leaves out."""
    (input, places, negated), name, order = literal, variable.name, variable.order
    if places == (BLANK_TERM,):
        return Condition(name, (BLANK,), "is", negated)
    terms = tuple(variable.term_names[place] for place in places)
    others = tuple(term for term in order if term not in terms)
    is_outer = terms in (order[: len(terms)], order[-len(terms) :])
    if isinstance(variable, NumberInput) and others and is_outer:
        share = covered(problem.number_axes[input], variable)[list(places)].sum()
        is_awkward = len(terms) > 1 or (terms[0] not in WORD_PLACES and others[0] in WORD_PLACES)
        if is_awkward and share > TERM.most_rows:
            terms, negated = others, not negated
    if len(terms) == 1:
        return Condition(name, terms, "is", negated)
    if terms == order[-len(terms) :]:
        return Condition(name, terms[:1], "at_least", negated)
    if terms == order[: len(terms)]:
        return Condition(name, terms[-1:], "at_most", negated)
    return Condition(name, terms, "one_of", negated)

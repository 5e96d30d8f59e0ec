"""The steps between phases: from a draft to a model, and from a tuned model to a book."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzyweb.learning.conversion import book_of
from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.menus import opposite
from fuzzyweb.learning.model import Model, RuleState
from fuzzyweb.learning.problem import Problem
from fuzzyweb.learning.simplifying import distinct, untangled
from fuzzyweb.learning.tuning import tuned, with_values_refitted
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.explaining.importance import rule_importance
from fuzzyweb.rules.system import FuzzySystem

SHRINKAGE = 2.5  # above 1, since effects that were chosen for their size overstate it
TIE = 0.05  # within this of half the rows, a lone condition speaks of the high side
ALLOWANCE = 0.8  # nats, for each case made plainer
ALLOWANCE_PER_ROW = 0.0002
WEIGHTS_MUST_EXPLAIN = 0.01  # of the variance
FAINT_PROBABILITY = 0.05  # of the likeliest class's


def committed(problem: Problem, draft: Model) -> Fit:
    """The draft as a model, with its numbers tuned and its prior on effects fitted to it."""
    model = distinct(problem, draft)
    fit = tuned(with_values_refitted(Fit.of(problem, model)), 4, least_gain=1)
    if problem.form.averages or not model.rules:
        return fit
    # Empirical Bayes: where the draft's effects are all small, so is any other likely to be.
    squares = np.square(fit.values[:-1][fit.values[:-1] != 0])
    precision = SHRINKAGE * len(squares) / (squares.sum() + 0.1 / problem.loss.value_precision)
    return tuned(Fit.of(problem.with_value_precision(precision), fit.model), 2, least_gain=1)


def with_numbers_kept(fit: Fit, start: Model) -> Fit:
    """A starting rule that was dropped and found again gets its slot back."""

    def theme(rule: RuleState) -> tuple[object, ...]:
        return rule.subject, *(literal.input for literal in rule.literals)

    lost = {theme(rule): rule.slot for rule in start.rules if rule.slot not in fit.model.slots}
    if not lost:
        return fit
    rules = tuple(
        rule if rule.slot in start.slots else rule._replace(slot=lost.pop(theme(rule), rule.slot))
        for rule in fit.model.rules
    )
    return Fit.of(fit.problem, fit.model._replace(rules=rules))


def plainer(fit: Fit) -> Fit:
    """The same fit, or nearly, in the words that are easiest to read."""
    if fit.problem.form.averages:
        return _plainer_cases(fit)
    return untangled(Fit.of(fit.problem, _turned_round(fit)))


def _turned_round(fit: Fit) -> Model:
    """A lone condition speaks of the smaller part of the rows, so that START is the usual case."""
    problem, model = fit.problem, fit.model
    if problem.base_is_pinned or problem.loss.has_subjects:
        return model
    rules, base = list(model.rules), model.base
    for place, (rule, strength) in enumerate(zip(model.rules, fit.strengths, strict=False)):
        if len(rule.literals) > 1 or rule.slot in problem.pins:
            continue
        most = 0.5 + TIE * (-1 if rule.literals[0].terms[0] == 0 else 1)
        if most < np.average(strength, weights=problem.loss.weights) < 1 - 1e-4:
            literals = (opposite(problem, model, rule.literals[0]),)
            if all(other.literals != literals for other in rules):
                rules[place] = rule._replace(literals=literals, values=-rule.values)
                base = base + rule.values
    return Model(model.terms, tuple(rules), base)


def _plainer_cases(fit: Fit) -> Fit:
    """Without the weights and faint probabilities that the data does not ask for."""
    problem, layout = fit.problem, fit.layout
    loose = [problem.pins.get(slot) != "whole" for slot in fit.model.slots]
    if not any(loose):
        return fit
    allowance = ALLOWANCE + ALLOWANCE_PER_ROW * problem.inputs.n_rows

    # Terms can often do what weights do, so all weights go at once if the terms can follow. They
    # are first tried from where they began, which keeps a symmetric table's terms symmetric.
    model, loss = fit.model, problem.loss
    rules = zip(model.rules, loose, strict=True)
    unweighted = tuple(rule._replace(log_weight=0) if free else rule for rule, free in rules)
    homes = {
        i: tuple(t._replace(numbers=t.home) for t in terms) for i, terms in model.terms.items()
    }
    errors = fit.error + WEIGHTS_MUST_EXPLAIN * problem.null_error, fit.error
    worse, now = (loss.nats(error, problem.evidence) for error in errors)
    limit = fit.cost + allowance * sum(loose)
    for terms, goal in ((homes, limit + worse - now), (model.terms, limit)):
        trial = Fit.of(problem, Model(terms, unweighted, model.base), hold_weights=True)
        trial = tuned(trial, 20, least_gain=0.3)
        if trial.cost < goal:
            fit, layout = trial, trial.layout
            break
    for place in np.flatnonzero(loose):
        trials = (Fit(layout, vector) for vector in _simpler(fit, place))
        fit = next((trial for trial in trials if trial.cost < fit.cost + allowance), fit)
    return fit


def _simpler(fit: Fit, place: np.intp) -> Iterator[Array]:
    """A case with a weight of 1, without faint classes, or both: the plainest first."""
    loss = fit.problem.loss
    for drop_weight, drop_classes in ((True, True), (False, True), (True, False)):
        _, log_weights, values = fit.layout.unpack(vector := fit.vector.copy())
        log_weights[place] *= not drop_weight
        if drop_classes and fit.problem.has_classes:
            shares = loss.unscaled(values[place], True)
            shares = shares * (shares > FAINT_PROBABILITY * shares.max())
            values[place] = loss.scaled(shares / shares.sum(), True)
        elif drop_classes:
            continue
        yield vector


def finished_book(fit: Fit) -> FuzzySystem:
    """Its rules come in order of importance."""
    book = book_of(fit.problem, fit.model)
    rows, _, weights = fit.problem.sample
    order = np.argsort(-rule_importance(book, rows, weights), kind="stable")
    return replace(book, rules=tuple(book.rules[place] for place in order))

"""From a tuned fit to the book that is printed."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import compress

import numpy as np

from fuzzyweb.learning.commit.moves import allowed, within_limits
from fuzzyweb.learning.constants import TERM
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.problem.conversion import book_of, with_terms_rounded
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.rules.explaining.agreement import LEAST_KEPT, kept_shares
from fuzzyweb.rules.explaining.importance import rule_importance
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.system import FuzzySystem


def finished(fit: Fit) -> tuple[Fit, FuzzySystem]:
    """Its rules come in order of importance, and agree with it as they are printed."""
    problem = copy(fit.problem)
    problem.headroom = 0
    while True:
        fit = _simplest_cases(fit) if problem.form.averages else _rounded(problem, fit.model)
        book = book_of(problem, fit.model)
        if not (unfit := _unfit_to_print(problem, book)):
            break
        fit = allowed(problem, fit.model.without(fit.model.slots.index(unfit[0].number - 1)))
    importance = rule_importance(book, problem.sample.rows, problem.sample.weights)
    order = np.argsort(-importance, kind="stable")
    return fit, replace(book, rules=tuple(book.rules[place] for place in order))


def _unfit_to_print(problem: Problem, book: FuzzySystem) -> list[Rule]:
    """Learned effects that argue, or that a limit has held to no amount at all."""
    if book.averages:
        return []
    argues = problem.must_agree & (kept_shares(book, problem.examples.overview) < LEAST_KEPT)
    is_idle = ~book.consequents[:-1].any(axis=1)
    return [rule for rule in compress(book.rules, argues | is_idle) if rule.pin == "none"]


def _rounded(problem: Problem, model: Model) -> Fit:
    model = with_terms_rounded(problem, model)
    whole = within_limits(problem, model, needed=model.slots)
    return _turned_round(whole or allowed(problem, model))


def _turned_round(fit: Fit) -> Fit:
    """A lone condition speaks of the smaller part of the rows, so that START is the usual case.

    No prediction changes. Where the parts are about equal, it speaks of the high side.
    """
    problem = fit.problem
    if problem.base_is_pinned or problem.loss.has_subjects:
        return fit
    for place, rule in enumerate(fit.model.rules):
        (literal, *others), model = rule.literals, fit.model
        most = 1 - TERM.most_rows if literal.terms[0] == 0 else TERM.most_rows
        share = np.average(fit.strengths[place], weights=problem.loss.weights)
        if not others and rule.slot not in problem.pins and most < share < 1:
            rules = list(model.rules)
            literals = (problem.opposite(model, literal),)
            rules[place] = rule._replace(literals=literals, values=-rule.values)
            turned = Fit.of(problem, Model(model.terms, tuple(rules), model.base + rule.values))
            fit = fit if turned.limits.broken.any() else turned
    return fit


def _simplest_cases(fit: Fit) -> Fit:
    """Without the weights and faint probabilities that do not pay their price."""
    for place, slot in enumerate(fit.model.slots):
        if fit.problem.pins.get(slot) != "whole":
            fit = min(fit, *_simpler(fit, place), key=lambda fit: fit.cost)
    return fit


def _simpler(fit: Fit, place: int) -> Iterator[Fit]:
    """With a case's weight at 1, and with only its likeliest classes."""
    loss, (one, other) = fit.problem.loss, np.array([fit.vector] * 2)
    fit.layout.unpack(one).log_weights[place] = 0
    yield Fit(fit.layout, one)
    if fit.problem.has_classes:
        shares = loss.unscaled(fit.values[place], True)
        shares = shares * (shares > 0.05 * shares.max())
        for vector in (one.copy(), other):
            fit.layout.unpack(vector).values[place] = loss.scaled(shares / shares.sum(), True)
            yield Fit(fit.layout, vector)

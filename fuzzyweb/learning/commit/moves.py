"""Changes to a whole model: without repeats, with an input straightened, and within the limits."""

from collections.abc import Collection
from itertools import combinations

import numpy as np

from fuzzyweb.learning.commit.knots import tidied, with_terms
from fuzzyweb.learning.constants import LIMIT
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.model import Literal, Model, RuleState
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.learning.tune.linearisation import Linearisation
from fuzzyweb.learning.tune.tuning import refitted


def distinct(problem: Problem, model: Model) -> Model:
    """Without rules that are empty, were switched off, or repeat a pinned or heavier one."""
    kept: dict[object, RuleState] = {}
    pinned = [rule for rule in model.rules if rule.slot in problem.pins]
    for rule in [*pinned, *sorted(model.rules, key=lambda rule: -rule.log_weight)]:
        literals = rule.literals
        if len(literals) == 1 and not problem.form.averages:  # its opposite says the same
            literals = (min(literals[0], problem.opposite(model, literals[0])),)
        if literals and (rule.slot in problem.pins or not problem.is_switched_off(rule)):
            kept.setdefault((literals, rule.subject), rule)
    slots = {rule.slot for rule in (*pinned, *kept.values())}
    return tidied(problem, model._replace(rules=tuple(r for r in model.rules if r.slot in slots)))


def straightened(problem: Problem, model: Model, input: int) -> Model:
    """With one edge across an input, since many effects are straight lines."""
    axis, top = problem.number_axes[input], len(model.terms[input]) - 1
    ends = axis.values[[0, -1]]
    counts = np.bincount(problem.inputs.x[input] >= ends.mean(), minlength=2)

    def moved(literal: Literal) -> Literal:
        side = int(literal.terms[0] + literal.terms[-1] > top)
        return literal._replace(terms=(side if counts[side] >= LIMIT.rows else 1 - side,))

    terms = tuple(problem.shape.placed(axis, end) for end in ends.tolist())
    return distinct(problem, with_terms(problem, model, input, terms, moved))


def with_sets_joined(problem: Problem, model: Model) -> Model | None:
    """With one rule for the two most alike that differ only in their categories of one input."""
    pairs = []
    for one, other in combinations((r for r in model.rules if r.slot not in problem.pins), 2):
        differing = sorted({*one.literals} ^ {*other.literals})
        if len(differing) == 2 and one.subject == other.subject and one.values @ other.values > 0:
            (input, terms, negated), second = differing
            is_set = input not in problem.number_axes and not problem.axes[input].variable.order
            if is_set and input == second.input and not (negated or second.negated):
                joined = Literal(input, tuple(sorted({*terms, *second.terms})))
                literals = tuple(joined if c.input == input else c for c in one.literals)
                gap = np.abs(one.values - other.values).sum()
                pairs.append((gap, other.slot, one._replace(literals=literals)))
    if not pairs:
        return None
    _, slot, rule = min(pairs, key=lambda pair: pair[0])
    rules = (rule if r.slot == rule.slot else r for r in model.rules if r.slot != slot)
    return distinct(problem, model._replace(rules=tuple(rules)))


def within_limits(
    problem: Problem, model: Model, goal: float = np.inf, needed: Collection[int] = ()
) -> Fit | None:
    """The model with its values refitted. A rule that breaks a limit is held to it or dropped,
    whichever costs less. None if that misses `goal`, or drops one of the `needed` slots."""
    best = None
    while True:  # not by recursion, which would hold a fit for every rule that it drops
        given = before = Fit.of(problem, model)
        fit = refitted(before, limited=False)
        if problem.form.averages:
            return fit
        while 0 < fit.cost - goal < before.cost - fit.cost:  # one step falls short of a long way
            before, fit = fit, refitted(fit, limited=False)
        if fit.cost > goal:
            return best
        if not fit.limits.broken.any():
            return fit
        # A refit can lead out of the limits, and find no good way back.
        for held in (refitted(fit) if fit.limits.argues.any() else fit, given):
            if held.cost < goal and not held.limits.broken.any():
                best, goal = held, held.cost
        if {model.slots[place] for place in np.flatnonzero(fit.limits.broken)} <= set(needed):
            return best
        losses = Linearisation(fit, values_only=True).losses_without()
        losses[~fit.limits.broken] = np.inf
        weakest = int(losses.argmin())
        if model.rules[weakest].slot in needed or fit.cost + losses[weakest] > goal:
            return best
        model = tidied(problem, fit.model.without(weakest))


def allowed(problem: Problem, model: Model) -> Fit:
    """`within_limits`, at any cost."""
    fit = within_limits(problem, distinct(problem, model))
    assert fit
    return fit

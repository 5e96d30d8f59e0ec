"""Changes that simplify many rules at once."""

from itertools import permutations

from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.knots import tidied, with_terms
from fuzzyweb.learning.menus import opposite
from fuzzyweb.learning.model import Literal, Model, RuleState
from fuzzyweb.learning.problem import Problem
from fuzzyweb.learning.tuning import tuned, with_values_refitted

UNTANGLING = 3.0  # nats of fit that it may cost


def distinct(problem: Problem, model: Model) -> Model:
    """Without rules that are empty, were switched off, or repeat a pinned or heavier one."""
    kept: dict[object, RuleState] = {}
    pinned = [rule for rule in model.rules if rule.slot in problem.pins]
    for rule in [*pinned, *sorted(model.rules, key=lambda rule: -rule.log_weight)]:
        literals = rule.literals
        if len(literals) == 1 and not problem.form.averages:  # its opposite says the same
            literals = (min(literals[0], opposite(problem, model, literals[0])),)
        if literals and (rule.slot in problem.pins or not problem.is_switched_off(rule)):
            kept.setdefault((literals, rule.subject), rule)
    slots = {rule.slot for rule in (*pinned, *kept.values())}
    return tidied(problem, model._replace(rules=tuple(r for r in model.rules if r.slot in slots)))


def straightened(problem: Problem, model: Model, input: int) -> Model:
    """With one edge across an input, since many effects are straight lines."""
    axis, top = problem.number_axes[input], len(model.terms[input]) - 1
    ends = [problem.shape.placed(axis, end) for end in axis.values[[0, -1]].tolist()]

    def moved(literal: Literal) -> Literal:
        return literal._replace(terms=(int(literal.terms[0] + literal.terms[-1] > top),))

    return distinct(problem, with_terms(problem, model, input, ends, moved))


def untangled(fit: Fit) -> Fit:
    """Where two lone sets of categories overlap and contradict each other, one gives way."""
    problem = fit.problem
    sets = [
        place
        for place, (literals, _, slot, *_) in enumerate(fit.model.rules)
        if len(literals) == 1 and not literals[0].negated and slot not in problem.pins
        if literals[0].input not in problem.number_axes and not problem.signs[literals[0].input]
    ]
    for giving, keeping in permutations(sets, 2):
        rules = list(fit.model.rules)
        (input, terms, _), (other, kept, _) = (rules[p].literals[0] for p in (giving, keeping))
        rest = (Literal(input, tuple(sorted(set(terms) - set(kept)))),)
        overlaps = input == other and 0 < len(rest[0].terms) < len(terms)
        contradicts = rules[giving].values @ rules[keeping].values < 0
        if overlaps and contradicts and all(rule.literals != rest for rule in rules):
            rules[giving] = rules[giving]._replace(literals=rest)
            trial = Fit.of(problem, fit.model._replace(rules=tuple(rules)))
            trial = tuned(with_values_refitted(trial), 3)
            fit = trial if trial.misfit < fit.misfit + UNTANGLING else fit
    return fit

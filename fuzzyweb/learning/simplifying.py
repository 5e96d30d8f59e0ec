"""Changes that simplify many rules at once."""

from fuzzyweb.learning.knots import tidied, with_terms
from fuzzyweb.learning.menus import opposite
from fuzzyweb.learning.model import Literal, Model, RuleState
from fuzzyweb.learning.problem import Problem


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


def without_input(problem: Problem, model: Model, input: int) -> Model | None:
    """None if no rule that may change names it."""
    rules = tuple(
        rule
        if rule.slot in problem.pins
        else rule._replace(literals=tuple(c for c in rule.literals if c.input != input))
        for rule in model.rules
    )
    shorter = model._replace(rules=rules)
    return distinct(problem, shorter) if shorter.literals != model.literals else None


def straightened(problem: Problem, model: Model, input: int) -> Model:
    """With one edge across an input, since many effects are straight lines."""
    axis, top = problem.number_axes[input], len(model.terms[input]) - 1
    ends = [problem.shape.placed(axis, end) for end in axis.values[[0, -1]].tolist()]

    def moved(literal: Literal) -> Literal:
        return literal._replace(terms=(int(literal.terms[0] + literal.terms[-1] > top),))

    return distinct(problem, with_terms(problem, model, input, ends, moved))

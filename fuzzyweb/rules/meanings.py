"""What a condition means in its column's own units: "at or over 28 months, fully from 52".

A meaning leads with where the condition holds at least by half. `holds` picks rows by those very
numbers, so a filter on the printed meaning finds the same rows.
"""

import math
from collections.abc import Callable
from typing import Any

from fuzzyweb.rules.arrays import Array, Mask
from fuzzyweb.rules.rule import Condition
from fuzzyweb.rules.spelling import grouped_text, listed, name_text, number_text
from fuzzyweb.rules.terms import Reach
from fuzzyweb.rules.variables import BLANK, Input, NumberInput

_YEARS = (1700, 2200)


def condition_meaning(condition: Condition, variable: Input, unit: str) -> str:
    """Empty where the condition's own words say it all."""
    if not isinstance(variable, NumberInput):
        covered = condition.covered(variable)
        is_run = condition.relation in ("at_least", "at_most")
        if covered == condition.terms and not (is_run and condition.negated):
            return ""
        meant = [name for name in variable.categories if (name in covered) != condition.negated]
        return listed(meant, most=8, spell=lambda name: name or "blank") or "no value"
    if condition.term == BLANK or _is_named_by_values(variable):
        return ""
    like_years = _YEARS[0] <= variable.low and variable.high <= _YEARS[1]
    text = number_text if like_years else grouped_text
    suffix = unit if unit in ("", "%") else f" {name_text(unit)}"
    return _span_text(_reach(condition, variable), condition.negated, text, suffix)


def holds(condition: Condition, variable: Input, values: Array) -> Mask:
    """Where the condition holds at least by half."""
    if not isinstance(variable, NumberInput) or condition.term == BLANK:
        return condition.truth(variable, values) == 1
    (low, high), values = _reach(condition, variable).half, variable.cleaned(values)
    if condition.negated:
        return (values <= low) | (values >= high)
    return (values >= low) & (values <= high)


def _reach(condition: Condition, variable: NumberInput) -> Reach:
    covered = condition.covered(variable)
    first: Any = variable.term(covered[0])
    return first.reach() if len(covered) == 1 else first.reach(variable.term(covered[-1]))


def _span_text(reach: Reach, negated: bool, text: Callable[[float], str], unit: str) -> str:
    low, high = reach.half
    if math.isinf(low) and math.isinf(high):
        return "no value" if negated else "any value"
    if math.isfinite(low) and math.isfinite(high):
        span = "up to {} or from {}{}, not at all" if negated else "{} to {}{}, fully"
        return f"{span.format(text(low), text(high), unit)} at {text(reach.full[0])}"
    side = int(math.isinf(low))
    rises = (side == 0) != negated
    opening = f"at or {'over' if rises else 'under'} {text(reach.half[side])}{unit}"
    fully = (reach.gone if negated else reach.full)[side]
    if math.isinf(fully):  # a bell never falls to 0, so its opposite never holds fully
        return f"{opening}, not at all {'up to' if rises else 'from'} {text(reach.full[side])}"
    return f"{opening}, fully {'from' if rises else 'up to'} {text(fully)}"


def _is_named_by_values(variable: NumberInput) -> bool:
    return all(term.name == number_text(term.centre) for term in variable.terms)

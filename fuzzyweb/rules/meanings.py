"""What a condition means in its column's own units: "up to 1,850, gone by 3,220"."""

from typing import Any

from fuzzyweb.rules.rule import Condition
from fuzzyweb.rules.spelling import grouped_text, listed, name_text, number_text
from fuzzyweb.rules.terms import Spell
from fuzzyweb.rules.variables import BLANK, Input, NumberInput

_YEARS = (1700, 2200)


def condition_meaning(condition: Condition, variable: Input, unit: str) -> str:
    """Empty where the condition's own words say it all."""
    meaning = _meaning(condition, variable, unit)
    return f"not: {meaning}" if meaning and condition.negated else meaning


def _meaning(condition: Condition, variable: Input, unit: str) -> str:
    covered = condition.covered(variable)
    if not isinstance(variable, NumberInput):
        return "" if covered == condition.terms else listed(covered, most=8, spell=str)
    if covered == (BLANK,) or _is_named_by_values(variable):
        return ""
    first: Any = variable.term(covered[0])
    if len(covered) == 1:
        return str(first.meaning(_spelling(variable, unit)))
    return str(first.meaning_through(variable.term(covered[-1]), _spelling(variable, unit)))


def _is_named_by_values(variable: NumberInput) -> bool:
    return all(term.name == number_text(term.centre) for term in variable.terms)


def _spelling(variable: NumberInput, unit: str) -> Spell:
    like_years = _YEARS[0] <= variable.low and variable.high <= _YEARS[1]
    text = number_text if like_years else grouped_text
    suffix = unit if unit in ("", "%") else f" {name_text(unit)}"
    return lambda value: text(value) + suffix

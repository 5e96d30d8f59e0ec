"""Changes that a person makes to a rule book. Each gives a new book, or a clear error.

`place` counts through `book.all_rules`, so OTHERWISE comes after the last rule.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import require_finite
from fuzzyweb.rules.rounding import rounded_term, rounded_values
from fuzzyweb.rules.rule import Condition, Consequent, Pin, Rule
from fuzzyweb.rules.spelling import loose, name_text, number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.variables import NumberInput

LONGEST_TERM_NAME = 40
NARROWEST, WIDEST = 1e-9, 1000
"""A term's width, as a multiple of its input's range."""


def with_rule(book: FuzzySystem, place: int, rule: Rule) -> FuzzySystem:
    rules = list(book.all_rules)
    others = rules[:place] + rules[place + 1 :]
    if rule.antecedent != rules[place].antecedent:
        for other in others:
            if other.antecedent == rule.antecedent:
                raise FuzzywebError(f"Another rule has the same conditions: {other}")
    rules[place] = rule
    return replace(book, rules=tuple(rules[:-1]), otherwise=rules[-1])


def with_condition(book: FuzzySystem, place: int, condition: Condition) -> FuzzySystem:
    """Replace the rule's condition on that input, or add it."""
    rule = book.all_rules[place]
    conditions = {old.input: old for old in rule.conditions} | {condition.input: condition}
    return with_rule(book, place, replace(rule, conditions=tuple(conditions.values())))


def without_condition(book: FuzzySystem, place: int, input: str) -> FuzzySystem:
    rule = book.all_rules[place]
    kept = tuple(condition for condition in rule.conditions if condition.input != input)
    if len(kept) == len(rule.conditions):
        raise FuzzywebError(f"This rule has no condition on {name_text(input)}.")
    if not kept:
        raise FuzzywebError("A rule needs a condition. Switch the rule off instead.")
    return with_rule(book, place, replace(rule, conditions=kept))


def with_consequent(book: FuzzySystem, place: int, values: Sequence[float]) -> FuzzySystem:
    """A number for each target, or for each class. Those of classes are scaled to add up to 1."""
    require_finite("A consequent", *values)
    if book.class_target:
        if min(values, default=0) < 0 or not sum(values):
            raise FuzzywebError("Probabilities cannot be negative, nor all zero.")
        values = rounded_values(book.targets, np.array(values), np.ones(len(values)))
    consequent = Consequent(tuple(book.targets), tuple(values), "cases")
    return with_rule(book, place, replace(book.all_rules[place], consequent=consequent))


def with_weight(book: FuzzySystem, place: int, weight: float) -> FuzzySystem:
    return with_rule(book, place, replace(book.all_rules[place], weight=weight))


def with_pin(book: FuzzySystem, place: int, pin: Pin) -> FuzzySystem:
    return with_rule(book, place, replace(book.all_rules[place], pin=pin))


def with_term_moved(
    book: FuzzySystem,
    input: str,
    term: str,
    centre: float | None = None,
    width: float | None = None,
) -> FuzzySystem:
    """New numbers are rounded to three figures of the width, since a drag gives fifteen."""
    variable, old = _find_term(book, input, term)
    new = replace(
        old,
        centre=old.centre if centre is None else centre,
        width=old.width if width is None else width,
    )
    if new.centre != old.centre:
        if not variable.low <= new.centre <= variable.high:
            span = f"{number_text(variable.low)} to {number_text(variable.high)}"
            raise FuzzywebError(f"A centre must lie in the range of {name_text(input)}, {span}.")
        new = replace(new, centre=rounded_term(variable, new).centre)
    if new.width != old.width:
        if not NARROWEST <= new.width / (variable.high - variable.low) <= WIDEST:
            raise FuzzywebError(
                f"A width must be from {NARROWEST:g} to {WIDEST:g} times the range of "
                f"{name_text(input)}."
            )
        new = replace(new, width=rounded_term(variable, new).width)
    return _with_term(book, variable, old, new)


def with_term_pinned(book: FuzzySystem, input: str, term: str, pinned: bool) -> FuzzySystem:
    variable, old = _find_term(book, input, term)
    return _with_term(book, variable, old, replace(old, pinned=pinned))


def with_term_renamed(book: FuzzySystem, input: str, term: str, name: str) -> FuzzySystem:
    variable, old = _find_term(book, input, term)
    name = name.strip()
    if not name.isprintable() or len(name) > LONGEST_TERM_NAME:
        raise FuzzywebError(f"A term's name is up to {LONGEST_TERM_NAME} printable characters.")
    # Rules are read in any letter case, so names must differ by more than that.
    if loose(name) in {loose(other) for other in variable.term_names if other != term}:
        raise FuzzywebError(f"{name_text(input)} already has a term {name_text(name)}.")
    return _with_term(book, variable, old, replace(old, name=name))


def _find_term(book: FuzzySystem, input: str, term: str) -> tuple[NumberInput, Gaussian]:
    variable = book.input(input)
    if not isinstance(variable, NumberInput):
        raise FuzzywebError(f"{name_text(input)} holds text, so its terms are its own values.")
    if term not in variable.term_names:
        raise FuzzywebError(f"{name_text(input)} has no term {name_text(term)}.")
    return variable, variable.term(term)


def _with_term(
    book: FuzzySystem, variable: NumberInput, old: Gaussian, new: Gaussian
) -> FuzzySystem:
    terms = sorted((new if t is old else t for t in variable.terms), key=lambda t: t.centre)
    changed = replace(variable, terms=tuple(terms))

    def renamed(condition: Condition) -> Condition:
        names_old = (condition.input, condition.term) == (variable.name, old.name)
        return replace(condition, terms=(new.name,)) if names_old else condition

    return replace(
        book,
        inputs=tuple(changed if other is variable else other for other in book.inputs),
        rules=tuple(replace(r, conditions=tuple(map(renamed, r.conditions))) for r in book.rules),
    )
